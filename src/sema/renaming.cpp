#include "sema/renaming.h"

#include <algorithm>

#include "sema/dependences.h"
#include "sema/messages.h"

namespace cuf2cu::sema {
namespace {

const Expr& renamed(Program& program, const Expr& expr, const Symbol& from, Symbol& to) {
  if (!contains(expr, [&](const Expr& part) { return part.symbol == &from; })) return expr;
  Expr& result = program.copy(expr);
  if (result.symbol == &from) result.symbol = &to;
  for (const Expr*& item : result.items) item = &renamed(program, *item, from, to);
  return result;
}

}  // namespace

void rename(Program& program, std::map<int, LoopClauses>& loops, Block& block, const Symbol& from, Symbol& to) {
  const auto change = [&](const Expr*& expr) { expr = &renamed(program, *expr, from, to); };
  for (Stmt& statement : block) {
    std::for_each(statement.exprs.begin(), statement.exprs.end(), change);
    for (Symbol* symbol : statement.scope != nullptr ? statement.scope->ordered : std::vector<Symbol*>{}) {
      if (symbol->selector != nullptr) change(symbol->selector);
    }
    if (const auto clauses = loops.find(statement.id); clauses != loops.end()) {
      for (PrivateVariable& variable : clauses->second.privates) change(variable.variable);
      for (NamedReduction& reduction : clauses->second.reductions) change(reduction.variable);
    }
    for (Branch& branch : statement.branches) {
      std::for_each(branch.tests.begin(), branch.tests.end(), change);
      rename(program, loops, branch.body, from, to);
    }
  }
}

void privatise(Program& program, Scope& routine, Stmt& loop, const std::vector<PrivateVariable>& privates) {
  if (privates.empty()) return;
  Scope* scope = nullptr;
  Block body{loop};
  for (const PrivateVariable& listed : privates) {
    const Symbol& shared = *listed.variable->symbol;
    const bool is_shared = (shared.dummy && !shared.value) || shared.scope->is_module();
    if (!is_shared || !Accesses(program, body).writes(*listed.variable)) continue;
    if (shared.indirect() || (shared.rank() > 0 && shared.form != ArrayForm::Explicit)) {
      program.diagnostics.report(msg::kUnsupported, listed.variable->where,
                                 "in a routine, 'private' for an array without explicit bounds, or a pointer,");
      continue;
    }
    if (scope == nullptr) scope = &program.new_scope(Scope::Kind::Block, &routine);
    Symbol& own = program.declare(*scope, shared.name, shared.where);
    own.type = shared.type;
    own.form = shared.form;
    own.bounds = shared.bounds;
    own.shape = shared.shape;
    own.progress = Progress::Done;
    std::map<int, LoopClauses> no_clauses;
    rename(program, no_clauses, body, shared, own);
  }
  if (scope == nullptr) return;
  Stmt scoped;
  scoped.kind = Stmt::Kind::Scoped;
  scoped.where = loop.where;
  scoped.label = std::exchange(body.front().label, 0);
  scoped.scope = scope;
  scoped.branches = {{{}, std::move(body), loop.where}};
  loop = std::move(scoped);
}

}  // namespace cuf2cu::sema
