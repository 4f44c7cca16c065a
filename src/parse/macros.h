// Macro definitions and their expansion, by C's rules but with Fortran's strings, comments and operators.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "parse/input_limits.h"
#include "parse/mapped_text.h"
#include "source/diagnostics.h"

namespace cuf2cu::syntax {

class Macros {
 public:
  Macros(const SourceSet& sources, Diagnostics& diagnostics);

  /// `definition` is what follows `#define`.
  void define(std::string_view definition, Location where);
  void undefine(std::string_view name) { table_.erase(name); }
  [[nodiscard]] bool defined(std::string_view name) const { return table_.count(name) != 0; }

  /// Appends `code`, which holds no comment, to `out` with its macros expanded. Tells whether it held any.
  bool expand(const MappedText& code, MappedText& out);
  std::string expand(std::string_view code, Location where);

  /// How much shorter the macros that start and end in `line` make it.
  std::size_t shrinkage(std::string_view line, Location where);

  /// Expands only the macros that make a comment, a directive or a continuation, which have to be seen before lines
  /// are joined. Tells whether `line` held any.
  bool expand_line_shapers(std::string_view line, Location where, MappedText& out);

 private:
  struct Macro {
    std::string body;
    std::vector<std::string> parameters;
    bool takes_arguments = false;
    bool variadic = false;
    bool shapes_line = false;
    bool expanding = false;
  };
  class Expansion;

  bool expand_selected(const MappedText& code, bool shapers_only, MappedText& out);
  void store(std::string_view name, Macro macro);

  const SourceSet& sources_;
  Diagnostics& diagnostics_;
  std::deque<std::string> names_;  ///< Owns the keys of `table_`.
  std::unordered_map<std::string_view, Macro> table_;
  bool any_shapes_line_ = false;
  std::size_t allowance_ = kExpansionAllowance;
};

}  // namespace cuf2cu::syntax
