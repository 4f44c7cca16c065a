// Finds what a call, a defined operation or a structure constructor names.
#include <algorithm>

#include "sema/analyser.h"
#include "sema/implied_interfaces.h"
#include "sema/intrinsics.h"
#include "sema/messages.h"
#include "sema/modules.h"
#include "sema/names.h"
#include "sema/overloads.h"
#include "sema/resolve.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;
using SyntaxKind = syntax::Expr::Kind;

constexpr int kMaxStatementFunctionDepth = 16;

/// The specific bindings that a generic binding of `type` or its ancestors stands for.
std::vector<Symbol*> generic_bindings(Program& program, DerivedType& type, const std::string& generic) {
  std::vector<Symbol*> bindings;
  resolve(program, type);
  for (const DerivedType* level = &type; level != nullptr; level = level->parent) {
    const Symbol* member = level->scope->find(generic);
    for (const std::string& name : member != nullptr ? member->specifics : std::vector<std::string>{}) {
      if (Symbol* binding = find_member(program, type, name)) bindings.push_back(binding);
    }
  }
  return bindings;
}

void add_specifics(Program& program, const std::vector<Symbol*>& generics, const Arguments& arguments,
                   std::vector<Candidate>& candidates, bool& complete) {
  for (Symbol* generic : generics) {
    if (generic->is(Symbol::Kind::Opaque)) {
      complete = false;
      continue;
    }
    for (Procedure* procedure : specifics_of(program, *generic, complete)) {
      candidates.push_back({procedure, arguments, generic});
    }
  }
}

/// NVIDIA's compiler launches a used module's kernel even if the `only` list leaves it out.
Procedure* unlisted_kernel(Program& program, const Scope& from, const std::string& name) {
  for (const Scope* scope = &from; scope != nullptr; scope = scope->parent) {
    for (const syntax::Use* use : scope->uses) {
      Scope* module = find_module(program, *use);
      for (const Symbol* symbol : module != nullptr ? lookup_public(program, *module, name) : std::vector<Symbol*>{}) {
        if (symbol->procedure != nullptr && symbol->procedure->side == Side::Kernel) return symbol->procedure;
      }
    }
  }
  return nullptr;
}

bool passes_device_data(const Arguments& arguments) {
  return std::any_of(arguments.begin(), arguments.end(),
                     [](const Argument& argument) { return device_only(space_of(*argument.value)); });
}

}  // namespace

Arguments Analyser::arguments(const std::vector<syntax::Expr>& list, std::size_t first) {
  Arguments result;
  for (std::size_t i = first; i < list.size(); ++i) {
    const bool keyword = list[i].kind == SyntaxKind::Keyword;
    result.push_back({keyword ? list[i].text : "", &analyse(keyword ? list[i].items.front() : list[i])});
  }
  return result;
}

Expr& Analyser::opaque_call(const Callee& callee, const Arguments& arguments) {
  Expr& call = opaque(callee.syntax.where);
  call.text = callee.syntax.text;
  call.name_span = callee.syntax.span;
  for (const Argument& argument : arguments) call.items.push_back(argument.value);
  return call;
}

const Expr& Analyser::subroutine_call(const syntax::Call& call) {
  const Callee callee{call.callee, false, call.launch};
  const Arguments given = arguments(call.arguments, 0);
  if (call.callee.kind == SyntaxKind::Name) return named_call(callee, given);
  if (call.callee.kind != SyntaxKind::Component) return fail(msg::kExpected, call.callee.where, "a subroutine's name");
  const Expr& object = analyse(call.callee.items.front());
  Symbol* member =
      object.type.derived != nullptr ? find_member(program_, *object.type.derived, call.callee.text) : nullptr;
  if (member != nullptr && !member->is(Symbol::Kind::Variable)) return bound_call(callee, object, *member, given);
  if (!unknown(object)) fail(msg::kNoSuchComponent, call.callee.where, spelling(object.type), call.callee.text);
  return opaque_call(callee, given);
}

const Expr& Analyser::named_call(const Callee& callee, const Arguments& arguments) {
  const std::string& name = callee.syntax.text;
  const Location where = callee.syntax.where;
  const std::vector<Symbol*> symbols = lookup_all(program_, *scope_, name);
  Symbol* symbol = symbols.empty() ? nullptr : symbols.front();
  if (symbol != nullptr && (symbol->is(Symbol::Kind::Generic) || symbol->is(Symbol::Kind::Type))) {
    return generic_call(callee, symbols, arguments);
  }
  if (symbol != nullptr && symbol->statement_function != nullptr && !on_host()) {
    return statement_function(*symbol, arguments, where);
  }
  if (symbol != nullptr) resolve(program_, *symbol);
  if (symbol == nullptr || symbol->procedure == nullptr) return undeclared_call(callee, arguments, symbol);
  if (symbol->procedure->function != callee.function) {
    fail(msg::kBadCall, where, name, callee.function ? "it is a subroutine" : "it is a function");
    return opaque_call(callee, arguments);
  }
  if (symbol->dummy || symbol->pointer)
    fail(msg::kUnsupported, where, "calling a procedure through a dummy or pointer");
  Expr& call = make_call(*this, {symbol->procedure, arguments}, where, callee.launch);
  call.name_span = callee.syntax.span;
  return call;
}

const Expr& Analyser::undeclared_call(const Callee& callee, const Arguments& arguments, const Symbol* symbol) {
  const Location where = callee.syntax.where;
  const bool is_opaque = symbol != nullptr && symbol->is(Symbol::Kind::Opaque);
  const std::string& name = is_opaque || (symbol != nullptr && symbol->intrinsic) ? symbol->name : callee.syntax.text;
  const bool foreign =
      is_opaque ? !symbol->scope->built_in
                : symbol != nullptr && (symbol->external || symbol->dummy || symbol->is(Symbol::Kind::Procedure) ||
                                        symbol->statement_function != nullptr);
  const auto rows = find_intrinsics(name, !on_host() || scope_->in_device_code());
  if (!foreign && !callee.launch && !rows.empty()) {
    const Expr& result = intrinsic_call(name, arguments, where);
    if (!unknown(result) && callee.function == (rows.front()->result == "-")) {
      return fail(msg::kBadCall, where, name, callee.function ? "it is a subroutine" : "it is a function");
    }
    if (!on_host()) return result;
    Expr& named = program_.copy(result);
    named.name_span = callee.syntax.span;
    return named;
  }
  // An external procedure in the same file is as good as an interface.
  const Symbol* global =
      is_opaque || (symbol != nullptr && symbol->dummy) ? nullptr : scope_->unit->file_scope->find(name);
  if (global != nullptr && global->procedure != nullptr && global->procedure->function == callee.function &&
      (global->procedure->has_device_side() || has_device_dummy(program_, *global->procedure))) {
    Expr& call = make_call(*this, {global->procedure, arguments}, where, callee.launch);
    call.name_span = callee.syntax.span;
    return call;
  }
  if (Procedure* kernel = callee.launch && symbol == nullptr ? unlisted_kernel(program_, *scope_, name) : nullptr)
    return make_call(*this, {kernel, arguments}, where, true);
  const auto defines_it = [&](const Scope* module) { return module->is_module() && module->find(name) != nullptr; };
  const std::vector<Scope*>& units = scope_->unit->file_scope->children;
  if (callee.launch && on_host() && global == nullptr && (symbol == nullptr || (symbol->external && !symbol->dummy)) &&
      std::none_of(units.begin(), units.end(), defines_it)) {
    return make_call(*this, {&implied_kernel(program_, *scope_, name, arguments, where), arguments}, where, true);
  }
  if (!on_host() && !callee.launch && !is_opaque && (symbol == nullptr || !symbol->dummy)) {
    const syntax::TypeSpec* rule = implicit_rule(*scope_, name);
    std::optional<Type> result;
    if (callee.function)
      result = symbol != nullptr ? symbol->type : rule != nullptr ? resolve(program_, *scope_, *rule) : Type{};
    if (Procedure* routine = implied_routine(program_, *scope_, name, arguments, result, where))
      return make_call(*this, {routine, arguments}, where, false);
  }
  const syntax::Use* use = symbol == nullptr ? unknown_module(program_, *scope_, name) : nullptr;
  if (callee.launch || !on_host()) {
    Analyser strict(program_, *scope_, Mode::Device);
    if (is_opaque || use != nullptr) {
      strict.unknown_name(name, is_opaque ? symbol->specifics.front() : use->module.text, where);
    } else {
      strict.fail(callee.launch ? msg::kUnknownKernel : msg::kUnknownDeviceProcedure, where, name);
    }
  }
  Expr& call = opaque_call(callee, arguments);
  call.text = name;
  if (symbol != nullptr && symbol->is(Symbol::Kind::Variable) && symbol->type_syntax != nullptr && on_host()) {
    call.type = symbol->type;
    call.rank_known = true;
  }
  return call;
}

const Expr& Analyser::generic_call(const Callee& callee, const std::vector<Symbol*>& generics,
                                   const Arguments& arguments) {
  const std::string& name = callee.syntax.text;
  const Location where = callee.syntax.where;
  std::vector<Candidate> candidates;
  bool complete = true;
  add_specifics(program_, generics, arguments, candidates, complete);
  Choice choice = choose(*this, candidates, callee.function);
  // A module may add device versions to an intrinsic or a structure constructor.
  const bool has_fallback =
      !find_intrinsics(name).empty() ||
      std::any_of(generics.begin(), generics.end(), [](const Symbol* s) { return s->derived != nullptr; });
  if (choice.misplaced && has_fallback) choice = {};
  // Where no rank fits, NVIDIA's compiler passes arguments as it would to a procedure that is not generic.
  if (choice.best == nullptr && complete && !has_fallback) {
    for (Candidate& candidate : candidates) candidate.by_sequence = true;
    choice = choose(*this, candidates, callee.function);
    if (choice.ambiguous) choice = {};
  }
  const bool special = std::any_of(candidates.begin(), candidates.end(), [&](const Candidate& candidate) {
    return candidate.procedure->has_device_side() || has_device_dummy(program_, *candidate.procedure);
  });
  if (choice.ambiguous && (!on_host() || choice.best->procedure->has_device_side() ||
                           has_device_dummy(program_, *choice.best->procedure))) {
    program_.diagnostics.report(msg::kAmbiguousGeneric, where, name);
  } else if (choice.best != nullptr && !choice.ambiguous && (special || complete || !passes_device_data(arguments))) {
    Expr& call = make_call(*this, *choice.best, where, callee.launch);
    call.name_span = callee.syntax.span;
    return call;
  }
  for (const Symbol* symbol : generics) {
    if (symbol->derived != nullptr && choice.best == nullptr) return structure(*symbol->derived, arguments, where);
  }
  if (choice.best == nullptr && !find_intrinsics(name).empty()) return intrinsic_call(name, arguments, where);
  const bool all_known =
      std::none_of(arguments.begin(), arguments.end(), [](const Argument& a) { return unknown(*a.value); });
  if (choice.best == nullptr && all_known && (!on_host() || callee.launch || (special && complete))) {
    program_.diagnostics.report(msg::kNoSpecific, where, name);
  }
  return opaque_call(callee, arguments);
}

const Expr& Analyser::bound_call(const Callee& callee, const Expr& object, Symbol& binding,
                                 const Arguments& arguments) {
  const Location where = callee.syntax.where;
  const bool generic = binding.is(Symbol::Kind::Generic);
  if (binding.is(Symbol::Kind::Procedure))
    return on_host() ? opaque_call(callee, arguments)
                     : fail(msg::kUnsupported, where, "a procedure pointer in device code");
  std::vector<Candidate> candidates;
  for (Symbol* specific :
       generic ? generic_bindings(program_, *object.type.derived, binding.name) : std::vector<Symbol*>{&binding}) {
    Procedure* procedure = bound_procedure(program_, *specific);
    if (procedure == nullptr) continue;
    Candidate& candidate = candidates.emplace_back(Candidate{procedure, arguments, specific});
    if (!specific->nopass) candidate.arguments.insert(candidate.arguments.begin(), {specific->passed_dummy, &object});
  }
  const Choice choice =
      generic ? choose(*this, candidates, callee.function) : Choice{candidates.empty() ? nullptr : candidates.data()};
  if (choice.best == nullptr || choice.ambiguous || choice.best->procedure->function != callee.function) {
    fail(msg::kNoSpecific, where, binding.name);
    return opaque_call(callee, arguments);
  }
  Expr& call = make_call(*this, *choice.best, where, callee.launch);
  call.name_span = {callee.syntax.span.end - static_cast<std::uint32_t>(binding.name.size()), callee.syntax.span.end};
  return call;
}

const Expr* Analyser::defined_operation(const std::string& generic, const Arguments& operands, Location where) {
  std::vector<Candidate> candidates;
  bool complete = true;
  add_specifics(program_, lookup_all(program_, *scope_, generic), operands, candidates, complete);
  for (const Argument& operand : operands) {
    if (unknown(*operand.value)) return nullptr;
    if (operand.value->type.derived == nullptr) continue;
    for (Symbol* binding : generic_bindings(program_, *operand.value->type.derived, generic)) {
      if (Procedure* procedure = bound_procedure(program_, *binding))
        candidates.push_back({procedure, operands, binding});
    }
  }
  const Choice choice = choose(*this, candidates, generic != "assignment(=)");
  if (choice.best == nullptr || (choice.ambiguous && on_host())) return nullptr;
  // On the host, a device procedure does not hide the intrinsic assignment.
  if (on_host() && !choice.best->procedure->has_host_side() && !choice.best->procedure->function) return nullptr;
  return &make_call(*this, *choice.best, where, false);
}

const Expr* Analyser::defined_assignment(const Expr& target, const Expr& value) {
  const bool alike = target.type.numeric() ? value.type.numeric() : target.type.category == value.type.category;
  if (target.type.intrinsic() && alike && (value.rank() == 0 || value.rank() == target.rank())) return nullptr;
  return defined_operation("assignment(=)", {{"", &target}, {"", &value}}, target.where);
}

const Expr& Analyser::structure(DerivedType& type, const Arguments& arguments, Location where) {
  resolve(program_, type);
  const std::vector<Symbol*> components = all_components(type);
  std::vector<std::string> names;
  names.reserve(components.size());
  for (const Symbol* component : components) names.push_back(component->name);
  std::string problem;
  const auto values = order_arguments(names, arguments, problem);
  if (!values || type.unknown_parent) {
    Expr& call = fail(msg::kBadCall, where, type.name, values ? "its parent type is not known" : problem);
    for (const Argument& argument : arguments) call.items.push_back(argument.value);
    call.type = on_host() ? derived_type(&type) : Type{};
    return call;
  }
  std::size_t next = 0;
  const std::function<const Expr&(DerivedType&)> build = [&](DerivedType& level) -> const Expr& {
    Expr& result = program_.new_expr(Kind::Structure, derived_type(&level), where);
    if (level.parent != nullptr) result.items.push_back(&build(*level.parent));
    for (; result.items.size() < level.components.size(); ++next) {
      const Symbol& component = *components[next];
      const Expr* value = (*values)[next] != nullptr ? (*values)[next] : component.initial;
      if (value == nullptr && !component.indirect())
        fail(msg::kBadCall, where, type.name, "'" + component.name + "' is missing");
      if (value != nullptr && value->rank() > 0 && value->rank() != component.rank())
        fail(msg::kShapesDiffer, value->where);
      const bool none = value == nullptr || (value->is(Kind::Intrinsic) && value->text == "null");
      result.items.push_back(none ? &program_.absent() : &assigned(*value, component.type));
    }
    return result;
  };
  return build(type);
}

const Expr& Analyser::statement_function(Symbol& symbol, const Arguments& arguments, Location where) {
  const std::vector<syntax::Expr>& dummies = symbol.statement_function->target.items;
  if (statement_function_depth_ > kMaxStatementFunctionDepth)
    return fail(msg::kUnsupported, where, "a statement function that calls itself, or is nested this deep,");
  if (arguments.size() + 1 != dummies.size()) {
    return fail(msg::kBadCall, where, symbol.name, "the arguments do not match its definition");
  }
  resolve(program_, symbol);
  Scope& inner = program_.new_scope(Scope::Kind::Construct, symbol.scope);
  Scope* outer = std::exchange(scope_, symbol.scope);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    Expr& value = program_.new_expr(Kind::Parentheses, analyse(dummies[i + 1]).type, where);
    value.items = {&assigned(*arguments[i].value, value.type)};
    if (value.item(0).rank() > 0) fail(msg::kExpected, value.item(0).where, "a scalar");
    program_.declare(inner, dummies[i + 1].text, where).alias = &value;
  }
  scope_ = &inner;
  ++statement_function_depth_;
  Expr& result = program_.new_expr(Kind::Parentheses, symbol.type, where);
  result.items = {&assigned(analyse(symbol.statement_function->value), symbol.type)};
  --statement_function_depth_;
  scope_ = outer;
  return result;
}

}  // namespace cuf2cu::sema
