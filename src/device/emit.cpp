#include "device/emit.h"

#include "device/function.h"
#include "device/identifiers.h"
#include "device/kernels.h"
#include "sema/effects.h"
#include "sema/implied_interfaces.h"
#include "sema/link_names.h"
#include "sema/resolve.h"

namespace cuf2cu::device {
namespace {

void emit_function(File& file, sema::Procedure& procedure) {
  sema::resolve(file.program, procedure);
  sema::analyse_body(file.program, procedure);
  if (file.program.diagnostics.any()) return;
  FunctionEmitter function(file, procedure);
  const bool external = has_external_name(procedure);
  const std::string heading =
      fmt::format("{} __device__ {} {}({})", external ? "extern \"C\"" : "static", function.result_type(),
                  external ? file.function_name(procedure) : local_name(procedure), joined(function.parameters()));
  const sema::Scope& home = external ? *procedure.scope->unit->file_scope : *procedure.scope;
  Writer prototype;
  prototype.line("{};", heading);
  file.add_prototype(home, prototype);
  file.needs_device_link |= external;
  if (procedure.interface_only) return;
  Writer out;
  out.comments(leading_comments(procedure));
  out.at(procedure.where);
  {
    const auto body = out.block("{}", heading);
    out.append(function.body());
  }
  file.add_definition(home, out);
}

void emit_checking_launcher(File& file, const sema::Procedure& kernel) {
  std::string parameters;
  std::string arguments;
  for (std::size_t i = 1; i <= kernel.dummies.size(); ++i) {
    parameters += fmt::format(", const void* A{}", i);
    arguments += fmt::format(", A{}", i);
  }
  file.include("implicit.h");
  Writer out;
  {
    const auto body = out.block("extern \"C\" void {}_(const char* Given, const cuf::Launch* Launch{})",
                                sema::checking_launcher_name(kernel), parameters);
    out.line("cuf::check_arguments(Given, {}, Launch->site);", quoted(sema::argument_signature(kernel)));
    out.line("cuf::call_launcher({}_, Launch{});", sema::launcher_name(kernel), arguments);
  }
  file.add_launcher(out);
}

void find_roots(File& file, sema::Scope& scope, std::deque<KernelEmitter>& kernels) {
  if (sema::Procedure* procedure = scope.procedure; procedure != nullptr && procedure->has_device_side()) {
    const bool written_in_c =
        procedure->interface_only && procedure->binding_label && &sema::definition_of(*procedure) == procedure;
    if (procedure->side != sema::Side::Kernel) {
      if (!procedure->interface_only && has_external_name(*procedure)) file.function_name(*procedure);
    } else if (!procedure->interface_only || (written_in_c && file.foreign_kernels.insert(procedure->name).second)) {
      sema::resolve(file.program, *procedure);
      kernels.emplace_back(file, *procedure);
    }
  }
  for (sema::Scope* child : scope.children) find_roots(file, *child, kernels);
}

}  // namespace

void emit_cuda(File& file, sema::Scope& unit, const std::deque<sema::ParallelLoop>& loops) {
  std::deque<KernelEmitter> kernels;
  find_roots(file, unit, kernels);
  for (const sema::ParallelLoop& loop : loops) kernels.emplace_back(file, *loop.kernel, &loop);
  for (const sema::Symbol* symbol : unit.ordered) {
    if (sema::is_seen_by_routines(*symbol) && !sema::on_device(symbol->space)) file.add_declared(*symbol);
  }
  for (KernelEmitter& kernel : kernels) kernel.emit_device_side();
  while (sema::Procedure* function = file.next_function()) emit_function(file, *function);
  for (KernelEmitter& kernel : kernels) kernel.emit_launcher();
  if (unit.procedure != nullptr && unit.procedure->side == sema::Side::Kernel)
    emit_checking_launcher(file, *unit.procedure);
}

}  // namespace cuf2cu::device
