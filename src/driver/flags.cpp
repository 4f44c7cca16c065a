#include "driver/flags.h"

#include <fmt/format.h>

#include <numeric>

#include "driver/failure.h"

namespace cuf2cu::driver {
namespace {

/// One occurrence of a flag.
struct Use {
  Options& options;
  std::string flag;  ///< As written, without a value that came as a separate argument.
  std::string value;
};

/// A spelling ends with its form. `X*`: any value is attached. `X=`: alone, or with `=value`.
/// `X+`: a value is attached or comes next. `X_`: a value comes next. Otherwise it stands alone.
struct Flag {
  std::string_view spellings;
  std::string_view meaning;
  void (*apply)(const Use&);
};

void no_effect(const Use& /*use*/) {}

void unsupported(const Use& use) {
  fail(Status::BadUsage, "'{}' is not supported, and leaving it out could change the program's results", use.flag);
}

void for_linker(const Use& use) { use.options.inputs.push_back({use.flag, true}); }

void for_gfortran(const Use& use) { use.options.fortran_flags.push_back(use.flag); }

int number_in(const Use& use) {
  constexpr std::size_t kMostDigits = 6;
  if (use.value.empty() || use.value.size() > kMostDigits ||
      use.value.find_first_not_of("0123456789") != std::string::npos) {
    fail(Status::BadUsage, "'{}' needs a number", use.flag);
  }
  return std::stoi(use.value);
}

void add_capability(const Use& use) {
  number_in(use);
  append(use.options.architectures, {"sm_" + use.value, "compute_" + use.value});
}

void set_line_length(const Use& use) {
  constexpr int kUnlimited = 1 << 20;
  const int length = use.value == "none" ? 0 : number_in(use);
  use.options.translation.prescan.fixed_line_length = length == 0 ? kUnlimited : length;
}

void set_optimization(const Use& use) {
  if (!contains(Words{"", "0", "1", "2", "3", "4", "s", "g", "fast"}, use.value)) reject_unknown_flag(use.flag, {});
  use.options.optimization = use.value.empty() ? "-O2" : use.value == "4" || use.value == "fast" ? "-O3" : use.flag;
}

void check_bounds(const Use& use) {
  use.options.translation.check_bounds = true;
  use.options.fortran_flags.emplace_back("-fcheck=bounds");
}

void add_checks(const Use& use) {
  const Words checks = split(use.value, ',');
  if (contains(checks, "all") || contains(checks, "bounds")) use.options.translation.check_bounds = true;
  for_gfortran(use);
}

void add_traps(const Use& use) {
  static const std::vector<std::pair<std::string_view, std::string_view>> kTraps = {{"fp", "invalid,zero,overflow"},
                                                                                    {"inv", "invalid"},
                                                                                    {"divz", "zero"},
                                                                                    {"ovf", "overflow"},
                                                                                    {"unf", "underflow"},
                                                                                    {"inexact", "inexact"},
                                                                                    {"denorm", "denormal"},
                                                                                    {"none", "none"}};
  for (const std::string& name : split(use.value, ',')) {
    const auto trap = std::find_if(kTraps.begin(), kTraps.end(), [&](const auto& row) { return row.first == name; });
    if (trap == kTraps.end()) unsupported(use);
    use.options.fortran_flags.push_back(fmt::format("-ffpe-trap={}", trap->second));
  }
}

/// One flag for each name, because nvcc splits its `-Xcompiler` values at commas.
void add_sanitizers(const Use& use) {
  const std::size_t names = use.flag.find('=') + 1;
  for (const std::string& name : split(use.flag.substr(names), ',')) {
    use.options.sanitizers.push_back(use.flag.substr(0, names) + name);
  }
}

void enable_openmp(const Use& use) {
  if (contains(split(use.value, ','), "gpu")) unsupported(use);
  use.options.translation.prescan.openmp = true;
}

void enable_openacc(const Use& use) {
  const Words values = split(use.value, ',');
  const Words known = {"gpu", "host", "noautopar", "autopar", "strict", "verystrict", "legacy", "routineseq", "wait"};
  if (!std::all_of(values.begin(), values.end(), [&](const std::string& value) { return contains(known, value); }))
    unsupported(use);
  use.options.translation.prescan.openacc = !contains(values, "host") || contains(values, "gpu");
}

void enable_stdpar(const Use& use) {
  if (!use.value.empty() && use.value != "gpu") unsupported(use);
  TranslationOptions& translation = use.options.translation;
  translation.stdpar = translation.prescan.openacc = true;
  translation.managed |= !use.options.separate_memory;
}

void add_libraries(const Use& use) { use.options.offers_libraries = true; }

const std::vector<Flag> kGpuOptions = {
    {"ccnative", "`--arch native`.", [](const Use& u) { u.options.architectures.emplace_back("native"); }},
    {"ccall ccall-major", "`--arch major`.", [](const Use& u) { u.options.architectures.emplace_back("major"); }},
    {"cc*", "`cc80` is `--arch sm_80,compute_80`.", add_capability},
    {"managed mem:managed mem:unified unified", "Plain allocatables are managed.",
     [](const Use& u) { u.options.translation.managed = true; }},
    {"nomanaged mem:separate", "They are not (the default).",
     [](const Use& u) {
       u.options.translation.managed = false;
       u.options.separate_memory = true;
     }},
    {"deepcopy", "OpenACC's data clauses also cover allocatable and pointer components.",
     [](const Use& u) { u.options.translation.deep_copies = true; }},
    {"fastmath", "nvcc's `--use_fast_math`.",
     [](const Use& u) { u.options.nvcc_flags.emplace_back("--use_fast_math"); }},
    {"flushz", "Flushes single-precision denormals to zero.",
     [](const Use& u) { u.options.nvcc_flags.emplace_back("--ftz=true"); }},
    {"fma nofma", "Allows (the default) or forbids fused multiply-add.",
     [](const Use& u) { u.options.fused_multiply_add = u.flag == "fma"; }},
    {"maxregcount:*", "Limits the registers of a thread.",
     [](const Use& u) { u.options.nvcc_flags.push_back(fmt::format("--maxrregcount={}", number_in(u))); }},
    {"ptxinfo", "Prints each kernel's registers and memory.",
     [](const Use& u) { u.options.nvcc_flags.emplace_back("--ptxas-options=-v"); }},
    {"lineinfo", "Line tables for profilers.", [](const Use& u) { u.options.nvcc_flags.emplace_back("-lineinfo"); }},
    {"debug", "Unoptimised device code for cuda-gdb.", [](const Use& u) { u.options.nvcc_flags.emplace_back("-G"); }},
    {"keep keepgpu keepptx keepbin", "Keeps the `.cu` and `.f90` translations.",
     [](const Use& u) { u.options.keep_translations = true; }},
    {"rdc nordc", "Whether `.cu` inputs are relocatable (the default). Fortran is, only where it must be.",
     [](const Use& u) { u.options.relocatable_cuda_c = u.flag == "rdc"; }},
    {"cuda* nvidia noflushz nodebug nolineinfo pinned mem:separate:pinnedalloc unroll nounroll llvm nollvm "
     "loadcache:* lto nolto charstring madconst safecache nounified autocollapse noautocollapse mul24 time",
     "No effect. `CUDACXX` chooses the toolkit.", no_effect},
    {"tesla* fermi* kepler* maxwell* pascal* cc1x cc2x cc3x cc5x cc6x", "Old names of generations, with no effect.",
     no_effect},
    {"emu multicore host nvlamath", "An error.", unsupported},
};

void add_gpu_options(const Use& use);

void enable_cuda(const Use& use) {
  use.options.cuda = true;
  add_gpu_options(use);
}

const std::vector<Flag> kFlags = {
    {"-c", "Compiles each file to one object.", [](const Use& u) { u.options.mode = Mode::Compile; }},
    {"-E", "Prints the preprocessed statements.", [](const Use& u) { u.options.mode = Mode::Preprocess; }},
    {"-o+", "Names the output.", [](const Use& u) { u.options.output = u.value; }},
    {"-I+ -isystem+", "Searches a folder for includes and modules.",
     [](const Use& u) { u.options.translation.prescan.include_folders.push_back(u.value); }},
    {"-D+", "Defines a macro.", [](const Use& u) { u.options.translation.prescan.definitions.push_back(u.value); }},
    {"-U+", "Removes a macro, predefined or from `-D`.",
     [](const Use& u) { u.options.undefined_macros.push_back(u.value); }},
    {"-module_ -module=* -J+", "Writes module files to a folder, and searches it first.",
     [](const Use& u) { u.options.module_folder = u.value; }},
    {"-MD -MMD", "Writes a dependency file for make.", [](const Use& u) { u.options.dependencies.wanted = true; }},
    {"-MF_", "Names that file.", [](const Use& u) { u.options.dependencies.file = u.value; }},
    {"-MT_ -MQ_", "Names its target.", [](const Use& u) { u.options.dependencies.target = u.value; }},
    {"-MP", "Adds an empty rule for each dependency.",
     [](const Use& u) { u.options.dependencies.phony_targets = true; }},
    {"-v", "`--verbose`, and gfortran prints its link command.",
     [](const Use& u) {
       u.options.verbose = true;
       for_linker(u);
     }},
    {"-Minfo=", "Reports how each kernel loop and compute region was mapped.",
     [](const Use& u) { u.options.info = true; }},

    {"-cuda= -Mcuda=", "Every Fortran file is CUDA Fortran. A value is a list of GPU options.", enable_cuda},
    {"-gpu=", "A list of GPU options.", add_gpu_options},
    {"-acc= -fopenacc", "OpenACC on the GPU. With `=host`, the directives stay comments.", enable_openacc},
    {"-ta=", "OpenACC, with a list of GPU options.",
     [](const Use& u) {
       u.options.translation.prescan.openacc = true;
       add_gpu_options(u);
     }},
    {"-noacc", "No OpenACC (the default).", [](const Use& u) { u.options.translation.prescan.openacc = false; }},
    {"-stdpar=", "`do concurrent` runs on the GPU. Implies `-acc`, and `-gpu=managed` unless `nomanaged` is given.",
     enable_stdpar},
    {"-nostdpar", "It runs on the host (the default).", [](const Use& u) { u.options.translation.stdpar = false; }},
    {"-cudalib= -Mcudalib=",
     "Links the toolkit libraries that are installed and called. Using a library's module does that too.",
     add_libraries},
    {"-mp= -fopenmp", "OpenMP on the host. `-mp=gpu` is an error.", enable_openmp},
    {"-nomp", "No OpenMP (the default).", [](const Use& u) { u.options.translation.prescan.openmp = false; }},
    {"-Mpreprocess -Mcpp -cpp", "Preprocesses, whatever the suffix.",
     [](const Use& u) { u.options.preprocess = true; }},
    {"-nocpp -fpreprocessed", "Does not.", [](const Use& u) { u.options.preprocess = false; }},
    {"-Mfree -Mfreeform -ffree-form", "Free form, whatever the suffix.",
     [](const Use& u) { u.options.fixed_form = false; }},
    {"-Mfixed -Mnofree -Mnofreeform -ffixed-form", "Fixed form.", [](const Use& u) { u.options.fixed_form = true; }},
    {"-Mextend", "Fixed-form lines have 132 columns.",
     [](const Use& u) {
       set_line_length({u.options, u.flag, "132"});
     }},
    {"-ffixed-line-length-*", "They have that many, or `none` for no limit.", set_line_length},
    {"-r8 -Mr8 -fdefault-real-8", "Default reals have 8 bytes, as `double precision` has.",
     [](const Use& u) { u.options.translation.default_real_kind = 8; }},
    {"-r4 -Mnor8", "They have 4 (the default).", [](const Use& u) { u.options.translation.default_real_kind = 4; }},
    {"-i8 -fdefault-integer-8", "Default integers and logicals have 8 bytes.",
     [](const Use& u) { u.options.translation.default_integer_kind = 8; }},
    {"-i4", "They have 4 (the default).", [](const Use& u) { u.options.translation.default_integer_kind = 4; }},

    {"-O*", "Optimisation of host code; `-O2` by default. nvcc always optimises kernels.", set_optimization},
    {"-fast -fastsse", "`-O3`, with no change to arithmetic.", [](const Use& u) { u.options.optimization = "-O3"; }},
    {"-g -g1 -g2 -g3 -ggdb -gopt -gdwarf*", "Debugging information, and line tables for kernels.",
     [](const Use& u) { u.options.debug = true; }},
    {"-Mbounds -C -fbounds-check", "Checks subscripts, on the host and in kernels.", check_bounds},
    {"-fcheck=", "gfortran's checks; `bounds` and `all` also check kernels.", add_checks},
    {"-Mchkptr", "Checks host pointers.",
     [](const Use& u) { u.options.fortran_flags.emplace_back("-fcheck=pointer"); }},
    {"-fsanitize* -fno-sanitize*", "Reaches every host compiler, the runtime and the link.", add_sanitizers},
    {"-Ktrap=", "Traps floating-point exceptions on the host.", add_traps},
    {"-Mfma -Mnofma", "Allows (the default) or forbids fused multiply-add.",
     [](const Use& u) { u.options.fused_multiply_add = u.flag == "-Mfma"; }},
    {"-Mrecursive", "Host locals live on the stack.",
     [](const Use& u) { u.options.fortran_flags.emplace_back("-frecursive"); }},
    {"-Msave -fno-automatic", "Host locals are saved.",
     [](const Use& u) {
       u.options.fortran_flags.emplace_back("-fno-automatic");
       u.options.translation.saves_locals = true;
     }},
    {"-Mdclchk", "Host names must be declared.",
     [](const Use& u) { u.options.fortran_flags.emplace_back("-fimplicit-none"); }},
    {"-byteswapio -Mbyteswapio", "Unformatted files are big-endian.",
     [](const Use& u) { u.options.fortran_flags.emplace_back("-fconvert=big-endian"); }},
    {"-fPIC -fpic -KPIC -Kpic", "Position-independent code.",
     [](const Use& u) { u.options.position_independent = true; }},
    {"-march=* -mtune=* -mcpu=* -mcmodel=* -mavx* -msse* -mfma -m64 -pg", "Reaches every host compiler.",
     [](const Use& u) { u.options.machine_flags.push_back(u.flag); }},

    {"-shared", "Links a shared library.",
     [](const Use& u) { u.options.shared = u.options.position_independent = true; }},
    {"-L+", "Searches a folder for libraries.",
     [](const Use& u) {
       u.options.inputs.push_back({"-L" + u.value, true});
     }},
    {"-lnvToolsExt -lnvhpcwrapnvtx", "Links NVTX under the name that the toolkit has for it.", add_libraries},
    {"-l+", "Links a library.",
     [](const Use& u) {
       u.options.inputs.push_back({"-l" + u.value, true});
     }},
    {"-R+", "Searches a folder for libraries at run time.",
     [](const Use& u) {
       u.options.inputs.insert(u.options.inputs.end(), {{"-Xlinker", true}, {"-rpath=" + u.value, true}});
     }},
    {"-Xlinker_", "Passes one argument to the linker.",
     [](const Use& u) {
       u.options.inputs.insert(u.options.inputs.end(), {{u.flag, true}, {u.value, true}});
     }},
    {"-Wl,* -pthread -rdynamic -s -pie -no-pie -static-libgfortran -static-libgcc -fuse-ld=*", "Reaches the link.",
     for_linker},

    {"-Bstatic_pgi -c++libs -fdefault-double-8 -ffree-line-length-* -fortranlibs -g0 -Kieee -Knoieee -Mallocatable=03 "
     "-Mallocatable=95 -Manno -Mautoinline= -Mbackslash -Mcache_align -Mchkfpstk -Mchkstk -Mconcur= -Mdalign -Mdepchk "
     "-Mdwarf* -Meh_frame -Mfpapprox= -Mfprelaxed= -Mframe -Minform= -Minit-integer=* -Minit-msg -Minit-real=* "
     "-Minline= -Minstrument -Mipa= -Mlarge_arrays -Mlist -Mlre= -Mmovnt -Mneginfo= -Mnoautoinline -Mnobounds "
     "-Mnodalign -Mnodaz -Mnodclchk -Mnodepchk -Mnodlines -Mnodwarf -Mnoflushz -Mnofpapprox -Mnofprelaxed -Mnoframe "
     "-Mnoidiom -Mnoinline -Mnoipa -Mnolist -Mnolre -Mnomain -Mnontemporal -Mnopre -Mnoprefetch -Mnorecursive "
     "-Mnorpath -Mnosave -Mnosmart -Mnostack_arrays -Mnostandard -Mnounroll -Mnoupcase -Mnovect -Mnozerotrip -Mpre "
     "-Mprefetch= -Mprof= -Mscalarsse -Msmart -Msmartalloc= -Mstack_arrays -Mstandard -Mtraceback -Munroll= -Mvect= "
     "-Mzerotrip -nonvmalloc -noswitcherror -notraceback -nvmalloc -pedantic -pgc++libs -pgf90libs -pipe -silent "
     "-static-nvidia -std=* -tp=* -tp_ -traceback -w -W*",
     "Accepted, with no effect: a correct program's results stay the same.", no_effect},
    {"-i2 -Mnobackslash -fbackslash -Munixlogical -Mupcase -Mdlines -Mflushz "
     "-Mdaz -freal-* -finteger-* -fdefault-real-1* -fpack-derived -fshort-enums -ff2c -fd-lines-as-code",
     "An error: not supported, and results could depend on it.", unsupported},
    {"-f*", "Any other `-f` flag goes to gfortran, for host code.", for_gfortran},
};

char form_of(std::string_view spelling) {
  return contains(std::string_view("*=+_"), spelling.back()) ? spelling.back() : ' ';
}

std::string stem_of(const std::string& spelling) {
  return form_of(spelling) == ' ' ? spelling : spelling.substr(0, spelling.size() - 1);
}

bool matches(const std::string& spelling, const std::string& argument) {
  const std::string stem = stem_of(spelling);
  switch (form_of(spelling)) {
    case '*':
    case '+': return starts_with(argument, stem);
    case '=': return argument == stem || starts_with(argument, spelling);
    default: return argument == stem;
  }
}

/// The longest spelling that matches wins, so the order of a table is only that of its documentation.
std::size_t apply_from(const std::vector<Flag>& table, const Words& arguments, std::size_t at, Options& options) {
  const std::string& argument = arguments[at];
  const Flag* found = nullptr;
  std::string best;
  for (const Flag& flag : table) {
    for (const std::string& spelling : split(flag.spellings, ' ')) {
      if (!matches(spelling, argument) || (found != nullptr && stem_of(spelling).size() <= stem_of(best).size()))
        continue;
      found = &flag;
      best = spelling;
    }
  }
  if (found == nullptr) return 0;
  const char form = form_of(best);
  Use use{options, argument, argument.substr(std::min(argument.size(), (form == '=' ? best : stem_of(best)).size()))};
  const bool takes_next = form == '_' || (form == '+' && use.value.empty());
  if (takes_next) {
    if (at + 1 == arguments.size()) fail(Status::BadUsage, "'{}' needs a value", argument);
    use.value = arguments[at + 1];
  }
  found->apply(use);
  return takes_next ? 2 : 1;
}

std::size_t edits_between(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

[[noreturn]] void reject(std::string_view kind, const std::string& given, const std::vector<Flag>& table, Words known) {
  for (const Flag& flag : table) {
    for (const std::string& spelling : split(flag.spellings, ' ')) known.push_back(stem_of(spelling));
  }
  const std::string name = lowered(given.substr(0, given.find('=')));
  const auto distance = [&](const std::string& other) { return edits_between(name, lowered(other)); };
  const std::string& nearest = *std::min_element(
      known.begin(), known.end(), [&](const auto& one, const auto& other) { return distance(one) < distance(other); });
  if (distance(nearest) * 2 < name.size())
    fail(Status::BadUsage, "unknown {} '{}'; did you mean '{}'?", kind, given, nearest);
  fail(Status::BadUsage, "unknown {} '{}'; 'cuf2cu --list-flags' shows the known ones", kind, given);
}

void add_gpu_options(const Use& use) {
  for (std::string option : split(use.value, ',')) {
    if (starts_with(option, "tesla:") || starts_with(option, "nvidia:")) option.erase(0, option.find(':') + 1);
    const bool is_toolkit_version = !option.empty() && std::isdigit(static_cast<unsigned char>(option.front())) != 0;
    if (is_toolkit_version) option.insert(0, "cuda");
    if (apply_from(kGpuOptions, {option}, 0, use.options) == 0) reject("GPU option", option, kGpuOptions, {});
  }
}

std::string markdown_table(std::string_view heading, const std::vector<Flag>& table) {
  std::string text = fmt::format("| {} | Meaning |\n| --- | --- |\n", heading);
  for (const Flag& flag : table) {
    Words shown;
    for (const std::string& spelling : split(flag.spellings, ' ')) {
      const char form = form_of(spelling);
      const char* ending = form == ' ' ? "" : form == '*' ? "..." : form == '=' ? "[=...]" : " X";
      shown.push_back(fmt::format("`{}{}`", stem_of(spelling), ending));
    }
    text += fmt::format("| {} | {} |\n", fmt::join(shown, " "), flag.meaning);
  }
  return text;
}

}  // namespace

std::size_t apply_flag(const Words& arguments, std::size_t at, Options& options) {
  return apply_from(kFlags, arguments, at, options);
}

void reject_unknown_flag(const std::string& flag, Words others) { reject("flag", flag, kFlags, std::move(others)); }

std::string flag_reference() {
  return markdown_table("Flag", kFlags) + "\n" + markdown_table("GPU option", kGpuOptions);
}

}  // namespace cuf2cu::driver
