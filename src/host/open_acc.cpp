#include "host/open_acc.h"

#include <algorithm>

#include "host/acc_regions.h"
#include "host/mentions.h"
#include "host/storage.h"
#include "parse/acc_directives.h"
#include "parse/characters.h"
#include "parse/classify.h"
#include "sema/declarations.h"
#include "sema/intrinsics.h"
#include "sema/messages.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using sema::Expr;

Lines indented(Lines lines) {
  for (std::string& line : lines) line.insert(0, "  ");
  return lines;
}

/// The start of a BLOCK that opens a directive with these lines, and closes it however the block is left.
Lines guarded_block(const Lines& opening) {
  Lines lines{"block", "  type(cuf_acc_scope) :: cuf_scope"};
  append(lines, indented(opening));
  lines.emplace_back("  cuf_scope%open = .true.");
  return lines;
}

bool can_run_on_host(sema::Program& program, const sema::Region& region) {
  // Before version 15, gfortran takes neither of these on a `do concurrent`.
  sema::Unit& unit = *region.scope->unit;
  for (int i = region.statements.first; i <= region.statements.last; ++i) {
    const auto* loop =
        unit.statements[i].kind == syntax::StatementKind::Do ? &program.parse(unit, i)->as<syntax::Do>() : nullptr;
    if (loop != nullptr && (loop->index_type || !loop->locality.empty())) return false;
  }
  const auto needs_device = [](const Expr& part) {
    return sema::device_only(sema::space_of(part)) || (part.is(Expr::Kind::Call) && !part.procedure->has_host_side()) ||
           (part.is(Expr::Kind::Intrinsic) && sema::find_intrinsics(part.intrinsic->name, false).empty());
  };
  bool can = true;
  sema::for_each_statement(region.body, [&](const sema::Stmt& statement) {
    sema::for_each_expression(statement, [&](const Expr& expr) { can = can && !sema::contains(expr, needs_device); });
  });
  return can;
}

/// Reads the statements of a region, which starts with its directive unless it is a `do concurrent`.
sema::Region read_region(Shim& shim, int index, const syntax::Directive& directive, const sema::Extent& extent) {
  sema::Region region;
  const std::string_view construct = syntax::compute_construct(directive.name);
  region.kind = construct == "parallel" ? sema::Region::Kind::Parallel
                : construct == "serial" ? sema::Region::Kind::Serial
                                        : sema::Region::Kind::Kernels;
  region.scope = shim.unit.scopes[index];
  region.statements = {extent.first, extent.last};
  sema::StatementReader reader(shim.program, shim.unit, index, extent.last + 1, sema::Mode::Loop);
  region.body = reader.read_region(directive, region.clauses);
  region.loops = reader.take_loop_clauses();
  const syntax::Attribute* gangs = directive.find("num_gangs");
  if (gangs != nullptr && directive.name == "parallel") {
    region.gangs = &sema::Analyser(shim.program, *region.scope, sema::Mode::Loop, &shim.unit.statements[index])
                        .integer_scalar(gangs->arguments.front());
  }
  return region;
}

/// Whether a `where` or `forall` construct is open, in which only assignments may stand.
bool in_masked_construct(const sema::Unit& unit, int index) {
  using K = syntax::StatementKind;
  for (int depth = 0; --index >= 0;) {
    const K kind = unit.statements[index].kind;
    depth += kind == K::EndWhere || kind == K::EndForall ? 1 : kind == K::WhereBlock || kind == K::ForallBlock ? -1 : 0;
    if (depth < 0) return true;
    if (depth == 0 && !(kind == K::Assignment || (kind >= K::Where && kind <= K::EndForall))) break;
  }
  return false;
}

/// Programs leave a pointer undefined where a test in the region keeps it from being used. It must not be looked up.
void nullify_local_pointers(Shim& shim, const sema::RegionPlan& plan) {
  for (const sema::RegionPlan::Data& data : plan.shared) {
    const sema::Symbol& root = *sema::root_symbol(*data.designator);
    const sema::Scope& scope = *root.scope;
    const bool is_local = scope.is(sema::Scope::Kind::Procedure) && !sema::may_be_dummy(root) && !is_static(root) &&
                          !root.storage_associated && scope.find(root.name) == &root;
    if (root.pointer && is_local &&
        shim.defined_names.insert(fmt::format("{} null {}", scope.header, root.name)).second)
      shim.insert_before(scope.body, {fmt::format("nullify({})", root.name)});
  }
}

std::string device_type(ClauseWriter& writer, const syntax::Expr& type) {
  if (syntax::is_one_of(type.text, {"nvidia", "acc_device_nvidia"})) return "cuf_acc_nvidia";
  if (syntax::is_one_of(type.text, {"host", "multicore", "acc_device_host"})) return "cuf_acc_host";
  if (type.text != "default" && type.kind != syntax::Expr::Kind::Star)
    writer.program.diagnostics.report(msg::kExpected, type.where, "the device type nvidia, host or default");
  return "cuf_acc_default";
}

/// For `init`, `shutdown` and `set`.
Lines device_calls(ClauseWriter& writer, const syntax::Directive& directive) {
  std::vector<std::string> types;
  if (const syntax::Attribute* given = directive.find("device_type")) {
    for (const syntax::Expr& type : given->arguments) types.push_back(device_type(writer, type));
  }
  const std::string number = writer.argument("device_num");
  if (types.empty() && (directive.name != "set" || !number.empty())) types.emplace_back("cuf_acc_device_type()");
  Lines lines;
  for (const std::string& type : types) {
    const bool numbered = !number.empty() && directive.name != "shutdown";
    const std::string routine = directive.name != "set" ? directive.name + (numbered ? "_device" : "")
                                : numbered              ? "set_device_num"
                                                        : "set_device_type";
    lines.push_back(fmt::format("call cuf_acc_{}({}{})", routine, numbered ? number + ", " : "", type));
  }
  if (const std::string queue = writer.argument("default_async"); !queue.empty())
    lines.push_back(fmt::format("call cuf_acc_set_default_async({})", queue));
  if (lines.empty()) writer.program.diagnostics.report(msg::kExpected, writer.where, "a clause that says what to set");
  return lines;
}

}  // namespace

int OpenAccRewriter::rewrite(int index) {
  sema::Unit& unit = shim_.unit;
  const bool is_directive = unit.statements[index].kind == syntax::StatementKind::OpenAcc;
  if (!entered_.empty() && (index == entered_.front()->scope->contains || index == entered_.front()->scope->last))
    end_locals(*entered_.front()->scope);
  note_entered(index);
  leave_data_regions(index);
  if (index <= region_end_ || closings_.count(index) != 0) return is_directive ? index : index - 1;
  if (!is_directive) {
    if (unit.dialect.openacc) follow_allocations(index);
    if (!sema::is_offloaded_loop(shim_.program, unit, index)) return index - 1;
    const int last = sema::end_of_construct(unit, index);
    return compute(index, {"do concurrent", {}, {}}, {index, last, last});
  }
  const syntax::Node* node = shim_.program.parse(unit, index, false);
  sema::Scope& scope = *unit.scopes[index];
  if (node == nullptr) return index;
  const auto& directive = node->as<syntax::Directive>();
  const std::string& name = directive.name;
  // On the host these change nothing. In a routine, reading its body has judged the others.
  if (scope.in_device_code() ||
      syntax::is_one_of(name, {"routine", "loop", "end loop", "cache", "atomic", "end atomic"}))
    return index;
  if (name == "declare") {
    declare(index, directive);
  } else if (name.rfind("end ", 0) == 0) {
    shim_.program.diagnostics.report(msg::kMisplacedDirective, unit.statements[index].where, name,
                                     "where no such construct is open");
  } else if (const sema::Scope& routine = scope.routine(); routine.is_module() || scope.is(sema::Scope::Kind::Type) ||
                                                           (routine.contains >= 0 && index > routine.contains)) {
    shim_.program.diagnostics.report(msg::kMisplacedDirective, unit.statements[index].where, name,
                                     "outside executable code");
  } else if (name == "data") {
    data(index, directive);
  } else if (name == "host_data") {
    host_data(index, directive);
  } else if (syntax::compute_construct(name).empty()) {
    shim_.replace(index, executable(index, directive));
  } else if (const auto extent = sema::extent_of_directive(shim_.program, unit, index)) {
    return compute(index, directive, *extent);
  }
  return index;
}

void OpenAccRewriter::leave_data_regions(int index) {
  for (; !data_regions_.empty() && data_regions_.back().closing <= index; data_regions_.pop_back()) {
    for (sema::Symbol* symbol : data_regions_.back().marked) symbol->in_data_region = false;
  }
}

VisibleClauses OpenAccRewriter::visible_clauses() const {
  return data_regions_.empty() ? VisibleClauses{} : data_regions_.back().visible;
}

std::optional<sema::Extent> OpenAccRewriter::block_of(int index) {
  std::optional<sema::Extent> extent = sema::extent_of_directive(shim_.program, shim_.unit, index);
  if (!extent) return extent;
  closings_.insert(extent->closing);
  return extent;
}

int OpenAccRewriter::compute(int index, const syntax::Directive& directive, const sema::Extent& extent) {
  const std::size_t errors = shim_.program.diagnostics.errors().size();
  region_end_ = extent.closing;
  sema::Region region = read_region(shim_, index, directive, extent);
  if (errors != shim_.program.diagnostics.errors().size()) return extent.closing;
  ClauseWriter writer(shim_, *region.scope, shim_.unit.statements[index], directive);
  VisibleClauses visible = visible_clauses();
  writer.add_to(visible);
  region.named.insert(visible.named.begin(), visible.named.end());
  const bool has_host_version = can_run_on_host(shim_.program, region);
  sema::RegionPlan plan = sema::plan_region(shim_.program, region);
  if (errors != shim_.program.diagnostics.errors().size()) return extent.closing;
  shim_.info += plan.info;
  nullify_local_pointers(shim_, plan);

  const RegionLines versions = write_region(writer, visible, region, plan);
  Lines lines = place_module_variables(writer, index, extent.last);
  append(lines, {writer.begin(), "if (cuf_acc_on_gpu()) then"});
  append(lines, indented(versions.on_gpu));
  lines.emplace_back("else");
  const Lines ending{"end if", "call cuf_acc_end()"};
  if (!has_host_version) {
    lines.push_back(fmt::format("  call cuf_acc_needs_gpu({})", writer.site(directive.name)));
    append(lines, ending);
    shim_.remove(index + 1, extent.closing);
    shim_.replace(index, lines);
    return extent.closing;
  }
  append(lines, indented(versions.before_host));
  shim_.insert_after(extent.closing, ending);
  if (index == extent.first) {
    shim_.prepend(index, lines);
    return index - 1;
  }
  shim_.replace(index, lines);
  return index;
}

void OpenAccRewriter::data(int index, const syntax::Directive& directive) {
  const std::optional<sema::Extent> extent = block_of(index);
  if (!extent) return;
  ClauseWriter writer(shim_, *shim_.unit.scopes[index], shim_.unit.statements[index], directive);
  VisibleClauses visible = visible_clauses();
  writer.add_to(visible);
  std::vector<sema::Symbol*> marked;
  for (sema::Symbol* symbol : visible.named) {
    if (symbol != nullptr && !std::exchange(symbol->in_data_region, true)) marked.push_back(symbol);
  }
  data_regions_.push_back({extent->closing, std::move(visible), std::move(marked)});
  Lines lines{writer.begin()};
  append(lines, writer.guarded_clauses());
  lines.emplace_back("call cuf_acc_start()");
  const bool jumps = sema::may_jump_out(shim_.program, shim_.unit, *extent);
  shim_.replace(index, jumps ? guarded_block(lines) : lines);
  shim_.replace(extent->closing, {jumps ? "end block" : "call cuf_acc_end()"});
}

// Each variable is hidden by a device allocatable that borrows the memory of its copy.
void OpenAccRewriter::host_data(int index, const syntax::Directive& directive) {
  sema::Scope& inner = *shim_.unit.scopes[index];
  const std::optional<sema::Extent> extent = block_of(index);
  if (!extent) return;
  ClauseWriter writer(shim_, *inner.parent, shim_.unit.statements[index], directive);
  std::vector<std::string> names;
  Lines declarations;
  Lines loans;
  for (sema::Symbol* symbol : inner.ordered) {
    sema::resolve(shim_.program, *symbol);
    // A declaration is out of place here, and gfortran will say so.
    if (symbol->selector == nullptr) continue;
    const Expr& outer = *symbol->selector;
    if (sema::on_device(sema::space_of(outer))) continue;
    if (sema::whole_symbol(outer) == nullptr || !outer.type.known() || !outer.rank_known || outer.type.polymorphic ||
        outer.type.is(sema::Category::Character) || sema::has_default_values(shim_.program, outer.type)) {
      shim_.program.diagnostics.report(msg::kUnsupported, symbol->where,
                                       "'use_device' for a string, an object with default values or an unknown type");
      continue;
    }
    const Data data{symbol->name, outer.type, outer.rank()};
    const std::string given = writer.address(outer);
    const std::string copy = fmt::format("cuf_device_{}", names.size() + 1);
    const bool open = outer.symbol->form == sema::ArrayForm::AssumedSize;
    names.push_back(fmt::format(
        "{} => cuf_acc_use_device({}, {}{})", copy,
        fmt::format(open ? "cuf_acc_open_ended({})" : "{}", writer.view({given, outer.type, outer.rank()}, true)),
        writer.site(given), directive.find("if_present") != nullptr ? ", .true." : ""));
    declarations.push_back(
        fmt::format("{}, allocatable, target :: {}{}", writer.type_text(data), data.text, deferred_shape(data.rank)));
    const std::string bounds = data.rank == 0 ? "" : "(" + bounds_of_view(copy, data.rank) + ")";
    append(loans, only_if(copy + "%element_bytes > 0", {fmt::format("call cuf_next_alias({}%address)", copy),
                                                        fmt::format("allocate({}{})", data.text, bounds),
                                                        fmt::format("call cuf_made({})", writer.view(data))}));
  }
  if (names.empty()) return;
  Lines lines{writer.begin(), fmt::format("associate ({})", comma_separated(names)), "call cuf_acc_end()", "block"};
  append(lines, indented(declarations));
  append(lines, indented(loans));
  shim_.replace(index, lines);
  shim_.replace(extent->closing, {"end block", "end associate"});
}

// A module's variables are its data routine's business.
void OpenAccRewriter::declare(int index, const syntax::Directive& directive) {
  sema::Scope& scope = *shim_.unit.scopes[index];
  if (scope.is_module() || (scope.procedure != nullptr && scope.procedure->interface_only)) return;
  if (index > scope.body || directive.find("link") != nullptr) {
    shim_.program.diagnostics.report(msg::kMisplacedDirective, shim_.unit.statements[index].where, "declare", "here");
    return;
  }
  ClauseWriter writer(shim_, scope, shim_.unit.statements[index], directive);
  Lines lines{writer.begin()};
  append(lines, writer.clauses());
  lines.emplace_back("call cuf_acc_start()");
  enclose_scope(scope, lines);
}

// The copy ends as one from `enter data` does, when its array is deallocated.
void OpenAccRewriter::follow_allocations(int index) {
  const syntax::Statement& statement = shim_.unit.statements[index];
  sema::Scope& scope = *shim_.unit.scopes[index];
  const syntax::Words words(statement);
  const std::size_t action = words.action();
  const bool allocates = words[action] == "allocate";
  const bool assigns = words[action + 1] == "=";
  if (scope.in_device_code() || (!allocates && !assigns && words[action] != "call")) return;
  std::set<const sema::Symbol*> seen;
  for_each_named_symbol(shim_.program, scope, statement, [&](const std::string& name, sema::Symbol& symbol) {
    if (!follows_allocation(symbol) || (symbol.pointer && !allocates) || (assigns && name != words[action]) ||
        !seen.insert(&symbol).second || in_masked_construct(shim_.unit, index))
      return;
    sema::resolve(shim_.program, symbol);
    Context context(shim_, scope, statement.where);
    const Lines entering{fmt::format("call cuf_acc_begin({})", context.site("declare")),
                         fmt::format("call cuf_acc_clause('create', {}, {})",
                                     context.view({name, symbol.type, symbol.rank()}), context.site(name)),
                         "call cuf_acc_enter()"};
    const std::string test = context.intrinsic(symbol.pointer ? "associated" : "allocated");
    shim_.insert_after(index, only_if(fmt::format("{}({})", test, name), entering));
  });
}

void OpenAccRewriter::enclose_scope(const sema::Scope& scope, const Lines& opening) {
  shim_.insert_before(scope.body, guarded_block(opening));
  shim_.insert_before(scope.contains < 0 ? scope.last : scope.contains, {"end block"});
}

// A copy that outlived its variable would be taken for that of the next one at the same address.
void OpenAccRewriter::note_entered(int index) {
  const syntax::Statement& statement = shim_.unit.statements[index];
  sema::Scope& scope = *shim_.unit.scopes[index];
  const auto enters = [&](const syntax::Token& token) {
    const std::string_view word = statement.word(token);
    return word.substr(0, 4) == "acc_" &&
           (word.find("copyin") != syntax::kNowhere || word.find("create") != syntax::kNowhere);
  };
  const bool calls = statement.kind == syntax::StatementKind::Call &&
                     enters(statement.tokens[std::min<std::size_t>(1, statement.tokens.size() - 1)]);
  if (!calls && sema::acc_name(statement) != "enter data") return;
  for_each_named_symbol(shim_.program, scope, statement, [&](const std::string&, sema::Symbol& symbol) {
    const bool is_local = symbol.scope == &scope.routine() && symbol.scope->procedure != nullptr &&
                          symbol.is(sema::Symbol::Kind::Variable) && !symbol.dummy && !symbol.parameter &&
                          !symbol.indirect() && !symbol.storage_associated && !symbol.external &&
                          symbol.cray_pointer == nullptr;
    if (!is_local || std::count(entered_.begin(), entered_.end(), &symbol) != 0) return;
    sema::resolve(shim_.program, symbol);
    if (!is_static(symbol) && symbol.space == sema::Space::Host) entered_.push_back(&symbol);
  });
}

void OpenAccRewriter::end_locals(sema::Scope& scope) {
  Context context(shim_, scope, shim_.unit.statements[scope.header].where);
  Lines lines{fmt::format("call cuf_acc_begin({}, .false.)", context.site(scope.name))};
  for (const sema::Symbol* local : std::exchange(entered_, {}))
    lines.push_back(fmt::format("call cuf_acc_local({})", context.view({local->name, local->type, local->rank()})));
  enclose_scope(scope, lines);
}

Lines OpenAccRewriter::executable(int index, const syntax::Directive& directive) {
  ClauseWriter writer(shim_, *shim_.unit.scopes[index], shim_.unit.statements[index], directive);
  const std::string& name = directive.name;
  if (name == "wait") return writer.if_wanted(writer.waits(directive.arguments));
  if (syntax::is_one_of(name, {"init", "shutdown", "set"})) return writer.if_wanted(device_calls(writer, directive));
  Lines lines{writer.begin()};
  append(lines, writer.guarded_clauses());
  const bool qualified = directive.find("finalize") != nullptr || directive.find("if_present") != nullptr;
  lines.push_back(fmt::format("call cuf_acc_{}({})", name.substr(0, name.find(' ')), qualified ? ".true." : ""));
  return lines;
}

}  // namespace cuf2cu::host
