#include "host/plain_definitions.h"

#include <algorithm>

#include "sema/link_names.h"
#include "sema/overloads.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using sema::ArrayForm;
using sema::Procedure;
using sema::Symbol;

bool is_host_subroutine(const Procedure& procedure) {
  return procedure.side == sema::Side::Host && !procedure.function && !procedure.binding_label && !procedure.separate;
}

bool needs_interface(const Symbol& dummy) {
  return dummy.value || dummy.optional || dummy.indirect() || dummy.type.polymorphic ||
         dummy.form == ArrayForm::AssumedRank;
}

std::string flag_of(const Procedure& procedure) { return sema::generated_name("plain", {procedure.name}); }

Lines declare_flag(const std::string& flag) { return {"logical(4) :: " + flag, fmt::format("common /{0}/ {0}", flag)}; }

/// Such a clause would have to list the flag.
bool has_default_none(const sema::Scope& routine) {
  const auto first = routine.unit->statements.begin();
  return std::any_of(first + routine.first, first + routine.last, [](const syntax::Statement& statement) {
    return statement.kind == syntax::StatementKind::OpenMp && statement.folded.find("none") != std::string::npos;
  });
}

}  // namespace

void flag_plain_definition(Shim& shim, Procedure& procedure) {
  const auto is_there = [](const Symbol& dummy) { return sema::on_device(dummy.space); };
  if (!procedure.scope->parent->is(sema::Scope::Kind::File) || !is_host_subroutine(procedure) ||
      !procedure.has_dummy(is_there)) {
    return;
  }
  sema::resolve(shim.program, procedure);
  if (!procedure.has_dummy([&](const Symbol& dummy) { return is_there(dummy) && dummy.rank() > 0; }) ||
      procedure.has_dummy(
          [](const Symbol& dummy) { return needs_interface(dummy) || dummy.form == ArrayForm::AssumedShape; })) {
    return;
  }
  Lines body = declare_flag(flag_of(procedure));
  body.push_back(fmt::format("data {} /.true./", flag_of(procedure)));
  shim.insert_after(procedure.scope->last,
                    enclose("block data " + sema::generated_name("flags", {procedure.name}), body, "end block data"));
}

std::optional<std::string> plain_definition_flag(Shim& shim, sema::Scope& caller, const sema::Expr& call,
                                                 const syntax::Call& syntax) {
  const Procedure& callee = *call.procedure;
  const Symbol* named = call.symbol;
  const bool is_external = callee.interface_only && syntax.callee.kind == syntax::Expr::Kind::Name &&
                           (named == nullptr || named->is(Symbol::Kind::Generic) ||
                            (named->name == callee.name && !named->dummy && !named->pointer));
  const auto is_described = [](const Symbol& dummy) {
    return sema::on_device(dummy.space) && dummy.form == ArrayForm::AssumedShape;
  };
  if (!is_external || !is_host_subroutine(callee) || callee.pure || !callee.has_dummy(is_described) ||
      callee.has_dummy(needs_interface) || shim.unit.file_scope->find(callee.name) != nullptr ||
      has_default_none(caller.routine())) {
    return std::nullopt;
  }
  for (std::size_t i = 0; i < call.items.size(); ++i) {
    if (syntax.arguments[i].kind == syntax::Expr::Kind::Keyword ||
        sema::passes_device_copy(callee, *callee.dummies[i], call.item(i)))
      return std::nullopt;
  }
  std::string flag = flag_of(callee);
  if (shim.defined_names.insert(fmt::format("{} {}", caller.routine().first, flag)).second)
    append(shim.imports(caller).declarations, declare_flag(flag));
  return flag;
}

}  // namespace cuf2cu::host
