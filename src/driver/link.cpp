#include "driver/link.h"

#include "driver/compile.h"
#include "driver/libraries.h"
#include "driver/link_inputs.h"

namespace cuf2cu::driver {
namespace {

/// NCCL and cuTENSOR are packaged apart from the toolkit, and so is the cuBLAS of CUDA 10.
Words installed_libraries(Workshop& workshop, const Words& names) {
  if (names.empty()) return {};
  const std::string listing = capture({workshop.fortran().path, "-print-search-dirs"}).output;
  Words folders = split(split(listing.substr(listing.rfind('=') + 1), '\n').at(0), ':');
  append(folders, {workshop.target().toolkit->library_folder, "/usr/local/lib"});
  Words arguments;
  for (const std::string& name : names) {
    const auto holds_it = [&](const fs::path& folder) { return is_file(folder / ("lib" + name + ".so")); };
    if (std::any_of(folders.begin(), folders.end(), holds_it)) arguments.push_back("-l" + name);
  }
  return arguments;
}

/// A process must hold one CUDA runtime, so whatever shares it with a library takes the shared one.
Words runtime_libraries(Workshop& workshop, const fs::path& folder, bool shares_cudart, const Words& libraries) {
  const Target& target = workshop.target();
  Words arguments = {folder / "libcuf2cu.a"};
  if (target.toolkit) {
    const fs::path& installed = target.toolkit->library_folder;
    append(arguments, {"-L" + installed.string(), shares_cudart ? "-lcudart" : "-lcudart_static"});
    if (is_file(installed / "libcudadevrt.a")) arguments.emplace_back("-lcudadevrt");
    append(arguments, installed_libraries(workshop, libraries));
  }
  append(arguments, {"-lstdc++", "-lpthread", "-ldl", "-lrt"});
  return arguments;
}

/// gfortran's own `free` must return device memory to the runtime.
Words runtime_linker_options(const Target& target) {
  // Wrappers that nobody calls must go, since the toolkit may lack their routines.
  Words options = {"--as-needed", "--gc-sections"};
  for (const std::string function : {"malloc", "calloc", "realloc", "free"}) {
    // Libraries after the runtime need the wrappers too, even when nothing before it does.
    append(options, {"--wrap=" + function, "--undefined=__wrap_" + function});
  }
  if (target.toolkit) options.push_back("-rpath=" + target.toolkit->library_folder.string());
  return options;
}

/// A program that may call any library is offered all, and the linker keeps those that are called.
Words libraries_for(const LinkPlan& plan, const Options& options) {
  const bool may_call = !has_only_fortran_inputs(options) || options.offers_libraries || !plan.library_modules.empty();
  return may_call ? kToolkitLibraries : Words{};
}

}  // namespace

fs::path merge_objects(Workshop& workshop, const std::vector<fs::path>& objects) {
  if (objects.size() == 1) return objects.front();
  fs::path merged = workshop.scratch_file("merged.o");
  // GNU ld would leave an empty section of this name, and the final link would then give large COMMON blocks no memory.
  const fs::path script = workshop.scratch_file("merge.ld");
  write_file(script, "SECTIONS { .lbss 0 : { *(LARGE_COMMON) } } INSERT AFTER .bss;\n");
  Words command = {workshop.target().cxx.path, "-r", "-nostdlib", "-no-pie", "-Wl,--build-id=none", "-T", script};
  append(command, {"-o", merged});
  command.insert(command.end(), objects.begin(), objects.end());
  workshop.jobs().run(command, Status::BadTool);
  return merged;
}

fs::path link_device_code(Workshop& workshop, const std::vector<fs::path>& inputs) {
  fs::path object = workshop.scratch_file("device_link.o");
  Words relocatable;
  for (const fs::path& input : inputs) {
    if (!needs_of({input}).has_relocatable_code) continue;
    // nvcc goes by the suffix, and passes names through a shell.
    relocatable.push_back(workshop.scratch_file(input.extension() == ".a" ? "library.a" : "object.o"));
    fs::create_symlink(fs::absolute(input), relocatable.back());
  }
  if (relocatable.empty()) {
    workshop.jobs().run({workshop.fortran().path, "-x", "f95", "-ffree-form", "-c", "/dev/null", "-o", object},
                        Status::BadTool);
    return object;
  }
  const auto& toolkit = workshop.target().toolkit;
  if (!toolkit) fail(Status::BadInput, "objects that were compiled for a GPU cannot be linked for the cpu target");
  Words command = {toolkit->nvcc, "-dlink", "-Xcompiler", "-fPIC", "-o", object};
  append(command, workshop.nvcc_target_flags());
  append(command, relocatable);
  workshop.jobs().run(command, Status::BadInput);
  return object;
}

fs::path link_program(Workshop& workshop, const LinkPlan& plan) {
  const Options& options = workshop.options();
  const std::vector<fs::path> files = linked_files(plan.inputs);
  const LinkNeeds all = needs_of(files);
  fs::path program = workshop.scratch_file("program");
  Words command = {workshop.fortran().path, "-o", program};
  append(command, common_host_flags(options));
  append(command, options.fortran_flags);
  if (options.shared) command.emplace_back("-shared");
  // NVIDIA's compiler always links its OpenMP runtime.
  if (options.translation.prescan.openmp || all.calls_openmp) command.emplace_back("-fopenmp");
  for (const Input& input : plan.inputs) command.push_back(input.text);

  // Plain Fortran must link on a machine that has no toolkit, even when one of its names holds `cuda`.
  const bool has_toolchain = contains(options.architectures, "cpu") || !nvcc_candidates().empty();
  if (plan.uses_runtime || ((all.mentions_cuda || options.offers_libraries) && has_toolchain)) {
    // First, so that it can draw from archives the members that only device code calls.
    if (all.has_relocatable_code) command.insert(command.begin() + 1, link_device_code(workshop, files));
    const Target& target = workshop.target();
    for (const std::string& option : runtime_linker_options(target)) append(command, {"-Xlinker", option});
    append(command, runtime_libraries(workshop, workshop.runtime(), options.shared || all.is_shared_with_runtime,
                                      libraries_for(plan, options)));
  } else {
    append(command, {"-Wl,--as-needed", "-lstdc++"});
  }
  workshop.jobs().run(command, Status::BadInput);
  return program;
}

Words runtime_linker_arguments(Workshop& workshop, const fs::path& folder) {
  Words arguments = {"--push-state"};
  append(arguments, runtime_linker_options(workshop.target()));
  append(arguments, runtime_libraries(workshop, folder, true, kToolkitLibraries));
  arguments.emplace_back("--pop-state");
  return arguments;
}

}  // namespace cuf2cu::driver
