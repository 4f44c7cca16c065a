#include "host/generics.h"

#include <algorithm>

#include "sema/link_names.h"
#include "sema/names.h"
#include "sema/overloads.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using sema::Procedure;
using sema::Symbol;
using syntax::StatementKind;

Procedure* procedure_named(sema::Program& program, sema::Scope& scope, const std::string& name) {
  Symbol* symbol = sema::lookup_specific(program, scope, name);
  if (symbol != nullptr) sema::resolve(program, *symbol);
  return symbol != nullptr ? symbol->procedure : nullptr;
}

/// The procedure behind one of a generic's specific names, which in a type is a binding.
Procedure* specific_named(sema::Program& program, const Symbol& generic, const std::string& name) {
  if (!generic.scope->is(sema::Scope::Kind::Type)) return procedure_named(program, *generic.scope, name);
  Symbol* binding = sema::find_member(program, *generic.scope->derived, name);
  return binding != nullptr ? sema::bound_procedure(program, *binding) : nullptr;
}

bool stays(sema::Program& program, Symbol& generic, const std::string& name) {
  Procedure* specific = specific_named(program, generic, name);
  return specific == nullptr || (specific->has_host_side() && !is_split(program, generic, *specific));
}

/// Rewrites a statement that ends in a list, keeping the items for which `keep` holds.
template <class Item, class Keep>
void keep_only(Shim& shim, int index, const std::vector<Item>& items, const Keep& keep) {
  const syntax::Statement& statement = shim.unit.statements[index];
  std::vector<std::string> kept;
  for (const Item& item : items) {
    if (keep(item)) kept.emplace_back(statement.spelling(item.span));
  }
  if (kept.size() == items.size()) return;
  shim.replace(index, kept.empty() ? Lines{}
                                   : Lines{std::string(statement.spelling({0, items.front().span.begin})) +
                                           comma_separated(kept)});
}

class InterfaceRewriter {
 public:
  InterfaceRewriter(Shim& shim, int opening)
      : shim_(shim), unit_(shim.unit), scope_(*unit_.scopes[opening]), opening_(opening) {
    const std::string& name = unit_.nodes[opening]->as<syntax::Interface>().generic.text;
    if (!name.empty()) generic_ = scope_.find(name);
  }

  void run() {
    int i = opening_ + 1;
    for (; unit_.statements[i].kind != StatementKind::EndInterface || unit_.scopes[i] != &scope_; ++i) {
      if (unit_.scopes[i] != &scope_) {
        body(*unit_.scopes[i]);
        i = unit_.scopes[i]->last;
      } else if (generic_ != nullptr && unit_.statements[i].kind == StatementKind::ModuleProcedure) {
        keep_only(shim_, i, unit_.nodes[i]->as<syntax::Names>().names,
                  [&](const syntax::Name& name) { return keep(name.text); });
      } else if (generic_ != nullptr && unit_.statements[i].kind == StatementKind::Declaration) {
        keep_only(shim_, i, unit_.nodes[i]->as<syntax::Declaration>().entities,
                  [&](const syntax::Entity& e) { return keep(e.name.text); });
      }
    }
    // NVIDIA's compiler does not check the name after END INTERFACE.
    const std::string& closing = unit_.statements[i].folded;
    const std::size_t name =
        closing.find_first_not_of(' ', closing.find("interface") + std::string("interface").size());
    if (name != std::string::npos && (generic_ == nullptr || closing.substr(name) != generic_->name))
      shim_.replace(i, {"end interface"});
    shim_.insert_after(i, aliases_);
  }

 private:
  bool keep(const std::string& name) {
    if (stays(shim_.program, *generic_, name)) return true;
    const Procedure& specific = *specific_named(shim_.program, *generic_, name);
    if (!specific.has_host_side()) return false;
    const std::string alias = split_name(*generic_, specific);
    if (!shim_.defined_names.insert(fmt::format("{} {}", scope_.header, alias)).second) return false;
    append(aliases_, enclose("interface " + alias, {"procedure " + name}, "end interface"));
    if (scope_.is(sema::Scope::Kind::Module)) aliases_.push_back("public :: " + alias);
    return false;
  }

  void body(const sema::Scope& inner) {
    const Procedure& procedure = *inner.procedure;
    if (!procedure.has_host_side()) {
      shim_.remove(inner.header, inner.last);
      if (scope_.is_module() && scope_.find(procedure.name) != generic_)
        append(aliases_, enclose("interface", stub_of(procedure), "end interface"));
    } else if (generic_ != nullptr && !keep(procedure.name)) {
      shim_.insert_before(inner.header, {"end interface", "interface"});
      shim_.insert_after(inner.last, {"end interface", unit_.statements[opening_].text});
    }
  }

  Shim& shim_;
  sema::Unit& unit_;
  sema::Scope& scope_;
  int opening_;
  Symbol* generic_ = nullptr;
  Lines aliases_;
};

}  // namespace

bool is_split(sema::Program& program, Symbol& generic, Procedure& specific) {
  if (!specific.has_host_side() || specific.has_device_side()) return false;
  // To gfortran, a dummy that ignores anything ignores everything.
  if (generic.specifics.size() > 1 && sema::escapes_gfortran(specific)) return true;
  if (!sema::has_device_dummy(program, specific)) return false;
  // Another module may extend a plain generic name. Operators and bindings are left alone unless they must be changed.
  if (generic.name.find('(') == std::string::npos && !generic.scope->is(sema::Scope::Kind::Type)) return true;
  return std::any_of(generic.specifics.begin(), generic.specifics.end(), [&](const std::string& name) {
    Procedure* other = specific_named(program, generic, name);
    return other != nullptr && other != &specific && other->has_host_side() &&
           !sema::distinct_to_gfortran(program, specific, *other);
  });
}

std::string split_name(const Symbol& generic, const Procedure& specific) {
  const std::string& owner = generic.scope->name;
  return sema::generated_name("specific", {owner.empty() ? "main" : owner, specific.name});
}

bool vanishes(sema::Program& program, Symbol& generic) {
  return generic.is(Symbol::Kind::Generic) && !generic.specifics.empty() &&
         std::none_of(generic.specifics.begin(), generic.specifics.end(),
                      [&](const std::string& name) { return stays(program, generic, name); });
}

Lines stub_of(const Procedure& procedure) {
  return {fmt::format("{}subroutine {}  ! Runs on the device.", procedure.separate ? "module " : "", procedure.name),
          "end subroutine"};
}

void rewrite_interface(Shim& shim, int index) { InterfaceRewriter(shim, index).run(); }

void rewrite_bindings(Shim& shim, int index) {
  sema::Scope& scope = *shim.unit.scopes[index];
  if (const auto* generic = std::get_if<syntax::Generic>(&*shim.unit.nodes[index])) {
    Symbol& symbol = *scope.find(generic->generic.text);
    return keep_only(shim, index, generic->specifics,
                     [&](const syntax::Name& name) { return stays(shim.program, symbol, name.text); });
  }
  const auto& declaration = shim.unit.nodes[index]->as<syntax::Declaration>();
  keep_only(shim, index, declaration.entities, [&](const syntax::Entity& entity) {
    Symbol* binding = scope.find(entity.name.text);
    const Procedure* procedure = binding != nullptr ? sema::bound_procedure(shim.program, *binding) : nullptr;
    return procedure == nullptr || procedure->has_host_side();
  });
}

}  // namespace cuf2cu::host
