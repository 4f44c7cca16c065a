// Control flow and output.
#include <algorithm>

#include "device/function.h"
#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/intrinsics.h"

namespace cuf2cu::device {

using sema::Category;

namespace {

/// Whether an `exit` or a `cycle` in the block belongs to another construct than the nearest loop.
bool leaves_far(const sema::Block& block, int loop) {
  return std::any_of(block.begin(), block.end(), [&](const sema::Stmt& statement) {
    if (statement.kind == sema::Stmt::Kind::Exit || statement.kind == sema::Stmt::Kind::Cycle)
      return statement.target != loop;
    const bool loops = statement.kind == sema::Stmt::Kind::CountedLoop || statement.kind == sema::Stmt::Kind::WhileLoop;
    return std::any_of(statement.branches.begin(), statement.branches.end(), [&](const sema::Branch& branch) {
      return leaves_far(branch.body, loops ? statement.id : loop);
    });
  });
}

bool is_maskless(const sema::Intrinsic& row) {
  return row.header == "warp.h" && row.name.find("sync") == std::string_view::npos;
}

bool calls_maskless(const sema::Block& block, std::set<const sema::Procedure*>& seen) {
  bool found = false;
  const auto test = [&](const sema::Expr& part) {
    if (part.is(sema::Expr::Kind::Intrinsic)) return is_maskless(*part.intrinsic);
    return part.is(sema::Expr::Kind::Call) && seen.insert(part.procedure).second &&
           calls_maskless(sema::definition_of(*part.procedure).body, seen);
  };
  sema::for_each_statement(block, [&](const sema::Stmt& statement) {
    sema::for_each_expression(statement, [&](const sema::Expr& expr) { found = found || sema::contains(expr, test); });
  });
  return found;
}

}  // namespace

void FunctionEmitter::find_labels(const sema::Block& block) {
  sema::for_each_statement(block, [&](const Stmt& statement) {
    if (statement.kind == Stmt::Kind::Goto) labels_.insert(statement.target);
  });
  has_jumps_ = !labels_.empty() || leaves_far(block, 0);
}

bool FunctionEmitter::needs_whole_warp(const Stmt& statement) {
  if (statement.kind == Stmt::Kind::Scoped || !sema::effects_of(program_, procedure_).communicates) return false;
  std::set<const sema::Procedure*> seen;
  return !statement.branches.empty() && calls_maskless({statement}, seen);
}

void FunctionEmitter::emit(const sema::Block& block) {
  for (const Stmt& statement : block) emit(statement);
}

void FunctionEmitter::emit(const Stmt& statement) {
  const bool commented = statement.source != nullptr && statement.source != std::exchange(source_, statement.source);
  if (commented) out_->comments(statement.source->comments_before);
  if (labels_.count(statement.label) != 0) out_->line("Label{}:;", statement.label);
  where_ = statement.where;
  Writer text = capture([&] {
    if (needs_whole_warp(statement)) {
      file_.include("warp.h");
      out_->line("const cuf::Reconverge {};", fresh("Warp"));
      out_->needs_scope = true;
    }
    lower(statement);
  });
  text.place(statement.where);
  if (commented) text.annotate(statement.source->comment);
  // A jump may not pass a declaration, so where there are any a statement keeps its own to itself.
  if (text.needs_scope || (text.declares && has_jumps_)) {
    const auto scope = out_->block("");
    out_->append(text);
  } else {
    out_->append(text);
  }
  if (jump_targets_.count(fmt::format("Exit{}", statement.id)) != 0) out_->line("Exit{}:;", statement.id);
}

void FunctionEmitter::lower(const Stmt& statement) {
  const auto& exprs = statement.exprs;
  switch (statement.kind) {
    case Stmt::Kind::Assign: return assign(*exprs[0], *exprs[1]);
    case Stmt::Kind::PointerAssign: return pointer_assignment(*exprs[0], *exprs[1]);
    case Stmt::Kind::Call: {
      if (exprs[0]->is(Expr::Kind::Intrinsic)) return out_->line("{};", scalar(*exprs[0]));
      const Value calls = procedure_call(*exprs[0], statement.text == "=");
      if (!calls.extents.empty()) for_each(calls.extents, [&](const Indices& at) { calls.at(at); });
      return;
    }
    case Stmt::Kind::If:
      return chain(statement.branches, 0, [this](const sema::Branch& branch) { return scalar(*branch.tests[0]); });
    case Stmt::Kind::Select: return select(statement);
    case Stmt::Kind::CountedLoop:
      if (statement.spread) return spread_loop(statement);
      return counted_loop(
          place(*exprs[0]).first(), exprs[0]->type, {exprs.begin() + 1, exprs.end()}, statement.unroll,
          [&] { loop_iteration(statement); }, &statement.branches.front().body);
    case Stmt::Kind::WhileLoop: return while_loop(statement);
    case Stmt::Kind::Where: return where(statement, nullptr);
    case Stmt::Kind::Forall: return forall(statement, [](const auto& write) { write(); }, {});
    case Stmt::Kind::Scoped:
      out_->needs_scope = true;
      return with_declarations(*statement.scope, [&] { emit(statement.branches.front().body); });
    case Stmt::Kind::Exit:
    case Stmt::Kind::Cycle: return leave(statement);
    case Stmt::Kind::Goto: return out_->line("goto Label{};", statement.target);
    case Stmt::Kind::Return: return write_return();
    case Stmt::Kind::Stop: return stop(statement);
    case Stmt::Kind::Print: return print(statement);
    case Stmt::Kind::Allocate:
    case Stmt::Kind::Deallocate: return allocation(statement);
    case Stmt::Kind::Atomic: return atomic(statement);
    case Stmt::Kind::Leader:
    case Stmt::Kind::Teamwork: return between_team_barriers(statement);
    case Stmt::Kind::TeamTotal: return team_total(statement);
    case Stmt::Kind::Continue: return;
  }
}

void FunctionEmitter::chain(const std::vector<sema::Branch>& branches, std::size_t first,
                            const std::function<Code(const sema::Branch&)>& test) {
  for (std::size_t i = first; i < branches.size(); ++i) {
    const sema::Branch& branch = branches[i];
    where_ = branch.where;
    Code condition;
    if (i == first && !branch.tests.empty()) {
      condition = test(branch);
    } else if (!branch.tests.empty() && !capture([&] { condition = test(branch); }).empty()) {
      // This test needs statements of its own, which run only if the earlier tests fail.
      const auto otherwise = out_->block("else");
      return chain(branches, i, test);
    }
    const std::string heading = branch.tests.empty()
                                    ? (i == first ? "" : "else")
                                    : fmt::format("{}if ({})", i == first ? "" : "else ", condition.tested());
    const Writer body = capture([&] { emit(branch.body); });
    const bool same_line = branches.size() == 1 && !heading.empty() && body.only_line() != nullptr &&
                           branch.body.size() == 1 && branch.body.front().where.line == branch.where.line &&
                           branch.body.front().kind != Stmt::Kind::If;
    if (same_line) return out_->line("{} {}", heading, *body.only_line());
    if (i != first && !branch.tests.empty()) out_->at(branch.where);
    const auto scope = heading.empty() ? out_->block("") : out_->block("{}", heading);
    out_->append(body);
  }
}

void FunctionEmitter::select(const Stmt& statement) {
  const Expr& selector = *statement.exprs[0];
  const Code chosen = operand(selector).first();
  const auto compare = [&](const char* op, const Expr& constant) {
    const Code other = scalar(constant);
    return selector.type.is(Category::Character) ? binary(call("cuf::compare", {chosen, other}), op, Code::number(0))
                                                 : binary(chosen, op, other);
  };
  const auto matches = [&](const Expr& test) {
    if (!test.is(Expr::Kind::Range)) return compare("==", test);
    if (test.item(0).absent()) return test.item(1).absent() ? Code("true") : compare("<=", test.item(1));
    return test.item(1).absent() ? compare(">=", test.item(0))
                                 : binary(compare(">=", test.item(0)), "&&", compare("<=", test.item(1)));
  };
  std::vector<sema::Branch> branches = statement.branches;
  std::stable_partition(branches.begin(), branches.end(),
                        [](const sema::Branch& branch) { return !branch.tests.empty(); });
  chain(branches, 0, [&](const sema::Branch& branch) {
    Code any = matches(*branch.tests.front());
    for (std::size_t i = 1; i < branch.tests.size(); ++i) any = binary(any, "||", matches(*branch.tests[i]));
    return any;
  });
}

bool FunctionEmitter::is_invariant(const Expr& expr, const sema::Block* body) {
  if (body == nullptr || !is_stable(expr) || sema::effects_of(program_, procedure_).aliases) return false;
  std::set<const Symbol*> written;
  sema::for_each_statement(*body, [&](const Stmt& statement) {
    sema::for_each_write(program_, statement, [&](const Expr& target) {
      for (const Symbol* root = sema::root_symbol(target); root != nullptr;
           root = root->selector != nullptr ? sema::root_symbol(*root->selector) : nullptr) {
        written.insert(root);
      }
    });
  });
  return !sema::contains(expr, [&](const Expr& part) {
    const Symbol* symbol = part.is(Expr::Kind::Variable) && !part.symbol->parameter ? part.symbol : nullptr;
    return symbol != nullptr &&
           (written.count(symbol) != 0 || (symbol->dummy && !symbol->value) || symbol->scope->is_module() ||
            symbol->saved || symbol->initial != nullptr || symbol->space == sema::Space::Shared);
  });
}

void FunctionEmitter::counted_loop(const Code& index, const Type& type, const std::vector<const Expr*>& bounds,
                                   int unroll, const std::function<void()>& write_body, const sema::Block* body) {
  const auto constant_first = sema::constant_integer(program_, *bounds[0]);
  const auto constant_last = sema::constant_integer(program_, *bounds[1]);
  const auto constant_step = sema::constant_integer(program_, *bounds[2]);
  // Fortran fixes the end and the step on entry.
  const auto fixed = [&](const Expr& bound, bool constant, const char* stem) {
    const bool reads_index = sema::contains(
        bound, [&](const Expr& part) { return part.is(Expr::Kind::Variable) && name(*part.symbol) == index.text; });
    return constant || (!reads_index && is_invariant(bound, body))
               ? scalar(bound)
               : define("const " + file_.type_name(type), scalar(bound), stem);
  };
  const bool unit_step = constant_step && (*constant_step == 1 || *constant_step == -1) && type.kind >= 4;
  const Code first = unit_step ? scalar(*bounds[0]) : fixed(*bounds[0], constant_first.has_value(), "First");
  const Code last = fixed(*bounds[1], constant_last.has_value(), "Last");
  std::string heading;
  if (unit_step) {
    heading =
        fmt::format("for ({0} = {1}; {2}; {3}{4})", index, first,
                    binary(index, *constant_step == 1 ? "<=" : ">=", last), *constant_step == 1 ? "++" : "--", index);
  } else {
    const Code step = fixed(*bounds[2], constant_step.has_value(), "Step");
    const Code trips =
        define("auto", call(fmt::format("cuf::trips<{}>", file_.type_name(type)), {first, last, step}), "Trips");
    heading = fmt::format("for ({0} = {1}; {2} > 0; --{2}, {0} += {3})", index, first, trips, step);
  }
  const bool is_short =
      constant_first && constant_last && constant_step &&
      std::abs(static_cast<double>(*constant_last) - static_cast<double>(*constant_first)) < kUnrolledExtent;
  if (unroll == 0 || (unroll == kIfShort && is_short)) heading.insert(0, "CUF_UNROLL ");
  if (unroll > 0) heading.insert(0, fmt::format("CUF_UNROLL_BY({}) ", unroll));
  const auto loop = out_->block("{}", heading);
  write_body();
}

void FunctionEmitter::while_loop(const Stmt& statement) {
  const sema::Branch& branch = statement.branches.front();
  Code condition("true");
  const Writer needed = capture([&] {
    if (!branch.tests.empty()) condition = scalar(*branch.tests.front());
  });
  const auto loop = out_->block("while ({})", needed.empty() ? condition.tested() : Code("true"));
  if (!needed.empty()) {
    const auto scope = out_->block("");
    out_->append(needed);
    out_->line("if ({}) break;", prefix("!", condition));
  }
  loop_iteration(statement);
}

void FunctionEmitter::loop_iteration(const Stmt& statement) {
  loops_.push_back(statement.id);
  emit(statement.branches.front().body);
  loops_.pop_back();
  if (jump_targets_.count(fmt::format("Cycle{}", statement.id)) != 0) out_->line("Cycle{}:;", statement.id);
}

void FunctionEmitter::leave(const Stmt& statement) {
  const bool exits = statement.kind == Stmt::Kind::Exit;
  if (statement.target == cycle_target_) return out_->line("return;");
  if (!loops_.empty() && loops_.back() == statement.target) return out_->line(exits ? "break;" : "continue;");
  out_->line("goto {};", *jump_targets_.insert(fmt::format("{}{}", exits ? "Exit" : "Cycle", statement.target)).first);
}

void FunctionEmitter::print(const Stmt& statement) {
  file_.include("print.h");
  needs_.prints = true;
  const std::string line = fresh("Line");
  out_->line("cuf::Line {};", line);
  const std::function<void(const Code&, const Type&, const Location&)> put = [&](const Code& item, const Type& type,
                                                                                 const Location& where) {
    if (type.is(Category::Character)) {
      const Code text = define("const cuf::Text", item);
      return out_->line("{0}.item({1}.data, {1}.length);", line, text);
    }
    if (type.intrinsic()) return out_->line("{}.item({});", line, item);
    if (type.derived->name == "cuf_half") return unsupported(where, "printing real(2) without real()");
    const Code object = saved(type, item);
    for (const Symbol* part : type.derived->components) {
      if (part->indirect()) return unsupported(where, "printing a type with allocatable or pointer components");
      const Code storage = component_of(object, *part);
      const Value values = part->rank() == 0 ? single(storage) : contiguous(storage, layout(*part, storage).extents);
      for_each(values.extents, [&](const Indices& at) { put(read(values.at(at), part->type), part->type, where); });
    }
  };
  for (const Expr* item : statement.exprs) {
    each_item(*item, [&](const Expr& expr) {
      if (expr.is(Expr::Kind::Literal) && expr.type.is(Category::Character)) {
        return out_->line("{}.item({}, {});", line, quoted(expr.text), expr.text.size());
      }
      const Value values = value(expr);
      for_each(values.extents, [&](const Indices& at) { put(values.at(at), expr.type, expr.where); });
    });
  }
  out_->line("{}.print();", line);
}

// A plain STOP also gives a failing status: the other threads are cut short, so the kernel's results are not whole.
void FunctionEmitter::stop(const Stmt& statement) {
  file_.include("print.h");
  file_.has_stop_channel = needs_.stops = true;
  std::string words = site() + ": " + statement.text;
  const Expr* code = statement.exprs.empty() ? nullptr : statement.exprs.front();
  const Expr* constant = code != nullptr ? sema::fold(program_, *code) : nullptr;
  const bool numbered = code != nullptr && code->type.is(Category::Integer);
  if (code == nullptr || constant != nullptr) {
    if (constant != nullptr) words += " " + (numbered ? std::to_string(constant->integer) : constant->text);
    const bool own_status = numbered && constant->integer % 256 != 0;
    return out_->line("cuf::stop(StopChannel, {}, {});", quoted(words), own_status ? constant->integer % 256 : 1);
  }
  const Code given = define("const auto", scalar(*code));
  const std::string line = fresh("Line");
  out_->line("cuf::Line {};", line);
  out_->line("{}.text({}, {}).{};", line, quoted(words + " "), words.size() + 1,
             numbered ? fmt::format("integer({})", given) : fmt::format("text({0}.data, {0}.length)", given));
  out_->line("cuf::stop(StopChannel, {}, {});", line,
             numbered ? fmt::format("{0} % 256 != 0 ? int({0} % 256) : 1", given) : "1");
}

}  // namespace cuf2cu::device
