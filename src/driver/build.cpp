#include "driver/build.h"

#include <map>
#include <utility>

#include "driver/compile.h"
#include "driver/depfile.h"
#include "driver/emit.h"
#include "driver/libraries.h"
#include "driver/link.h"
#include "driver/project.h"

namespace cuf2cu::driver {
namespace {

bool needs_toolchain(const FortranFile& file) {
  return file.translation.uses_runtime || file.translation.has_device_code;
}

/// The user did not choose this name, and may have given it to a script or to data.
fs::path checked_program_name(const fs::path& name) {
  if (is_folder(name) || (is_file(name) && !starts_with(read_file(name).value_or(""), "\177ELF"))) {
    fail(Status::BadUsage, "'{}' is not a compiled program, so it is not replaced; name the program with '-o'",
         name.string());
  }
  return name;
}

/// Translates and compiles every source on the command line.
class Compilation {
 public:
  explicit Compilation(Workshop& workshop)
      : workshop_(workshop), options_(workshop.options()), files_(translate_for_target()), shims_(workshop) {
    uses_runtime_ = std::any_of(files_.begin(), files_.end(), needs_toolchain) ||
                    !inputs_of_kind(options_, InputKind::CudaC).empty();
    std::map<fs::path, BuiltLibraries> libraries;
    for (const FortranFile& file : files_) {
      libraries[file.path] = build_libraries(workshop, file.translation.libraries, file.path);
    }
    for (const FortranFile& file : files_) {
      if (!file.translation.has_device_code) continue;
      const bool relocatable = file.translation.needs_device_link && !holds_all_device_code(file);
      objects_[file.path].push_back(start_device_code(workshop, file, relocatable));
    }
    for (const InputKind kind : {InputKind::CudaC, InputKind::C, InputKind::Cxx}) {
      for (const fs::path& path : inputs_of_kind(options_, kind))
        objects_[path] = {start_foreign_source(workshop, path)};
    }
    for (const FortranFile& file : files_) {
      const BuiltLibraries& used = libraries[file.path];
      std::vector<fs::path>& objects = objects_[file.path];
      objects.push_back(shims_.compile(file, uses_runtime_, used.module_files));
      objects.insert(objects.end(), used.objects.begin(), used.objects.end());
    }
    workshop.jobs().finish();
  }

  [[nodiscard]] fs::path link() {
    LinkPlan plan{{}, uses_runtime_, {}};
    for (const FortranFile& file : files_) {
      plan.library_modules.insert(file.translation.libraries.begin(), file.translation.libraries.end());
    }
    for (const Input& input : options_.inputs) {
      if (input.is_flag || kind_of(input.text) == InputKind::Linkable) plan.inputs.push_back(input);
      for (const fs::path& object : std::exchange(objects_[input.text], {})) plan.inputs.push_back({object});
    }
    return link_program(workshop_, plan);
  }

  void deliver_program(Outputs& outputs) {
    const fs::path program = link();
    const fs::path name = options_.output.empty() ? default_program_name() : fs::path(options_.output);
    spare_includes(files_, outputs);
    outputs.copy(program, name);
    deliver_dependencies(options_, name, files_from({}), outputs);
    deliver_by_products(outputs, options_.output.empty() && !options_.as_nvfortran);
  }

  void deliver_objects(Outputs& outputs) {
    spare_includes(files_, outputs);
    for (const auto& [source, objects] : objects_) {
      const fs::path name =
          options_.output.empty() ? source.filename().replace_extension(".o") : fs::path(options_.output);
      outputs.copy(merge_objects(workshop_, objects), name);
      if (const auto rule = read_file(objects.front().string() + ".d")) {
        deliver_dependencies(options_, name, *rule, outputs);
      } else {
        deliver_dependencies(options_, name, files_from(source), outputs);
      }
    }
    deliver_by_products(outputs, false);
  }

 private:
  /// The GPU is known only after a translation has shown that it matters, and it decides only what is refused.
  std::vector<FortranFile> translate_for_target() {
    std::vector<FortranFile> files = translate_project(options_);
    const auto has_device_code = [](const FortranFile& file) { return file.translation.has_device_code; };
    if (std::none_of(files.begin(), files.end(), has_device_code) || !workshop_.target().toolkit) return files;
    Options stricter = options_;
    stricter.info = false;
    stricter.translation.compute_capability = workshop_.target().architectures.front().capability;
    return stricter.translation.compute_capability == options_.translation.compute_capability
               ? files
               : translate_project(stricter);
  }

  [[nodiscard]] bool holds_all_device_code(const FortranFile& file) const {
    const auto is_rival = [&](const FortranFile& other) {
      return &other != &file && other.translation.has_device_code;
    };
    return options_.mode != Mode::Compile && has_only_fortran_inputs(options_) &&
           std::none_of(files_.begin(), files_.end(), is_rival);
  }

  /// The files with that path, or all of them.
  [[nodiscard]] std::vector<const FortranFile*> files_from(const fs::path& source) const {
    std::vector<const FortranFile*> chosen;
    for (const FortranFile& file : files_) {
      if (source.empty() || file.path == source) chosen.push_back(&file);
    }
    return chosen;
  }

  [[nodiscard]] fs::path default_program_name() const {
    for (const FortranFile& file : files_) {
      if (file.translation.has_main_program && !options_.as_nvfortran &&
          kind_of(file.path.stem()) == InputKind::Unknown) {
        return checked_program_name(file.path.stem());
      }
    }
    return "a.out";
  }

  void deliver_by_products(Outputs& outputs, bool with_translations) const {
    if (with_translations || options_.keep_translations || !options_.folder.empty()) {
      deliver_translations(files_, options_.folder.empty() ? "." : options_.folder, outputs);
    }
    shims_.deliver_modules(files_, options_.module_folder.empty() ? "." : options_.module_folder, outputs);
  }

  Workshop& workshop_;
  const Options& options_;
  std::vector<FortranFile> files_;
  ShimCompiler shims_;
  bool uses_runtime_ = false;
  std::map<fs::path, std::vector<fs::path>> objects_;
};

}  // namespace

fs::path build_privately(Workshop& workshop) { return Compilation(workshop).link(); }

void build_program(const Options& options) {
  Workshop workshop(options);
  Outputs outputs;
  Compilation(workshop).deliver_program(outputs);
  outputs.publish();
}

void compile_objects(const Options& options) {
  Workshop workshop(options);
  Outputs outputs;
  Compilation(workshop).deliver_objects(outputs);
  outputs.publish();
}

int build_and_run(const Options& options) {
  Workshop workshop(options);
  Words command = {build_privately(workshop)};
  append(command, options.program_arguments);
  return run_program(command);
}

void build_runtime(const Options& options) {
  Workshop workshop(options);
  const fs::path folder = fs::absolute(options.folder);
  fs::create_directories(folder);
  Outputs outputs;
  for (const fs::path& file : entries_of(workshop.runtime()))
    outputs.update(folder / file.filename(), read_file(file).value());
  // GCC and ld read arguments from a file after `@`, with a shell's quotes.
  outputs.update(folder / "fortran.flags", shell_text(shim_flags(workshop)) + "\n");
  outputs.write(folder / "link.flags", shell_text(runtime_linker_arguments(workshop, folder)) + "\n");
  outputs.publish();
}

void build_device_link(const Options& options) {
  Workshop workshop(options);
  Outputs outputs;
  outputs.copy(link_device_code(workshop, inputs_of_kind(options, InputKind::Linkable)), options.output);
  outputs.publish();
}

}  // namespace cuf2cu::driver
