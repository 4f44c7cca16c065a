#include "sema/effects.h"

#include <algorithm>

#include "sema/intrinsics.h"
#include "sema/resolve.h"
#include "sema/statements.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;

Effects worst_effects(const Procedure& procedure) {
  Effects effects{{}, true, true, true, true};
  for (const Symbol* dummy : procedure.dummies) {
    if (dummy->intent != Intent::In) effects.written.insert(dummy);
  }
  return effects;
}

void note_write(const Expr& designator, Effects& effects) {
  const Symbol* root = root_symbol(designator);
  if (root == nullptr) return;
  effects.written.insert(root);
  if (root->selector != nullptr) note_write(*root->selector, effects);
}

void note_expression(Program& program, const Expr& expr, Effects& effects) {
  if (expr.is(Kind::Variable) || expr.is(Kind::Component)) {
    const Symbol& symbol = *expr.symbol;
    effects.communicates |= symbol.is_volatile;
    // A module's pointer is compared with the other arguments at the launch; any other could lead anywhere.
    const bool visible = expr.is(Kind::Variable) && (symbol.scope->is_module() || !symbol.pointer);
    effects.aliases |= symbol.cray_pointer != nullptr || (symbol.indirect() && !visible);
  } else if (expr.is(Kind::Intrinsic)) {
    effects.communicates |= expr.intrinsic->has(kCommunicates);
    effects.aliases |=
        expr.intrinsic->name == "loc" || expr.intrinsic->name == "c_loc" || expr.intrinsic->name == "c_devloc";
  } else if (expr.is(Kind::Call)) {
    const Effects& inner = effects_of(program, *expr.procedure);
    effects.communicates |= inner.communicates;
    effects.aliases |= inner.aliases;
    effects.calls_unknown |= inner.calls_unknown;
    const bool bound = expr.symbol != nullptr && expr.symbol->is(Symbol::Kind::Binding);
    effects.dispatches |=
        inner.dispatches || (bound && std::any_of(expr.items.begin(), expr.items.end(),
                                                  [](const Expr* item) { return item->type.polymorphic; }));
    for (const Symbol* symbol : inner.written) {
      if (symbol->scope->is_module()) effects.written.insert(symbol);
    }
  }
  for (const Expr* item : expr.items) note_expression(program, *item, effects);
}

void writes_in_calls(Program& program, const Expr& expr, const std::function<void(const Expr&)>& written) {
  if (expr.is(Kind::Call)) {
    for (std::size_t i = 0; i < expr.items.size(); ++i) {
      if (is_designator(expr.item(i)) && may_write(program, *expr.procedure, *expr.procedure->dummies[i]))
        written(expr.item(i));
    }
  } else if (expr.is(Kind::Intrinsic) && expr.intrinsic->name == "c_f_pointer") {
    written(expr.item(1));
  } else if (expr.is(Kind::Intrinsic) && expr.intrinsic->signature.find('&') != std::string_view::npos) {
    const std::vector<Parameter> parameters = expr.intrinsic->passed_parameters();
    for (std::size_t i = 0; i < expr.items.size(); ++i) {
      if (parameters[i].written) written(expr.item(i));
    }
  }
  for (const Expr* item : expr.items) writes_in_calls(program, *item, written);
}

}  // namespace

Procedure& definition_of(Procedure& procedure) {
  if (!procedure.interface_only || procedure.separate) return procedure;
  const Symbol* global = procedure.scope->unit->file_scope->find(procedure.name);
  const bool matches = global != nullptr && global->procedure != nullptr && global->procedure->has_device_side() &&
                       global->procedure->dummies.size() == procedure.dummies.size();
  return matches ? *global->procedure : procedure;
}

bool is_bound_to_header(const Procedure& procedure) {
  return procedure.interface_only && procedure.binding_label.value_or("").find("::") != std::string::npos;
}

const Effects& effects_of(Program& program, Procedure& procedure) {
  if (Procedure& definition = definition_of(procedure); &definition != &procedure)
    return effects_of(program, definition);
  if (procedure.effects_progress != Progress::Pending) return procedure.effects;
  // A recursive call sees these, which is safe.
  procedure.effects = worst_effects(procedure);
  procedure.effects_progress = Progress::Running;
  if (is_bound_to_header(procedure)) {
    procedure.effects = {procedure.effects.written, procedure.binding_label->rfind("cuf::threads::", 0) == 0};
  }
  if (procedure.interface_only || !procedure.has_device_side()) return procedure.effects;
  analyse_body(program, procedure);
  Effects effects;
  for_each_statement(procedure.body, [&](const Stmt& statement) {
    effects.communicates |= statement.kind == Stmt::Kind::Atomic || statement.kind == Stmt::Kind::Teamwork;
    for_each_write(program, statement, [&](const Expr& target) { note_write(target, effects); });
    for_each_expression(statement, [&](const Expr& expr) { note_expression(program, expr, effects); });
  });
  procedure.effects = std::move(effects);
  procedure.effects_progress = Progress::Done;
  return procedure.effects;
}

bool may_write(Program& program, Procedure& procedure, const Symbol& dummy) {
  if (dummy.value) return false;
  Procedure& definition = definition_of(procedure);
  const auto position =
      std::find(procedure.dummies.begin(), procedure.dummies.end(), &dummy) - procedure.dummies.begin();
  const Effects& effects = effects_of(program, definition);
  return effects.written.count(definition.dummies[position]) != 0 || (effects.aliases && dummy.intent != Intent::In);
}

void for_each_write(Program& program, const Stmt& statement, const std::function<void(const Expr&)>& written) {
  switch (statement.kind) {
    case Stmt::Kind::Allocate:
    case Stmt::Kind::Deallocate:
      if (!statement.exprs[2]->absent()) written(*statement.exprs[2]);
      [[fallthrough]];
    case Stmt::Kind::Assign:
    case Stmt::Kind::PointerAssign:
    case Stmt::Kind::CountedLoop: written(*statement.exprs.front()); break;
    case Stmt::Kind::Atomic:
      written(*statement.exprs[0]);
      written(*statement.exprs[2]);
      break;
    default: break;
  }
  for_each_expression(statement, [&](const Expr& expr) { writes_in_calls(program, expr, written); });
}

bool is_pure(Program& program, const Expr& expr) {
  return !contains(expr, [&](const Expr& part) {
    if (part.is(Kind::Intrinsic)) return part.intrinsic->has(kEffect | kCommunicates);
    if (!part.is(Kind::Call)) return part.is(Kind::Variable) && part.symbol->is_volatile;
    const Effects& effects = effects_of(program, *part.procedure);
    return effects.communicates ||
           std::any_of(effects.written.begin(), effects.written.end(), [](const Symbol* symbol) {
             return symbol->scope->is_module() || symbol->saved || symbol->initial != nullptr ||
                    (symbol->dummy && !symbol->value);
           });
  });
}

}  // namespace cuf2cu::sema
