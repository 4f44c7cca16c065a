#include "translate/translator.h"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <system_error>
#include <utility>

#include "device/emit.h"
#include "host/emit.h"
#include "host/interfaces.h"
#include "sema/check.h"
#include "sema/modules.h"
#include "sema/structure.h"
#include "translate/half_precision.h"
#include "translate/library_tables.h"

namespace cuf2cu {
namespace {

using syntax::StatementKind;

/// Analysis recurses as deep as the parser's limits allow expressions to nest. Pages that it never reaches cost
/// nothing.
constexpr std::size_t kStackBytes = std::size_t{512} << 20U;
constexpr int kHeapStep = 16 * 1024 * 1024;

void run_on_large_stack(const std::function<void()>& work) {
  struct Job {
    const std::function<void()>& work;
    std::exception_ptr failure;
  } job{work, nullptr};
  const auto start = [](void* argument) -> void* {
    Job& started = *static_cast<Job*>(argument);
    try {
      started.work();
    } catch (...) {
      started.failure = std::current_exception();
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, start, &job);
  pthread_attr_destroy(&attributes);
  if (status != 0) throw std::system_error(status, std::generic_category(), "cannot start a thread");
  pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

std::string header_line(std::string_view comment_sign, const std::string& name) {
  std::string safe = name;
  std::replace_if(
      safe.begin(), safe.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, '_');
  return fmt::format("{}{} from {}. Edit that file, not this one.\n", comment_sign, kGeneratedMark, safe);
}

/// The user's own module wins, even one that gfortran alone has compiled.
bool has_own_module(const std::string& module, const TranslationOptions& options) {
  return std::any_of(options.module_folders.begin(), options.module_folders.end(),
                     [&](const std::filesystem::path& folder) {
                       std::error_code unreadable;
                       return std::filesystem::exists(folder / (module + ".mod"), unreadable);
                     });
}

/// A file as far as the prescanner takes it.
struct Scanned {
  std::uint32_t file = 0;
  syntax::Prescanned prescanned;
  Diagnostics diagnostics;
};

/// Each program unit is finished before the next begins, so that a long file's drafts never pile up.
void translate_program_unit(sema::Scope& scope, int first, host::Shim& shim, device::File& cuda) {
  sema::Program& program = shim.program;
  sema::check_scope(program, scope);
  host::rewrite_host_code(shim, first, scope.last);
  if (!program.diagnostics.any()) {
    device::emit_cuda(cuda, scope, shim.loops);
    shim.print(scope.last);
  }
  for (const sema::ParallelLoop& loop : shim.loops) loop.kernel->body = sema::Block();
  shim.loops.clear();
  program.drop_drafts(scope);
}

bool calls_mpi(const syntax::Statement& statement) {
  const auto starts_call = [&](const syntax::Token& first, const syntax::Token& second) {
    return statement.word(first) == "call" && statement.word(second).substr(0, 4) == "mpi_";
  };
  return std::adjacent_find(statement.tokens.begin(), statement.tokens.end(), starts_call) != statement.tokens.end();
}

}  // namespace

struct Translator::State {
  std::optional<sema::SummaryFile> find_summary(const std::string& module, const TranslationOptions& options,
                                                Translation& result) {
    const std::string file_name = module + std::string(kSummarySuffix);
    if (const auto known = summaries.find(module); known != summaries.end())
      return sema::SummaryFile{file_name, known->second};
    for (const std::string& folder : options.module_folders) {
      std::optional<StoredSummary> stored = read_summary(folder, module);
      if (!stored) continue;
      result.inputs.push_back(stored->path);
      return sema::SummaryFile{stored->path, std::move(stored->text)};
    }
    const auto [library, is_new] = libraries.try_emplace({options.library_folder, module});
    if (is_new) library->second = read_library_module(options.library_folder, module);
    if (!library->second || has_own_module(module, options)) return std::nullopt;
    result.libraries.insert(module);
    return sema::SummaryFile{"<" + module + ">", sema::source_as_summary(library->second->fortran)};
  }

  Scanned prescan(const std::string& path, std::string text, const TranslationOptions& options) {
    Scanned result;
    result.file = session.sources.add(path, std::move(text));
    result.prescanned = syntax::prescan(session.sources, result.file, options.prescan, result.diagnostics);
    return result;
  }

  void translate(Scanned& source, const TranslationOptions& options, Translation& result) {
    const std::uint32_t file = source.file;
    syntax::Prescanned& prescanned = source.prescanned;
    Diagnostics& diagnostics = source.diagnostics;
    result.inputs = prescanned.included_paths;
    // Only a file with real(2) takes more than one round.
    for (HalfPrecision half; !diagnostics.any();) {
      sema::Program program(session, diagnostics,
                            [&](const std::string& module) { return find_summary(module, options, result); });
      program.compute_capability = options.compute_capability;
      sema::Unit unit;
      unit.dialect = {options.default_real_kind,
                      options.default_integer_kind,
                      options.managed,
                      options.prescan.openacc,
                      options.stdpar,
                      options.saves_locals,
                      options.deep_copies};
      unit.statements = std::move(prescanned.statements);
      sema::build_scopes(program, unit);
      if (diagnostics.any()) return;
      if (!options.prescan.cuda || !half.rewrites(program, unit))
        return emit(program, unit, file, prescanned.final_comments, options, result);
      prescanned.statements = std::move(unit.statements);
      result.inputs = prescanned.included_paths;
    }
  }

  void emit(sema::Program& program, sema::Unit& unit, std::uint32_t file, const std::string& final_comments,
            const TranslationOptions& options, Translation& result) {
    const bool uses_mpi = std::any_of(unit.statements.begin(), unit.statements.end(), calls_mpi);
    const std::string name = program.sources.name(file);
    host::Shim shim(program, unit, file, header_line("! ", name));
    host::make_types_interoperable(shim, *unit.file_scope);
    device::File cuda(program, options.check_bounds);
    int next = 0;  // Directives may stand between program units.
    for (sema::Scope* scope : unit.file_scope->children)
      translate_program_unit(*scope, std::exchange(next, scope->last + 1), shim, cuda);
    host::rewrite_host_code(shim, next, static_cast<int>(unit.statements.size()) - 1);
    if (program.diagnostics.any()) return;

    result.has_device_code = !cuda.empty();
    result.fortran = shim.finish(final_comments);
    result.cuda = header_line("// ", name);
    // Untouched pages cost nothing, and growing would hold the text twice.
    if (result.has_device_code) result.cuda.reserve(3 * program.sources.text(file).size());
    if (result.has_device_code) cuda.render(result.cuda);
    result.info = shim.info;
    result.needs_device_link = cuda.needs_device_link;
    result.uses_runtime = result.has_device_code || shim.uses_runtime() ||
                          program.modules.count("intrinsic cudafor") != 0 ||
                          program.modules.count("intrinsic openacc") != 0;
    if (uses_mpi && (options.prescan.cuda || result.uses_runtime)) result.libraries.insert("mpi");
    result.uses_runtime |= !result.libraries.empty();
    for (const sema::Scope* scope : unit.file_scope->children) {
      result.has_main_program |= scope->is(sema::Scope::Kind::Program) &&
                                 (scope->header < 0 || unit.statements[scope->header].kind == StatementKind::Program);
      if (scope->is_module())
        result.summaries.push_back({scope->name, summaries[scope->name] = sema::write_summary(program, *scope)});
    }
    result.succeeded = true;
  }

  sema::Session session;
  std::map<std::string, std::string> summaries;
  std::map<std::pair<std::string, std::string>, std::optional<LibraryModule>> libraries;  ///< By folder and name.
  std::map<std::string, Scanned> scanned;  ///< By path, until it is translated.
};

Translator::Translator() : state_(std::make_unique<State>()) {
  // By default glibc gives the translating thread a heap of its own, and grows it with a system call for each page.
  mallopt(M_ARENA_MAX, 1);        // NOLINT(concurrency-mt-unsafe)
  mallopt(M_TOP_PAD, kHeapStep);  // NOLINT(concurrency-mt-unsafe)
}
Translator::~Translator() = default;

ModuleUse Translator::scan(const std::string& path, std::string text, const TranslationOptions& options) {
  const Scanned& source = state_->scanned[path] = state_->prescan(path, std::move(text), options);
  Diagnostics ignored;
  ModuleUse modules;
  for (const syntax::Statement& statement : source.prescanned.statements) {
    const bool wanted = statement.kind == StatementKind::Use || statement.kind == StatementKind::Module ||
                        statement.kind == StatementKind::Submodule;
    const std::optional<syntax::Node> node = wanted ? state_->session.parser.parse(statement, ignored) : std::nullopt;
    if (!node) continue;
    if (const auto* use = std::get_if<syntax::Use>(&*node)) {
      const bool own = std::count(modules.defined.begin(), modules.defined.end(), use->module.text) != 0;
      if (!use->intrinsic && !own) modules.used.push_back(use->module.text);
    } else if (const auto* submodule = std::get_if<syntax::Submodule>(&*node)) {
      const std::string& ancestor = submodule->ancestor.text;
      modules.defined.push_back(ancestor + "@" + submodule->name.text);
      modules.used.push_back(ancestor);
      if (!submodule->parent.text.empty()) modules.used.push_back(ancestor + "@" + submodule->parent.text);
    } else {
      modules.defined.push_back(node->as<syntax::Named>().name.text);
    }
  }
  return modules;
}

Translation Translator::translate(const std::string& path, std::string text, const TranslationOptions& options) {
  Translation result;
  run_on_large_stack([&] {
    auto known = state_->scanned.extract(path);
    Scanned source = known ? std::move(known.mapped()) : state_->prescan(path, std::move(text), options);
    std::string().swap(text);
    state_->translate(source, options, result);
    result.errors = source.diagnostics.render(state_->session.sources);
  });
  return result;
}

}  // namespace cuf2cu
