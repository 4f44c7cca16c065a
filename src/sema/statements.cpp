// Constructs and jumps.
#include "sema/statements.h"

#include <algorithm>

#include "sema/constants.h"
#include "sema/device_rules.h"
#include "sema/messages.h"
#include "sema/names.h"
#include "sema/resolve.h"
#include "sema/structure.h"

namespace cuf2cu::sema {
namespace {

using syntax::StatementKind;

bool ends_block(StatementKind kind) {
  switch (kind) {
    case StatementKind::ElseIf:
    case StatementKind::Else:
    case StatementKind::EndIf:
    case StatementKind::EndDo:
    case StatementKind::Case:
    case StatementKind::EndSelect:
    case StatementKind::ElseWhere:
    case StatementKind::EndWhere:
    case StatementKind::EndForall:
    case StatementKind::EndAssociate:
    case StatementKind::EndBlock:
    case StatementKind::Contains:
    case StatementKind::EndUnit: return true;
    default: return false;
  }
}

std::vector<std::int64_t> prefix_values(Program& program, Procedure& procedure, std::string_view name) {
  std::vector<std::int64_t> values;
  for (const syntax::Attribute& prefix : procedure.syntax->prefixes) {
    if (prefix.name != name) continue;
    Analyser analyser(program, *procedure.scope, Mode::Device);
    for (const syntax::Expr& argument : prefix.arguments) {
      const auto value = constant_integer(program, analyser.analyse(argument));
      if (!value) analyser.fail(msg::kExpected, argument.where, "an integer constant");
      values.push_back(value.value_or(1));
    }
  }
  return values;
}

}  // namespace

Stmt StatementReader::begin(Stmt::Kind kind, Location where) {
  Stmt statement;
  statement.kind = kind;
  statement.where = where;
  statement.id = ++next_id_;
  return statement;
}

Block StatementReader::read_all() {
  Block block = read_block();
  if (index_ < end_) program_.diagnostics.report(msg::kUnmatchedEnd, current().where, current().text);
  index_ = end_;
  if (index_ < static_cast<int>(unit_.statements.size())) keep_label(block);
  check_jumps(block);
  return block;
}

void StatementReader::check_jumps(const Block& block) {
  for_each_statement(block, [&](const Stmt& statement) {
    if (statement.kind != Stmt::Kind::Goto) return;
    if (labels_.count(statement.target) == 0) {
      if (mode_ == Mode::Loop) program_.diagnostics.report(msg::kJumpOutOfLoop, statement.where, "go to");
      if (mode_ != Mode::Loop) program_.diagnostics.report(msg::kUnknownLabel, statement.where, statement.target);
    }
  });
  check_jumps_into_blocks(program_, block);
}

Block StatementReader::read_block(int end_label) {
  Block block;
  if (constructs_.size() > kMaxOpenConstructs && index_ < end_) {
    program_.diagnostics.report(msg::kNestedTooDeeply, current().where, kMaxOpenConstructs);
    index_ = end_;
    abandoned_ = true;
  }
  const Program::Descent descent(program_, index_ < end_ ? current().where : Location{});
  while (descent && index_ < end_ && !ends_block(current().kind)) {
    const int label = current().label;
    closed_label_ = 0;
    read_statement(block);
    if (end_label != 0 && (label == end_label || closed_label_ == end_label)) {
      closed_label_ = end_label;
      break;
    }
  }
  return block;
}

void StatementReader::keep_label(Block& block) {
  if (current().label == 0 && current().comments_before.empty()) return;
  block.push_back(begin(Stmt::Kind::Continue, current().where));
  block.back().label = current().label;
  block.back().source = &current();
  labels_.insert(current().label);
}

void StatementReader::read_statement(Block& block) {
  const syntax::Statement& statement = current();
  if (is_specification(statement.kind) || statement.kind == StatementKind::OpenMp) {
    ++index_;
    return;
  }
  if (statement.kind == StatementKind::OpenAcc) {
    if (const syntax::Node* node = program_.parse(unit_, index_))
      return directive(node->as<syntax::Directive>(), block);
    ++index_;
    return;
  }
  if (statement.label != 0 && !labels_.insert(statement.label).second) {
    program_.diagnostics.report(msg::kDeclaredTwice, statement.where, statement.label);
  }
  const std::size_t first = block.size();
  if (const syntax::Node* node = program_.parse(unit_, index_)) {
    read_construct(*node, block);
  } else {
    ++index_;
  }
  if (block.size() == first) block.push_back(begin(Stmt::Kind::Continue, statement.where));
  block[first].label = statement.label;
  block[first].source = &statement;
}

void StatementReader::read_construct(const syntax::Node& node, Block& block) {
  const Location where = current().where;
  const auto* list = std::get_if<syntax::Expressions>(&node);
  switch (current().kind) {
    case Kind::IfThen: {
      Stmt statement = begin(Stmt::Kind::If, where);
      return branches(statement, Kind::ElseIf, Kind::Else, Kind::EndIf, block);
    }
    case Kind::WhereBlock: {
      Stmt statement = begin(Stmt::Kind::Where, where);
      return branches(statement, Kind::ElseWhere, Kind::ElseWhere, Kind::EndWhere, block);
    }
    case Kind::Do: return loop(node.as<syntax::Do>(), block);
    case Kind::SelectCase: return select_case(list->items.front(), block);
    case Kind::ForallBlock: return forall(node.as<syntax::Forall>(), where, block);
    case Kind::Associate: return scoped(Kind::EndAssociate, block);
    case Kind::Block: return scoped(Kind::EndBlock, block);
    case Kind::Unroll:
      unroll_ = list->items.empty()
                    ? 0
                    : static_cast<int>(constant_integer(program_, analyser().analyse(list->items.front())).value_or(0));
      break;
    default: action(current().kind, node, where, block);
  }
  ++index_;
}

void StatementReader::close(Kind closer, Location opened, Block& last_body) {
  if (!at(closer)) {
    if (!abandoned_) program_.diagnostics.report(msg::kMissingEnd, opened);
    return;
  }
  keep_label(last_body);
  ++index_;
}

void StatementReader::branches(Stmt& statement, Kind next, Kind otherwise, Kind closer, Block& block) {
  constructs_.push_back({current().construct_name, statement.id, false});
  const bool masks = statement.kind == Stmt::Kind::Where;
  do {
    Branch& branch = statement.branches.emplace_back();
    branch.where = current().where;
    branch.source = &current();
    const syntax::Node* node = program_.parse(unit_, index_);
    if (const auto* list = node != nullptr ? std::get_if<syntax::Expressions>(node) : nullptr;
        list != nullptr && !list->items.empty()) {
      branch.tests = {masks ? &analyser().condition(list->items.front()) : &scalar_condition(list->items.front())};
    }
    ++index_;
    branch.body = read_block();
    if (masks) check_masked(branch.body, false);
  } while ((at(next) || at(otherwise)) && !statement.branches.back().tests.empty());
  constructs_.pop_back();
  block.push_back(std::move(statement));
  if (masks) check_where(program_, block.back());
  close(closer, block.back().where, block);
}

void StatementReader::check_masked(const Block& body, bool allow_forall) {
  for (const Stmt& statement : body) {
    const bool allowed = statement.kind == Stmt::Kind::Assign || statement.kind == Stmt::Kind::Continue ||
                         (allow_forall ? statement.kind == Stmt::Kind::Forall : statement.kind == Stmt::Kind::Where);
    if (allowed) continue;
    program_.diagnostics.report(
        msg::kUnsupported, statement.where,
        fmt::format("this statement inside '{}' in device code", allow_forall ? "forall" : "where"));
  }
}

const Expr& StatementReader::loop_index(const syntax::Name& variable) {
  syntax::Expr name;
  name.kind = syntax::Expr::Kind::Name;
  name.text = variable.text;
  name.where = variable.where;
  name.span = variable.span;
  const Expr& index = analyser().integer_scalar(name);
  return unknown(index) || definable(index) ? index : analyser().opaque(variable.where);
}

void StatementReader::add_control(const syntax::LoopControl& control, Stmt& loop) {
  Analyser expressions = analyser();
  const Expr& index = loop_index(control.variable);
  loop.exprs.push_back(&index);
  for (const syntax::Expr* bound : {&control.first, &control.last, &control.step}) {
    const Expr& value = bound->absent() ? program_.integer(1) : expressions.analyse(*bound);
    if (value.rank() > 0) expressions.fail(msg::kExpected, value.where, "a scalar");
    loop.exprs.push_back(&expressions.assigned(value, index.type));
  }
  if (constant_integer(program_, *loop.exprs.back()) == 0)
    expressions.fail(msg::kExpected, control.step.where, "a step that is not zero");
}

Block StatementReader::loop_body(const syntax::Do& syntax, const Stmt& loop) {
  ++index_;
  Block body = read_block(syntax.end_label);
  if (syntax.end_label == 0 || closed_label_ != syntax.end_label) close(Kind::EndDo, loop.where, body);
  closed_label_ = syntax.end_label;
  return body;
}

void StatementReader::loop(const syntax::Do& syntax, Block& block) {
  const bool counted = !syntax.controls.empty();
  Stmt statement = begin(counted ? Stmt::Kind::CountedLoop : Stmt::Kind::WhileLoop, current().where);
  statement.unroll = std::exchange(unroll_, -1);
  if (syntax.form == syntax::Do::Form::Concurrent) return concurrent(syntax, statement, block);
  Branch& branch = statement.branches.emplace_back();
  if (counted) add_control(syntax.controls.front(), statement);
  if (!syntax.condition.absent()) branch.tests = {&scalar_condition(syntax.condition)};
  constructs_.push_back({current().construct_name, statement.id, true});
  branch.body = loop_body(syntax, statement);
  constructs_.pop_back();
  block.push_back(std::move(statement));
}

void StatementReader::concurrent(const syntax::Do& syntax, Stmt& outer, Block& block) {
  Scope& indices = program_.new_scope(Scope::Kind::Construct, unit_.scopes[index_]);
  enter_index_scope(syntax.controls, syntax.index_type, indices);
  std::vector<Stmt> levels;
  for (const syntax::LoopControl& control : syntax.controls) {
    levels.push_back(begin(Stmt::Kind::CountedLoop, outer.where));
    levels.back().text = "concurrent";
    add_control(control, levels.back());
  }
  Stmt masked = begin(Stmt::Kind::If, outer.where);
  const Expr* mask = syntax.condition.absent() ? nullptr : &scalar_condition(syntax.condition);
  Block body = localise(syntax.locality, indices);
  constructs_.push_back({current().construct_name, levels.front().id, true});
  for (Stmt& statement : loop_body(syntax, outer)) body.push_back(std::move(statement));
  constructs_.pop_back();
  index_scopes_.pop_back();
  if (mask != nullptr) {
    masked.branches.push_back({{mask}, std::move(body), outer.where});
    body = {std::move(masked)};
  }
  for (Stmt& level : levels) {
    level.branches.push_back({{}, std::move(body), outer.where});
    body = {std::move(level)};
  }
  outer.kind = Stmt::Kind::Scoped;
  outer.scope = &indices;
  outer.branches.push_back({{}, std::move(body), outer.where});
  block.push_back(std::move(outer));
}

Block StatementReader::localise(const std::vector<syntax::Attribute>& locality, Scope& scope) {
  Block starts;
  for (const syntax::Attribute& list : locality) {
    if (list.name != "local" && list.name != "local_init") continue;
    for (const syntax::Expr& name : list.arguments) {
      Analyser outside(program_, *scope.parent, mode_, &current());
      const Expr& outer = outside.analyse(name);
      if (unknown(outer)) continue;
      if (!outer.is(Expr::Kind::Variable) || outer.symbol->indirect() || element_count(outer.shape) == kUnknown) {
        outside.fail(msg::kUnsupported, name.where,
                     "'" + list.name + "' for anything but a variable of constant size in device code");
        continue;
      }
      Symbol& own = program_.declare(scope, name.text, name.where);
      own.type = outer.type;
      own.shape = outer.shape;
      own.form = outer.symbol->form;
      own.bounds = outer.symbol->bounds;
      own.bounds_syntax = outer.symbol->bounds_syntax;
      own.space = Space::Device;
      own.progress = Progress::Done;
      if (list.name == "local") continue;
      starts.push_back(begin(Stmt::Kind::Assign, list.where));
      starts.back().exprs = {&program_.variable(own, name.where), &outer};
    }
  }
  scope.visible.clear();
  return starts;
}

void StatementReader::enter_index_scope(const std::vector<syntax::LoopControl>& controls,
                                        const std::optional<syntax::TypeSpec>& type, Scope& indices) {
  Scope& outer = analyser().scope();
  indices.parent = &outer;
  for (const syntax::LoopControl& control : controls) {
    Symbol& index = program_.declare(indices, control.variable.text, control.variable.where);
    Symbol* hidden = lookup(program_, outer, index.name);
    if (hidden != nullptr) resolve(program_, *hidden);
    index.type = type ? resolve(program_, outer, *type) : hidden != nullptr ? hidden->type : Type{};
  }
  index_scopes_.push_back({unit_.scopes[index_], &indices});
}

Analyser StatementReader::analyser() {
  Scope* scope = unit_.scopes[std::min(index_, end_ - 1)];
  if (!index_scopes_.empty() && index_scopes_.back().first == scope) scope = index_scopes_.back().second;
  return {program_, *scope, mode_, &unit_.statements[std::min(index_, end_ - 1)]};
}

void StatementReader::forall(const syntax::Forall& syntax, Location where, Block& block) {
  Stmt statement = begin(Stmt::Kind::Forall, where);
  statement.scope = &program_.new_scope(Scope::Kind::Construct, unit_.scopes[index_]);
  enter_index_scope(syntax.controls, std::nullopt, *statement.scope);
  for (const syntax::LoopControl& control : syntax.controls) add_control(control, statement);
  Branch& branch = statement.branches.emplace_back();
  if (!syntax.mask.absent()) branch.tests = {&scalar_condition(syntax.mask)};
  if (syntax.action) {
    action(syntax.action->kind, *syntax.action->node, syntax.action->where, branch.body);
  } else {
    ++index_;
    branch.body = read_block();
    close(Kind::EndForall, statement.where, branch.body);
  }
  index_scopes_.pop_back();
  check_masked(branch.body, true);
  block.push_back(std::move(statement));
}

void StatementReader::select_case(const syntax::Expr& selector, Block& block) {
  Stmt statement = begin(Stmt::Kind::Select, current().where);
  const Expr& value = analyser().analyse(selector);
  const bool fits =
      value.type.is(Category::Integer) || value.type.is(Category::Logical) || value.type.is(Category::Character);
  if (!unknown(value) && (!fits || value.rank() > 0))
    analyser().fail(msg::kExpected, value.where, "an integer, logical or character scalar");
  statement.exprs = {&value};
  const auto constant = [&](const syntax::Expr& given) {
    const Expr& test = analyser().analyse(given);
    if (test.absent() || unknown(test) || unknown(value)) return &test;
    const Expr* folded = test.type.category == value.type.category && test.rank() == 0 ? fold(program_, test) : nullptr;
    return folded != nullptr ? folded
                             : &analyser().fail(msg::kExpected, test.where, "a constant of the selector's type");
  };
  constructs_.push_back({current().construct_name, statement.id, false});
  for (++index_; at(Kind::Case);) {
    Branch& branch = statement.branches.emplace_back();
    branch.where = current().where;
    const syntax::Node* node = program_.parse(unit_, index_);
    static const std::vector<syntax::Expr> none;
    for (const syntax::Expr& item : node != nullptr ? node->as<syntax::Expressions>().items : none) {
      if (item.kind != syntax::Expr::Kind::Range) {
        branch.tests.push_back(constant(item));
        continue;
      }
      Expr& range = program_.new_expr(Expr::Kind::Range, value.type, item.where);
      range.items = {constant(item.items[0]), constant(item.items[1]), &program_.absent()};
      branch.tests.push_back(&range);
    }
    ++index_;
    branch.body = read_block();
  }
  constructs_.pop_back();
  check_cases(program_, statement);
  block.push_back(std::move(statement));
  close(Kind::EndSelect, block.back().where, block);
}

void StatementReader::scoped(Kind closer, Block& block) {
  Stmt statement = begin(Stmt::Kind::Scoped, current().where);
  Scope& scope = *(statement.scope = unit_.scopes[index_]);
  if (!index_scopes_.empty() && index_scopes_.back().first == scope.parent) {
    scope.parent = index_scopes_.back().second;
    scope.visible.clear();
  }
  scope.in_kernel_loop = mode_ == Mode::Loop;
  for (Symbol* symbol : scope.ordered) {
    if (symbol->selector_syntax == nullptr) continue;
    statement.exprs.push_back(&Analyser(program_, *scope.parent, mode_, &current()).analyse(*symbol->selector_syntax));
    resolve(program_, *symbol);
    symbol->selector = statement.exprs.back();
  }
  check_declarations(program_, scope);
  constructs_.push_back({current().construct_name, statement.id, false});
  index_ = std::max(scope.body, index_ + 1);
  Branch& branch = statement.branches.emplace_back();
  branch.body = read_block();
  constructs_.pop_back();
  close(closer, statement.where, branch.body);
  block.push_back(std::move(statement));
}

void StatementReader::leave(Kind kind, const syntax::Name& name, Location where, Block& block) {
  const auto found = std::find_if(constructs_.rbegin(), constructs_.rend(), [&](const Construct& construct) {
    return name.text.empty() ? construct.loop : construct.name == name.text && (construct.loop || kind == Kind::Exit);
  });
  const char* word = kind == Kind::Exit ? "exit" : "cycle";
  if (found == constructs_.rend()) {
    program_.diagnostics.report(mode_ == Mode::Loop ? msg::kJumpOutOfLoop : msg::kNothingToLeave, where, word);
    return;
  }
  block.push_back(begin(kind == Kind::Exit ? Stmt::Kind::Exit : Stmt::Kind::Cycle, where));
  block.back().target = found->id;
}

void StatementReader::jump(const syntax::Jump& syntax, Kind kind, Location where, Block& block) {
  const auto go_to = [&](int label) {
    Stmt statement = begin(Stmt::Kind::Goto, where);
    statement.target = label;
    return Block{statement};
  };
  if (syntax.selector.absent()) {
    block.push_back(go_to(syntax.labels.front()).front());
    return;
  }
  // Both kinds of branching jump become a SELECT CASE; an arithmetic IF selects by the sign of its value.
  Analyser expressions = analyser();
  Stmt select = begin(Stmt::Kind::Select, where);
  const bool arithmetic = kind == Kind::ArithmeticIf;
  const Expr& value = arithmetic ? expressions.analyse(syntax.selector) : expressions.integer_scalar(syntax.selector);
  if (unknown(value)) return;
  if (value.rank() > 0 || !value.type.numeric() || value.type.is(Category::Complex)) {
    expressions.fail(msg::kExpected, value.where, "an integer or real scalar");
    return;
  }
  select.exprs = {&value};
  const Expr* zero = &expressions.convert(program_.integer(0), value.type);
  Expr& up_to_zero = program_.new_expr(Expr::Kind::Range, value.type, where);
  up_to_zero.items = {&program_.absent(), zero, &program_.absent()};
  if (arithmetic) {
    select.branches = {{{zero}, go_to(syntax.labels[1]), where},
                       {{&up_to_zero}, go_to(syntax.labels[0]), where},
                       {{}, go_to(syntax.labels[2]), where}};
  }
  for (std::size_t i = 0; !arithmetic && i < syntax.labels.size(); ++i) {
    select.branches.push_back({{&program_.integer(static_cast<std::int64_t>(i) + 1)}, go_to(syntax.labels[i]), where});
  }
  block.push_back(std::move(select));
}

void analyse_body(Program& program, Procedure& procedure) {
  const Program::Lasting lasting(program);
  draft_body(program, procedure);
}

void draft_body(Program& program, Procedure& procedure) {
  if (procedure.progress != Progress::Pending || procedure.interface_only) return;
  procedure.progress = Progress::Running;
  Scope& scope = *procedure.scope;
  resolve(program, procedure);
  check_procedure(program, procedure);
  if (procedure.syntax != nullptr) {
    procedure.launch_bounds = prefix_values(program, procedure, "launch_bounds");
    procedure.cluster_dims = prefix_values(program, procedure, "cluster_dims");
  }
  const int end = scope.contains < 0 ? scope.last : scope.contains;
  procedure.body = StatementReader(program, *scope.unit, scope.body, end, Mode::Device).read_all();
  procedure.progress = Progress::Done;
}

}  // namespace cuf2cu::sema
