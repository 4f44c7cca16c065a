#include "host/uses.h"

#include <algorithm>

#include "host/generics.h"
#include "host/spellings.h"
#include "sema/intrinsics.h"
#include "sema/link_names.h"
#include "sema/modules.h"
#include "sema/names.h"

namespace cuf2cu::host {
namespace {

using sema::Symbol;

bool exists_in_shim(sema::Program& program, sema::Scope& module, const std::string& name) {
  if (module.built_in) {
    return module.name != "cudafor" || name.rfind("c_", 0) == 0 ||
           (name != "warpsize" && sema::find_intrinsics(name).empty());
  }
  const std::vector<Symbol*> symbols = sema::lookup_public(program, module, name);
  if (symbols.empty() ||
      !std::all_of(symbols.begin(), symbols.end(), [&](Symbol* symbol) { return vanishes(program, *symbol); })) {
    return true;
  }
  const Symbol* specific = sema::lookup_specific(program, module, name);
  return specific != nullptr && specific->procedure != nullptr && specific->procedure->has_host_side();
}

/// NVIDIA's compiler lets a list name what the module does not have, if nothing uses it.
bool is_idle_and_missing(sema::Program& program, sema::Scope& scope, sema::Scope& module,
                         const syntax::Use::Item& item) {
  const std::string& name = item.remote.text;
  if (module.built_in || name.find('(') != std::string::npos || !sema::lookup_public(program, module, name).empty() ||
      sema::unreadable_module(program, module) != nullptr) {
    return false;
  }
  const auto first = scope.unit->statements.begin();
  return std::none_of(first + scope.first, first + scope.last, [&](const syntax::Statement& statement) {
    return statement.kind != syntax::StatementKind::Use &&
           std::any_of(statement.tokens.begin(), statement.tokens.end(),
                       [&](const syntax::Token& token) { return statement.word(token) == item.local.text; });
  });
}

bool is_own_name(const sema::Scope& scope, const std::string& name) {
  return scope.procedure != nullptr && name == scope.name;
}

/// NVIDIA's compiler lets a procedure's own name, and the new name in a rename, hide what a module offers.
bool is_hidden(sema::Program& program, sema::Scope& scope, sema::Scope& module, const std::string& name) {
  const std::vector<Symbol*> offered = sema::lookup_public(program, module, name);
  if (offered.empty() || offered.front()->is(Symbol::Kind::Opaque)) return false;
  const std::vector<Symbol*> meant = sema::lookup_used(program, scope, name);
  return is_own_name(scope, name) || std::find(meant.begin(), meant.end(), offered.front()) == meant.end();
}

/// The names that a USE with no `only` must rename, to keep them out of the scope.
std::set<std::string> names_to_hide(sema::Program& program, sema::Scope& scope, const syntax::Use& use,
                                    sema::Scope& module) {
  std::set<std::string> names;
  const auto consider = [&](const std::string& name) {
    if (is_hidden(program, scope, module, name) && exists_in_shim(program, module, name)) names.insert(name);
  };
  if (scope.procedure != nullptr) consider(scope.name);
  for (const syntax::Use* other : scope.uses) {
    for (const auto& item : other->items) {
      if (item.local.text != item.remote.text) consider(item.local.text);
    }
  }
  for (const auto& item : use.items) names.erase(item.remote.text);
  return names;
}

}  // namespace

void rewrite_use(Shim& shim, int index) {
  const syntax::Statement& statement = shim.unit.statements[index];
  const auto& use = shim.unit.nodes[index]->as<syntax::Use>();
  sema::Scope& scope = *shim.unit.scopes[index];
  sema::Scope* module = sema::find_module(shim.program, use);
  if (module == nullptr) return;
  if (!module->exists_on_host) return shim.replace(index, {});
  std::vector<std::string> items;
  for (const auto& item : use.items) {
    if (!is_own_name(scope, item.local.text) && exists_in_shim(shim.program, *module, item.remote.text) &&
        !is_idle_and_missing(shim.program, scope, *module, item))
      items.emplace_back(statement.spelling({item.local.span.begin, item.remote.span.end}));
  }
  const auto hidden = use.only ? std::set<std::string>{} : names_to_hide(shim.program, scope, use, *module);
  if (items.size() == use.items.size() && hidden.empty() && module_name(*module) == module->name) return;
  for (const std::string& name : hidden)
    items.push_back(fmt::format("{} => {}", sema::generated_name("hidden", {module->name, name}), name));
  const std::string opening = std::string(statement.spelling({0, use.module.span.begin})) + module_name(*module);
  shim.replace(index, {opening + (use.only ? ", only: " : items.empty() ? "" : ", ") + comma_separated(items)});
}

}  // namespace cuf2cu::host
