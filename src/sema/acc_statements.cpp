// The OpenACC directives that stand in device code: `loop`, `atomic` and `cache`.
#include <algorithm>

#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/messages.h"
#include "sema/parallel_loop.h"
#include "sema/renaming.h"

namespace cuf2cu::sema {
namespace {

bool is_plain_assignment(const Stmt& statement) {
  return statement.kind == Stmt::Kind::Assign && statement.exprs[0]->rank() == 0 && statement.exprs[1]->rank() == 0;
}

const Expr& unconverted(const Expr& expr) {
  return expr.is(Expr::Kind::Convert) || expr.is(Expr::Kind::Parentheses) ? unconverted(expr.item(0)) : expr;
}

/// Whether the statement is `v = x`.
bool captures(const Stmt& statement, const Expr& variable) {
  return same_expression(unconverted(*statement.exprs[1]), variable);
}

const Expr& with_replaced(Program& program, const Expr& expr, const Expr& part, const Expr& by) {
  if (same_expression(expr, part)) return by;
  Expr& result = program.copy(expr);
  for (const Expr*& item : result.items) item = &with_replaced(program, *item, part, by);
  return result;
}

}  // namespace

bool suits_atomic(const Type& type) {
  return (type.is(Category::Integer) || type.is(Category::Real) || type.is(Category::Logical)) && type.kind >= 4;
}

Stmt atomic_update(Program& program, Scope& outer, const Stmt& update, const Stmt* capture, bool captures_new) {
  const Expr& variable = *update.exprs[0];
  Stmt scoped = update;
  scoped.kind = Stmt::Kind::Scoped;
  scoped.exprs.clear();
  scoped.scope = &program.new_scope(Scope::Kind::Construct, &outer);
  Symbol& old = program.declare(*scoped.scope, "Old", update.where);
  old.type = variable.type;
  old.space = Space::Device;
  old.progress = Progress::Done;
  const Expr& old_value = program.variable(old, update.where);
  const Expr& new_value = with_replaced(program, *update.exprs[1], variable, old_value);

  Block body(capture != nullptr ? 2 : 1);
  body[0].kind = Stmt::Kind::Atomic;
  body[0].exprs = {&variable, &new_value, &old_value};
  if (capture != nullptr) {
    body[1].kind = Stmt::Kind::Assign;
    body[1].exprs = {capture->exprs[0],
                     &with_replaced(program, *capture->exprs[1], variable, captures_new ? new_value : old_value)};
  }
  for (Stmt& statement : body) statement.where = update.where;
  scoped.branches = {{{}, std::move(body), update.where}};
  return scoped;
}

void StatementReader::directive(const syntax::Directive& syntax, Block& block) {
  const Location where = current().where;
  if (syntax.name == "atomic") return atomic(syntax, block);
  if (syntax.name == "loop") {
    LoopClauses clauses = loop_clauses(syntax);
    ++index_;
    return directed_loop(std::move(clauses), block);
  }
  // NVIDIA's compiler lets device code say that its data is present.
  const bool only_present = std::all_of(syntax.clauses.begin(), syntax.clauses.end(), [](const syntax::Attribute& c) {
    return c.name == "present" || c.name == "deviceptr";
  });
  const bool passive = (syntax.name == "data" && only_present) || syntax.name == "end data" || syntax.name == "cache" ||
                       syntax.name == "end loop" || syntax.name == "end atomic" || syntax.name == "routine" ||
                       syntax.name == "declare";
  if (!passive) program_.diagnostics.report(msg::kMisplacedDirective, where, syntax.name, "in device code");
  ++index_;
}

std::vector<const Expr*> StatementReader::listed_variables(const syntax::Attribute& clause) {
  std::vector<const Expr*> list;
  for (std::size_t i = clause.name == "reduction" ? 1 : 0; i < clause.arguments.size(); ++i) {
    const Expr& item = analyser().analyse(clause.arguments[i]);
    const Expr& whole = item.is(Expr::Kind::Subscripted) ? item.item(0) : item;
    if (unknown(item) || (root_symbol(item) != nullptr && root_symbol(item)->parameter)) continue;
    if (whole.is(Expr::Kind::Variable) && whole.symbol->form != ArrayForm::AssumedSize) {
      list.push_back(&whole);
    } else {
      analyser().fail(msg::kExpected, item.where, "a variable, or a section of one whose size is known");
    }
  }
  return list;
}

LoopClauses StatementReader::loop_clauses(const syntax::Directive& syntax) {
  using Order = LoopClauses::Order;
  LoopClauses clauses;
  clauses.where = current().where;
  clauses.names_workers = syntax.find("worker") != nullptr;
  clauses.names_lanes = syntax.find("vector") != nullptr;
  clauses.within_gang = syntax.find("gang") == nullptr && (clauses.names_workers || clauses.names_lanes);
  for (const syntax::Attribute& clause : syntax.clauses) {
    if (clauses.order == Order::Unstated) {
      clauses.order = clause.name == "seq"           ? Order::Sequential
                      : clause.name == "independent" ? Order::Independent
                      : clause.name == "auto"        ? Order::Automatic
                                                     : Order::Unstated;
    }
    if (clause.name == "tile") clauses.loops = std::max(clauses.loops, static_cast<int>(clause.arguments.size()));
    if (clause.name == "collapse") {
      const auto count = constant_integer(program_, analyser().analyse(clause.arguments.front()));
      if (!count || *count < 1 || *count > 15)
        analyser().fail(msg::kExpected, clause.where, "a constant number of loops");
      clauses.loops = std::max(clauses.loops, static_cast<int>(count.value_or(1)));
    }
    if (clause.name == "private" || clause.name == "firstprivate") {
      for (const Expr* variable : listed_variables(clause))
        clauses.privates.push_back({variable, clause.name == "firstprivate"});
    }
    if (clause.name != "reduction") continue;
    const auto reducer = reducer_named(clause.arguments.front().text);
    if (!reducer)
      analyser().fail(msg::kExpected, clause.where, "+, *, max, min, iand, ior, ieor or a logical operator");
    for (const Expr* variable : listed_variables(clause))
      clauses.reductions.push_back({variable, reducer.value_or(Reducer::Sum)});
  }
  return clauses;
}

void StatementReader::directed_loop(LoopClauses clauses, Block& block) {
  while (at(Kind::Unroll) || at(Kind::OpenMp)) read_statement(block);
  const std::size_t first = block.size();
  if (at(Kind::Do) || at(Kind::Assignment)) read_statement(block);
  // NVIDIA's compiler takes an array assignment for the loop.
  const bool fits = block.size() > first && block[first].kind != Stmt::Kind::WhileLoop &&
                    (block[first].kind != Stmt::Kind::Assign || block[first].exprs[0]->rank() > 0);
  if (!fits) {
    program_.diagnostics.report(msg::kExpected, clauses.where, "a counted DO loop after this directive");
  } else if (mode_ == Mode::Loop) {
    loop_clauses_[block[first].id] = std::move(clauses);
  } else {
    privatise(program_, analyser().scope(), block[first], clauses.privates);
  }
}

void StatementReader::atomic(const syntax::Directive& syntax, Block& block) {
  const Location where = current().where;
  const std::string form = syntax.clauses.empty() ? "update" : syntax.clauses.front().name;
  const std::size_t errors = program_.diagnostics.errors().size();
  const std::size_t count = form == "capture" ? 2 : 1;
  Block given;
  for (++index_; given.size() < count && at(Kind::Assignment);) read_statement(given);
  if (errors != program_.diagnostics.errors().size()) return;
  bool sound = syntax.clauses.size() <= 1 && given.size() == count &&
               std::all_of(given.begin(), given.end(), is_plain_assignment);
  if (sound && form == "read") {
    const Expr& variable = unconverted(*given.front().exprs[1]);
    sound = is_designator(variable);
    given.push_back(given.front());
    given.back().exprs = {&variable, &variable};
  }
  const bool captures_old = sound && given.size() == 2 && captures(given[0], *given[1].exprs[0]);
  const bool captures_new = sound && given.size() == 2 && !captures_old && captures(given[1], *given[0].exprs[0]);
  if (!sound || (given.size() == 2 && !captures_old && !captures_new)) {
    program_.diagnostics.report(msg::kExpected, where,
                                form == "capture" ? "an update of a scalar and an assignment of it after this directive"
                                                  : "one scalar assignment after this directive");
    return;
  }
  const Stmt& update = given[captures_old ? 1 : 0];
  if (!suits_atomic(update.exprs[0]->type)) {
    program_.diagnostics.report(msg::kUnsupported, where, "'atomic' for " + spelling(update.exprs[0]->type));
  } else if (!is_pure(program_, *update.exprs[1])) {
    program_.diagnostics.report(msg::kUnsupported, where, "a function with side effects in an 'atomic' statement");
  }
  const Stmt* capture = given.size() == 2 ? &given[captures_old ? 0 : 1] : nullptr;
  block.push_back(atomic_update(program_, analyser().scope(), update, capture, captures_new));
  block.back().source = given.front().source;
}

Block StatementReader::read_region(const syntax::Directive& opening, LoopClauses& own) {
  own = loop_clauses(opening);
  if (at(Kind::OpenAcc)) ++index_;
  Block block;
  if (opening.name.find(" loop") != std::string::npos) {
    // A combined directive's `private` is the loop's, and its `firstprivate` the region's.
    LoopClauses of_loop = own;
    const auto split = std::stable_partition(own.privates.begin(), own.privates.end(),
                                             [](const PrivateVariable& variable) { return variable.starts; });
    of_loop.privates.assign(split, own.privates.end());
    own.privates.erase(split, own.privates.end());
    directed_loop(std::move(of_loop), block);
  }
  for (Stmt& statement : read_block()) block.push_back(std::move(statement));
  check_jumps(block);
  return block;
}

}  // namespace cuf2cu::sema
