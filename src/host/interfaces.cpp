#include "host/interfaces.h"

#include <algorithm>

#include "host/mentions.h"
#include "parse/characters.h"
#include "sema/names.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using syntax::StatementKind;

void add_missing_import(Shim& shim, sema::Scope& body) {
  const sema::Unit& unit = shim.unit;
  std::set<std::string> imported;
  for (int i = body.first; i < body.last; ++i) {
    if (unit.scopes[i] != &body || !unit.nodes[i]) continue;
    if (unit.statements[i].kind != StatementKind::Import) continue;
    const std::vector<syntax::Name>& names = unit.nodes[i]->as<syntax::Names>().names;
    if (names.empty()) return;
    for (const syntax::Name& name : names) imported.insert(name.text);
  }
  bool missing = false;
  for (int i = body.header; i < body.last; ++i) {
    if (unit.scopes[i] != &body || unit.statements[i].kind == StatementKind::Use) continue;
    for_each_named_symbol(shim.program, body, unit.statements[i], [&](const std::string& name, sema::Symbol& symbol) {
      const bool kind_or_type = symbol.parameter || symbol.derived != nullptr || symbol.is(sema::Symbol::Kind::Opaque);
      missing |= kind_or_type && symbol.scope != &body && imported.count(name) == 0 &&
                 sema::lookup_used(shim.program, body, name).empty();
    });
  }
  if (missing) shim.insert_before(after_uses(body), {"import"});
}

void make_interoperable(Shim& shim, sema::DerivedType* type) {
  if (type == nullptr || type->scope->unit != &shim.unit) return;
  const sema::Scope& scope = *type->scope;
  const syntax::Statement& heading = shim.unit.statements[scope.header];
  const auto& definition = shim.unit.nodes[scope.header]->as<syntax::TypeDefinition>();
  std::string text = "type, bind(c)";
  for (const syntax::Attribute& attribute : definition.attributes) {
    if (attribute.name != "public" && attribute.name != "private") return;
    text += ", " + attribute.name;
  }
  if (shim.replaced(scope.header)) return;
  shim.replace(scope.header, {fmt::format("{} :: {}", text, heading.spelling(definition.name.span))});
  for (int i = scope.first; i < scope.last; ++i) {
    if (shim.unit.statements[i].folded == "sequence") shim.replace(i, {});
  }
  sema::resolve(shim.program, *type);
  for (const sema::Symbol* component : type->components) make_interoperable(shim, component->type.derived);
}

}  // namespace

bool has_open_shape(const sema::Symbol& symbol) {
  const syntax::Expr* last = symbol.bounds_syntax != nullptr ? &symbol.bounds_syntax->back() : nullptr;
  return last != nullptr && (last->kind == syntax::Expr::Kind::AssumedRank ||
                             (last->kind == syntax::Expr::Kind::Range && last->items[1].absent()));
}

bool wants_needless_interface(const sema::Procedure& procedure) {
  const auto wants = [](const sema::Symbol& dummy) { return dummy.target || dummy.is_volatile || dummy.optional; };
  const auto needs = [](const sema::Symbol& dummy) {
    return dummy.value || dummy.indirect() || has_open_shape(dummy) ||
           (dummy.type_syntax != nullptr && dummy.type_syntax->base == "class");
  };
  // A CALL may ignore a result that comes back in a register.
  const sema::Symbol* result = procedure.result;
  const bool has_plain_result =
      result != nullptr && result->bounds_syntax == nullptr && !result->indirect() &&
      (result->type_syntax == nullptr || syntax::is_one_of(result->type_syntax->base, {"integer", "real", "logical"}));
  return procedure.scope->parent->is(sema::Scope::Kind::File) && !procedure.binding_label &&
         (procedure.function ? has_plain_result : procedure.has_dummy(wants)) && !procedure.has_dummy(needs);
}

void mend_interface(Shim& shim, sema::Procedure& procedure) {
  if (procedure.is_only_declared()) add_missing_import(shim, *procedure.scope);
}

void make_types_interoperable(Shim& shim, const sema::Scope& scope) {
  for (const sema::Scope* child : scope.children) make_types_interoperable(shim, *child);
  if (scope.procedure == nullptr || !scope.procedure->binding_label || !scope.procedure->has_host_side()) return;
  sema::Procedure& procedure = *scope.procedure;
  sema::resolve(shim.program, procedure);
  for (const sema::Symbol* dummy : procedure.dummies) {
    if (dummy->value || !dummy->ignores('t')) make_interoperable(shim, dummy->type.derived);
  }
  if (procedure.result != nullptr) make_interoperable(shim, procedure.result->type.derived);
}

}  // namespace cuf2cu::host
