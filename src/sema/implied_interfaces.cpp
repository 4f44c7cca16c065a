#include "sema/implied_interfaces.h"

#include "sema/link_names.h"
#include "sema/messages.h"

namespace cuf2cu::sema {
namespace {

Symbol& add_variable(Program& program, Procedure& procedure, const std::string& name, const Type& type) {
  Symbol& variable = program.declare(*procedure.scope, name, procedure.where);
  variable.type = type;
  variable.progress = Progress::Done;
  return variable;
}

Procedure& implied_procedure(Program& program, Scope& scope, const std::string& name, const Arguments& arguments,
                             Location where) {
  Procedure& procedure = program.new_procedure();
  procedure.name = name;
  procedure.where = where;
  procedure.interface_only = procedure.implied = true;
  procedure.scope = &program.new_scope(Scope::Kind::Procedure, scope.unit->file_scope);
  procedure.scope->procedure = &procedure;
  for (const Argument& argument : arguments) {
    const Expr& actual = *argument.value;
    Symbol& dummy = add_variable(program, procedure, fmt::format("a{}", procedure.dummies.size() + 1), actual.type);
    dummy.shape.assign(actual.shape.size(), kUnknown);
    dummy.bounds.resize(actual.shape.size());
    dummy.form = actual.rank() > 0 ? ArrayForm::AssumedSize : ArrayForm::Scalar;
    dummy.space = Space::Device;
    dummy.dummy = true;
    procedure.dummies.push_back(&dummy);
  }
  return procedure;
}

}  // namespace

Procedure& implied_kernel(Program& program, Scope& scope, const std::string& name, const Arguments& arguments,
                          Location where) {
  Procedure& kernel = implied_procedure(program, scope, name, arguments, where);
  kernel.side = Side::Kernel;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Expr& actual = *arguments[i].value;
    if (!actual.type.known() || !actual.rank_known) program.diagnostics.report(msg::kUnknownKernel, actual.where, name);
    kernel.dummies[i]->value = actual.rank() == 0 && !on_device(space_of(actual));
  }
  return kernel;
}

Procedure* implied_routine(Program& program, Scope& scope, const std::string& name, const Arguments& arguments,
                           const std::optional<Type>& result, Location where) {
  const Scope* naming = &scope;
  while (naming != nullptr && naming->named_routines.count(name) == 0) naming = naming->parent;
  // A string travels with its length, in a way that only an interface tells.
  const auto is_plain = [](const Type& type) { return type.known() && !type.is(Category::Character); };
  const auto fits = [&](const Argument& argument) {
    return argument.keyword.empty() && is_plain(argument.value->type);
  };
  if (naming == nullptr || (result && !is_plain(*result)) || !std::all_of(arguments.begin(), arguments.end(), fits))
    return nullptr;
  Procedure& routine = implied_procedure(program, scope, name, arguments, where);
  routine.side = Side::HostAndDevice;
  routine.function = result.has_value();
  if (result) routine.result = &add_variable(program, routine, name, *result);
  for (Symbol* dummy : routine.dummies) {
    dummy->type = integer_type(1);
    dummy->ignored = "t";
    dummy->optional = true;  // Which makes a scalar a pointer, as an array is.
  }
  return &routine;
}

std::string argument_signature(const Procedure& kernel) {
  std::string text;
  for (const Symbol* dummy : kernel.dummies) {
    const bool any_rank = !kernel.implied && (dummy->form == ArrayForm::Explicit ||
                                              dummy->form == ArrayForm::AssumedSize || dummy->rank() == 0);
    text += spelling(dummy->type) +
            (dummy->value        ? " by value"
             : dummy->indirect() ? " as an allocatable or a pointer"
             : any_rank          ? " on the device*"
                                 : fmt::format(" on the device with rank {}", dummy->rank())) +
            ";";
  }
  return text + ".";
}

std::string checking_launcher_name(const Procedure& kernel) { return generated_name("external", {kernel.name}); }

}  // namespace cuf2cu::sema
