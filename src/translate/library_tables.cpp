#include "translate/library_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <set>
#include <sstream>
#include <utility>
#include <vector>

namespace cuf2cu {
namespace {

using Words = std::vector<std::string>;

constexpr std::string_view kPrecisions = "SDCZ";

Words words_of(std::string text, std::string_view separators = "") {
  std::replace_if(
      text.begin(), text.end(), [&](char c) { return separators.find(c) != std::string_view::npos; }, ' ');
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

/// Settles `#` and `{s|d|c|z}`.
std::string in_precision(std::string name, std::size_t precision) {
  std::replace(name.begin(), name.end(), '#', kPrecisions[precision]);
  for (std::size_t open = name.find('{'); open != std::string::npos; open = name.find('{')) {
    const std::size_t length = name.find('}') - open + 1;
    name.replace(open, length, words_of(name.substr(open, length), "{|}").at(precision));
  }
  return name;
}

struct TypeNames {
  std::string fortran;
  std::string cxx;
};

TypeNames type_names(const std::string& type) {
  static const std::map<std::string, TypeNames> known = {
      {"int", {"integer(4)", "int"}},
      {"long", {"integer(8)", "long long"}},
      {"stream", {"integer(8)", "void*"}},
      {"enum", {"integer(4)", "int"}},
      {"void", {"integer(1)", "void"}},
      {"char", {"character", "char"}},
      {"S", {"real(4)", "float"}},
      {"D", {"real(8)", "double"}},
      {"C", {"complex(4)", "__complex__ float"}},
      {"Z", {"complex(8)", "__complex__ double"}},
      {"cudaLibXtDesc", {"type(cudaLibXtDesc)", "void"}},
      {"ncclUniqueId", {"type(ncclUniqueId)", "struct UniqueId"}},
      {"ncclDataType", {"type(ncclDataType)", "int"}},
      {"ncclRedOp", {"type(ncclRedOp)", "int"}},
  };
  const auto found = known.find(type);
  return found != known.end() ? found->second : TypeNames{"type(" + type + ")", "void*"};
}

enum class Passing : char { Value = ' ', Device = '*', Host = '&', Anywhere = '~', Scalar = '?' };

struct Parameter {
  std::string name;
  std::string type;
  Passing passing = Passing::Value;
  bool is_option = false;  ///< An enumerator that BLAS spells with a letter.
  bool any_type = false;
  bool may_be_null = false;
  std::string same_as;  ///< The legacy form does not have it, and passes this other one again.
  std::string type_in;  ///< For a scalar of any type: the parameter that holds its `cudaDataType`.

  /// Fortran passes its address, and the library takes its value.
  [[nodiscard]] bool is_read_by_wrapper() const {
    return passing == Passing::Value && (type == "enum" || type == "char");
  }
  /// Fortran passes 64 bits, and the wrapper checks that the value fits in the library's 32.
  [[nodiscard]] bool is_narrowed() const { return passing == Passing::Value && type == "int"; }
  /// What the wrapper of `routine` gives the library.
  [[nodiscard]] std::string argument(const std::string& routine) const {
    if (is_narrowed()) return fmt::format("narrowed({0}, \"{0}\", \"{1}\")", name, routine);
    if (passing == Passing::Value && type == "stream") return fmt::format("stream_of({})", name);
    if (passing == Passing::Host && type == "Z") return fmt::format("AlignedScalar({})", name);
    if (passing == Passing::Host && !type_in.empty()) return fmt::format("AlignedScalar({}, *{})", name, type_in);
    return is_read_by_wrapper() ? "*" + name : name;
  }
  [[nodiscard]] std::string c_type() const { return type_names(type).cxx + (passing == Passing::Value ? "" : "*"); }
};

using Parameters = std::vector<Parameter>;

std::string interface_body(const std::string& name, const std::string& label, const Parameters& parameters,
                           const std::string& result) {
  Words names;
  std::map<std::string, Words> declared;
  std::map<std::string, Words> ignoring;
  for (const Parameter& parameter : parameters) {
    names.push_back(parameter.name);
    std::string type = type_names(parameter.type).fortran;
    std::string ignored;
    if (parameter.passing != Passing::Value && starts_with(type, "type")) {
      // gfortran cannot be told to ignore the rank of a derived type.
      if (parameter.passing == Passing::Device) type += ", device, dimension(*)";
    } else if (parameter.passing != Passing::Value) {
      ignored = parameter.any_type ? "tkr" : "r";
      if (parameter.passing == Passing::Anywhere) ignored += "d";
      type += parameter.passing == Passing::Host ? ", dimension(*)" : ", device, dimension(*)";
    } else if (parameter.is_read_by_wrapper()) {
      ignored = parameter.type == "enum" ? "t" : "";
    } else {
      ignored = starts_with(type, "integer") ? "k" : "";
      if (!label.empty()) type = (parameter.is_narrowed() ? "integer(8)" : type) + ", value";
    }
    if (parameter.may_be_null) type += ", optional";
    declared[type].push_back(parameter.name);
    if (!ignored.empty()) ignoring[ignored].push_back(fmt::format("({}) {}", ignored, parameter.name));
  }
  std::string text = fmt::format("{} {}({}){}\n", result.empty() ? "subroutine" : result + " function", name,
                                 fmt::join(names, ", "), label.empty() ? "" : " bind(c, name='" + label + "')");
  text += "import\n";
  for (const auto& [type, list] : declared) text += fmt::format("{} :: {}\n", type, fmt::join(list, ", "));
  for (const auto& [letters, list] : ignoring) text += fmt::format("!dir$ ignore_tkr {}\n", fmt::join(list, ", "));
  return text + "end\n";
}

bool has_scalars(const Parameters& parameters) {
  return std::any_of(parameters.begin(), parameters.end(),
                     [](const Parameter& parameter) { return parameter.passing == Passing::Scalar; });
}

Parameters with_scalars(Parameters parameters, Passing place) {
  for (Parameter& parameter : parameters) {
    if (parameter.passing == Passing::Scalar) parameter.passing = place;
  }
  return parameters;
}

/// A factor has the type of the result, or else that of the computation.
void find_types_of_scalars(Parameters& parameters) {
  const auto gives_type = [](const Parameter& each) { return each.name == "Ctype" || each.name == "computeType"; };
  const auto found = std::find_if(parameters.begin(), parameters.end(), gives_type);
  for (Parameter& each : parameters) {
    if (found != parameters.end() && each.any_type && each.passing == Passing::Scalar) each.type_in = found->name;
  }
}

std::string wrapper_heading(const std::string& result, const std::string& name, const Parameters& parameters) {
  Words list;
  for (const Parameter& p : parameters) {
    list.push_back(
        fmt::format("{}{} {}", p.is_narrowed() ? "long long" : p.c_type(), p.is_read_by_wrapper() ? "*" : "", p.name));
  }
  return fmt::format("CUF_BINDING {} {}({}) {{\n", result, name, fmt::join(list, ", "));
}

Words legacy_arguments(Parameters parameters, const std::string& routine) {
  Words arguments;
  for (Parameter& each : parameters) {
    if (!each.same_as.empty()) each.name = each.same_as;
    arguments.push_back(each.name == "result" ? "&result"
                        : each.is_option      ? fmt::format("{}_of(*{})", each.name.substr(0, 4), each.name)
                                              : each.argument(routine));
  }
  return arguments;
}

class TableReader {
 public:
  explicit TableReader(std::string folder) : folder_(std::move(folder)) {}

  bool read(const std::string& file) {
    std::ifstream stream(folder_ + "/" + file);
    if (!stream) return false;
    Words lines;
    for (std::string line; std::getline(stream, line);) {
      line.erase(0, line.find_first_not_of(' '));
      if (line.empty() || starts_with(line, "! ")) continue;
      for (std::string more; line.front() == '@' && line.back() == ',' && std::getline(stream, more);) {
        line.back() = ' ';
        line += more;
      }
      lines.push_back(line);
    }
    expand(lines.begin(), lines.end());
    return true;
  }

  LibraryModule take() { return std::move(module_); }

 private:
  using Line = Words::const_iterator;

  void expand(Line line, Line end) {
    for (; line != end; ++line) {
      if (starts_with(*line, "@for ")) {
        line = loop(line, end);
      } else if (line->front() == '@') {
        directive(line->substr(1));
      } else {
        fortran_line(with_variables(*line));
      }
    }
  }

  void fortran_line(const std::string& line) {
    if (line == "contains") end_of_specifications_ = module_.fortran.size();
    if (line == "end module") write_generics();
    if (!joined_.empty()) {
      const Words words = words_of(line, "(");
      const auto opens = [](const std::string& word) { return word == "function" || word == "subroutine"; };
      const auto keyword = std::find_if(words.begin(), words.end(), opens);
      generics_[std::exchange(joined_, "")] +=
          fmt::format("module procedure {}\n", words.at(keyword - words.begin() + 1));
    }
    module_.fortran += line + "\n";
  }

  /// Gives the loop's `@end`.
  Line loop(Line opening, Line end) {
    int depth = 0;
    const auto closing = std::find_if(opening, end, [&](const std::string& line) {
      if (starts_with(line, "@for ")) ++depth;
      return line == "@end" && --depth == 0;
    });
    const Words words = words_of(with_variables(*opening));
    const Words names = words_of(words.at(1), "|");
    for (std::size_t turn = 3; turn < words.size(); ++turn) {
      const Words values = words_of(words[turn], "|");
      for (std::size_t i = 0; i < names.size(); ++i) variables_[names[i]] = values.at(i);
      expand(opening + 1, closing);
    }
    return std::min(closing, end - 1);
  }

  [[nodiscard]] std::string with_variables(std::string line) const {
    for (std::size_t at = line.find('$'); at != std::string::npos; at = line.find('$', at + 1)) {
      const std::string name =
          line.substr(at + 1, line.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", at + 1) - at - 1);
      if (!name.empty()) line.replace(at, name.size() + 1, variables_.at(name));
    }
    return line;
  }

  void directive(const std::string& line) {
    const Words words = words_of(line, ",");
    const std::string& name = words.at(0);
    if (name == "include") {
      read(words.at(1));
    } else if (name == "constants") {
      constants(words);
    } else if (name == "handles") {
      for (std::size_t i = 1; i < words.size(); ++i) {
        module_.fortran += fmt::format("type, bind(c) :: {}\ntype(c_ptr) :: handle\nend type\n", words[i]);
      }
    } else if (name == "names") {
      for (std::size_t i = 2; i < words.size(); ++i) usual_types_[words[i]] = words[1];
    } else if (name == "optional") {
      optional_.insert(words.begin() + 1, words.end());
    } else if (name == "returns") {
      result_ = type_names(words.at(1)).fortran;
    } else if (name == "generic") {
      all_generic_ = true;
    } else if (name == "joins") {
      joined_ = with_variables(words.at(1));
    } else if (name == "legacy") {
      legacy_ = true;
    } else {
      row(name, line.substr(name.size()));
    }
  }

  void constants(const Words& words) {
    int value = 0;
    for (std::size_t i = 2; i < words.size(); ++i, ++value) {
      const Words parts = words_of(words[i], "=");
      if (parts.size() > 1) value = std::stoi(parts[1]);
      module_.fortran += fmt::format("integer(4), parameter :: {}{} = {}\n", words[1], parts[0], value);
    }
  }

  [[nodiscard]] Parameter parameter(const std::string& text, std::size_t precision) const {
    const Words repeated = words_of(text, "=");
    const Words parts = words_of(repeated.front(), ":");
    Parameter result;
    result.name = parts.back();
    if (repeated.size() > 1) result.same_as = repeated[1];
    const auto usual = usual_types_.find(result.name);
    std::string type = parts.size() > 1 ? parts[0] : usual != usual_types_.end() ? usual->second : "int";
    if (std::string_view("*&~?").find(type.back()) != std::string_view::npos) {
      result.passing = static_cast<Passing>(type.back());
      type.pop_back();
    }
    result.is_option = type == "option";
    result.may_be_null = optional_.count(result.name) != 0;
    result.any_type = type == "void";
    if (type == "T" || type == "R") type = kPrecisions[type == "T" ? precision : precision % 2];
    result.type = result.is_option ? "int" : type;
    return result;
  }

  /// `text` is the routine's name, its parameters in parentheses, and the generic names that it also goes by.
  void row(const std::string& precisions, const std::string& text) {
    const std::size_t open = text.find('(');
    const std::size_t close = text.find(')');
    for (const char letter : precisions == "routine" ? "S" : precisions) {
      const std::size_t precision = kPrecisions.find(letter);
      Parameters parameters;
      for (const std::string& item : words_of(text.substr(open + 1, close - open - 1), ",")) {
        parameters.push_back(parameter(item, precision));
      }
      find_types_of_scalars(parameters);
      const std::string name = in_precision(words_of(text.substr(0, open)).at(0), precision);
      Words types;
      for (const Parameter& each : parameters) types.push_back(each.c_type());
      module_.prototypes += fmt::format("extern \"C\" int {}({});\n", name, fmt::join(types, ", "));
      if (legacy_) {
        legacy_routine(name, parameters);
      } else {
        routine(name, parameters, words_of(in_precision(text.substr(close + 1), precision)));
      }
    }
  }

  void routine(const std::string& name, const Parameters& parameters, Words generics) {
    const bool scalars = has_scalars(parameters);
    const bool renamed = scalars || all_generic_;
    if (renamed) generics.push_back(name);
    if (const std::size_t suffix = name.rfind("_v2"); suffix != std::string::npos) {
      generics.push_back(name.substr(0, suffix));
    }
    for (const Passing place : {Passing::Host, Passing::Device}) {
      if (place == Passing::Device && !scalars) break;
      const std::string own_name = fmt::format("cuf_{}{}", name, place == Passing::Device ? "_d" : "");
      const Parameters placed = with_scalars(parameters, place);
      specific(renamed ? own_name : name, own_name, placed, result_, generics);
      Words arguments;
      for (const Parameter& each : placed) arguments.push_back(each.argument(name));
      module_.wrappers += fmt::format("{}{}  return {}({});\n}}\n", wrapper_heading("int", own_name, placed),
                                      scalars ? pointer_mode(place) : "", name, fmt::join(arguments, ", "));
    }
  }

  static std::string pointer_mode(Passing place) {
    return fmt::format("  const PointerMode scalars(handle, {});\n",
                       place == Passing::Device ? "kOnDevice" : "kOnHost");
  }

  /// The form without a handle, under cuBLAS's name and under that of BLAS, which host data takes to the host's BLAS.
  void legacy_routine(const std::string& name, const Parameters& all) {
    const std::string generic = name.substr(0, name.rfind("_v2"));
    const std::string blas_name = generic.substr(std::string_view("cublas").size());
    Parameters parameters;
    TypeNames result{"", "void"};
    for (Parameter each : Parameters(all.begin() + 1, all.end())) {
      if (each.is_option) each.type = "char";
      if (each.name == "result") result = type_names(each.type);
      if (each.name != "result" && each.same_as.empty()) parameters.push_back(each);
    }
    for (const Passing place : {Passing::Host, Passing::Device}) {
      if (place == Passing::Device && !has_scalars(parameters)) break;
      const std::string own_name = fmt::format("cuf_legacy_{}{}", blas_name, place == Passing::Device ? "_d" : "");
      const Parameters placed = with_scalars(parameters, place);
      specific(own_name, own_name, placed, result.fortran, {generic, blas_name});
      const bool returns = !result.fortran.empty();
      module_.wrappers +=
          fmt::format("{}  void* const handle = shared_handle();\n{}{}  require({}({}), \"{}\");\n{}}}\n",
                      wrapper_heading(result.cxx, own_name, placed), pointer_mode(place),
                      returns ? "  alignas(16) " + result.cxx + " result;\n" : "", name,
                      fmt::join(legacy_arguments(with_scalars(all, place), generic), ", "), generic,
                      returns ? "  return result;\n" : "");
    }
    for (Parameter& each : parameters) {
      if (each.passing != Passing::Value) each.passing = Passing::Host;
    }
    generics_[blas_name] += interface_body(blas_name, "", parameters, result.fortran);
  }

  void specific(const std::string& name, const std::string& label, const Parameters& parameters,
                const std::string& result, const Words& generics) {
    module_.fortran += fmt::format("interface\n{}end interface\n", interface_body(name, label, parameters, result));
    for (const std::string& generic : generics) generics_[generic] += fmt::format("procedure {}\n", name);
  }

  void write_generics() {
    std::string text;
    for (const auto& [name, specifics] : generics_)
      text += fmt::format("interface {}\n{}end interface\n", name, specifics);
    module_.fortran.insert(std::min(end_of_specifications_, module_.fortran.size()), text);
  }

  std::string folder_;
  LibraryModule module_;
  std::map<std::string, std::string> usual_types_;
  std::set<std::string> optional_;
  std::map<std::string, std::string> generics_;
  std::map<std::string, std::string> variables_;
  std::string result_ = "integer(4)";
  std::string joined_;  ///< The generic of the procedure that the next line opens.
  std::size_t end_of_specifications_ = std::string::npos;
  bool all_generic_ = false;
  bool legacy_ = false;
};

}  // namespace

std::optional<LibraryModule> read_library_module(const std::string& folder, const std::string& name) {
  TableReader reader(folder);
  return !folder.empty() && reader.read(name + ".module") ? std::optional(reader.take()) : std::nullopt;
}

}  // namespace cuf2cu
