#include "parse/macros.h"

#include <optional>
#include <utility>

#include "parse/characters.h"
#include "parse/messages.h"

namespace cuf2cu::syntax {
namespace {

/// Precedes a name that was met inside its own expansion, and so must never be expanded. No source holds it.
constexpr char kInert = '\0';
/// What one use of a macro costs beyond its text, so that empty macros are limited too.
constexpr std::size_t kCostOfUse = 16;

/// The end of the name, number, constant, intrinsic operator or other character at `at`.
std::size_t lexeme_end(std::string_view text, std::size_t at) {
  const char c = text[at];
  if (is_blank(c)) return skip_blanks(text, at);
  if (c == kInert) return skip_name(text, at + 1);
  if (starts_name(c)) {
    const std::size_t end = skip_name(text, at);
    const bool boz = end == at + 1 && is_quote(peek(text, end)) && std::string_view("bozBOZ").find(c) != kNowhere;
    return boz ? step_over(text, end) : end;
  }
  if (const std::size_t end = dot_operator_end(text, at); end > at) {
    const bool intrinsic =
        is_one_of(lower_case(text.substr(at + 1, end - at - 2)),
                  {"and", "or", "not", "eqv", "neqv", "xor", "eq", "ne", "lt", "le", "gt", "ge", "true", "false"});
    return intrinsic ? end : at + 1;
  }
  if (!is_digit(c) || hollerith_end(text, at) > at) return step_over(text, at);
  // A number ends after its `_`, since the kind that follows may be a macro.
  at = skip_digits(text, at);
  if (peek(text, at) == '.' && dot_operator_end(text, at) == at) ++at;
  at = skip(text, at, [](char next) { return is_digit(next) || is_letter(next); });
  return peek(text, at) == '_' ? at + 1 : at;
}

std::string without_inert_marks(std::string text) {
  text.erase(std::remove(text.begin(), text.end(), kInert), text.end());
  return text;
}

std::string as_string_constant(std::string_view text) {
  std::string constant = "\"";
  for (const char c : text) constant.append(c == '"' ? 2 : 1, c);
  return without_inert_marks(constant + '"');
}

/// Drops a Fortran comment after a macro's value. A `!` that opens the value or follows an operator is part of it.
std::string_view without_trailing_comment(std::string_view body) {
  for (std::size_t at = 0; at < body.size(); at = step_over(body, at)) {
    if (body[at] != '!' || peek(body, at + 1) == '=') continue;
    const std::string_view before = trim_end(body.substr(0, at));
    if (before.empty()) break;
    if (std::string_view("(&|!").find(before.back()) == kNowhere) return before;
  }
  return body;
}

}  // namespace

/// Reads one text, and above it a stack of macro bodies that are being rescanned.
class Macros::Expansion {
 public:
  Expansion(Macros& macros, std::string_view text, bool shapers_only, std::size_t depth)
      : macros_(macros), shapers_only_(shapers_only), depth_(depth), source_(text) {}

  /// Where the text itself has been read to.
  [[nodiscard]] std::size_t position() const { return source_at_; }

  /// Moves to the next name of a macro in the text itself, if there is one.
  bool seek_macro() {
    for (; source_at_ < source_.size(); source_at_ = lexeme_end(source_, source_at_)) {
      if (shapers_only_ && source_[source_at_] == '!') break;
      if (starts_name(source_[source_at_]) &&
          find(source_.substr(source_at_, lexeme_end(source_, source_at_) - source_at_)) != nullptr) {
        return true;
      }
    }
    return false;
  }

  /// Expands the macro that `seek_macro` found.
  std::string expand_use(Location where) {
    where_ = where;
    std::string out;
    do {
      const std::string word(take());
      Macro* macro = starts_name(word[0]) ? find(word) : nullptr;
      if (macro == nullptr || !enter(word, *macro, out)) out += word;
      drop_finished_bodies();
    } while (!bodies_.empty());
    return out;
  }

 private:
  struct Body {
    std::string text;
    std::size_t at;
    Macro* macro;
  };
  using Arguments = std::vector<std::string>;

  Macro* find(std::string_view name) {
    const auto found = macros_.table_.find(name);
    return found == macros_.table_.end() || (shapers_only_ && !found->second.shapes_line) ? nullptr : &found->second;
  }

  void drop_finished_bodies() {
    for (; !bodies_.empty() && bodies_.back().at == bodies_.back().text.size(); bodies_.pop_back()) {
      bodies_.back().macro->expanding = false;
    }
  }

  /// The next lexeme, or nothing at the end.
  std::string_view take() {
    drop_finished_bodies();
    const std::string_view text = bodies_.empty() ? source_ : bodies_.back().text;
    std::size_t& at = bodies_.empty() ? source_at_ : bodies_.back().at;
    if (at == text.size()) return {};
    const std::size_t begin = std::exchange(at, lexeme_end(text, at));
    return text.substr(begin, at - begin);
  }

  [[nodiscard]] bool parenthesis_follows() const {
    for (auto body = bodies_.rbegin(); body != bodies_.rend(); ++body) {
      const std::size_t next = skip_blanks(body->text, body->at);
      if (next < body->text.size()) return body->text[next] == '(';
    }
    return peek(source_, skip_blanks(source_, source_at_)) == '(';
  }

  void charge(std::size_t bytes) {
    if (bytes > macros_.allowance_ || depth_ + bodies_.size() > kMaxNesting) {
      macros_.diagnostics_.report(msg::kExpansionTooLarge, where_);
      throw AbandonFile{};
    }
    macros_.allowance_ -= bytes;
  }

  /// Replaces a use of `macro`, or tells that its name stays.
  bool enter(const std::string& name, Macro& macro, std::string& out) {
    if (macro.expanding) out += kInert;
    if (macro.expanding || (macro.takes_arguments && !parenthesis_follows())) return false;
    charge(kCostOfUse);
    if (name == "__LINE__") {
      out += std::to_string(where_.line);
    } else if (name == "__FILE__") {
      out += as_string_constant(macros_.sources_.name(where_.file));
    } else if (const auto arguments = macro.takes_arguments ? take_arguments(name, macro) : Arguments{}) {
      bodies_.push_back({substitute(macro, *arguments), 0, &macro});
      macro.expanding = true;
    } else {
      return false;
    }
    return true;
  }

  std::optional<Arguments> take_arguments(const std::string& name, const Macro& macro) {
    while (take() != "(") continue;
    const std::size_t wanted = macro.parameters.size();
    Arguments arguments(1);
    int depth = 0;
    for (std::string_view word = take(); depth > 0 || word != ")"; word = take()) {
      if (word.empty()) {
        macros_.diagnostics_.report(msg::kUnclosedMacroCall, where_, name);
        return std::nullopt;
      }
      charge(word.size());
      if (word == "(" || word == "[") ++depth;
      if (word == ")" || word == "]") --depth;
      if (word == "," && depth == 0 && (!macro.variadic || arguments.size() < wanted)) {
        arguments.emplace_back();
      } else {
        arguments.back() += word;
      }
    }
    for (std::string& argument : arguments) argument = std::string(trim(argument));
    if (wanted == 0 && arguments == Arguments(1)) arguments.clear();
    if (macro.variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
    if (arguments.size() == wanted) return arguments;
    macros_.diagnostics_.report(msg::kMacroArgumentCount, where_, name, wanted, arguments.size());
    return std::nullopt;
  }

  std::string expanded(std::string_view argument) {
    Expansion inner(macros_, argument, shapers_only_, depth_ + 1);
    std::string out;
    std::size_t copied = 0;
    for (; inner.seek_macro(); copied = inner.position()) {
      out += argument.substr(copied, inner.position() - copied);
      out += inner.expand_use(where_);
    }
    return out.append(argument.substr(copied));
  }

  std::string substitute(const Macro& macro, const Arguments& arguments) {
    const std::string_view body = macro.body;
    const auto argument_for = [&](std::string_view word) -> const std::string* {
      const auto found = std::find(macro.parameters.begin(), macro.parameters.end(), word);
      return found == macro.parameters.end() ? nullptr : &arguments[found - macro.parameters.begin()];
    };
    std::string out;
    bool pasting = false;
    for (std::size_t at = 0, end = 0; at < body.size(); at = end) {
      end = lexeme_end(body, at);
      const std::size_t next = skip_blanks(body, end);
      if (has_at(body, next, "##") && is_blank(body[at])) continue;
      if (has_at(body, at, "##")) {
        pasting = true;
        end = skip_blanks(body, at + 2);
        continue;
      }
      std::string piece(body.substr(at, end - at));
      if (const std::string* quoted = piece == "#" ? argument_for(first_word(body.substr(end))) : nullptr) {
        piece = as_string_constant(*quoted);
        end = skip_name(body, next);
      } else if (const std::string* argument = argument_for(piece)) {
        piece = pasting || has_at(body, next, "##") ? without_inert_marks(*argument) : expanded(*argument);
        // `, ## __VA_ARGS__` loses its comma when there are no further arguments.
        const bool none_further = macro.variadic && argument == &arguments.back() && piece.empty();
        if (pasting && none_further && peek(out, out.size() - 1) == ',') out.pop_back();
      }
      charge(piece.size());
      out += piece;
      pasting = false;
    }
    return out;
  }

  Macros& macros_;
  bool shapers_only_;
  std::size_t depth_;
  std::string_view source_;
  std::size_t source_at_ = 0;
  std::vector<Body> bodies_;
  Location where_;
};

Macros::Macros(const SourceSet& sources, Diagnostics& diagnostics) : sources_(sources), diagnostics_(diagnostics) {
  store("__LINE__", {});
  store("__FILE__", {});
}

void Macros::store(std::string_view name, Macro macro) {
  table_.insert_or_assign(names_.emplace_back(name), std::move(macro));
}

void Macros::define(std::string_view definition, Location where) {
  const std::string_view name = first_word(definition);
  if (!starts_name(peek(name, 0))) {
    diagnostics_.report(msg::kMalformedDirective, where, "a macro name", "define");
    return;
  }
  Macro macro;
  std::size_t at = skip_blanks(definition) + name.size();
  macro.takes_arguments = peek(definition, at) == '(';
  for (bool more = macro.takes_arguments; more;) {
    const std::string_view parameter = first_word(definition.substr(++at));
    at = skip_blanks(definition, skip_blanks(definition, at) + parameter.size());
    macro.variadic = has_at(definition, at, "...");
    if (macro.variadic) at = skip_blanks(definition, at + 3);
    if (macro.variadic || !parameter.empty()) {
      macro.parameters.emplace_back(parameter.empty() ? "__VA_ARGS__" : parameter);
    }
    more = peek(definition, at) == ',' && !macro.variadic && !parameter.empty();
    if (!more && peek(definition, at++) != ')') {
      diagnostics_.report(msg::kMalformedDirective, where, "parameter names and ')'", "define");
      return;
    }
  }
  macro.body = without_trailing_comment(trim(definition.substr(at)));
  macro.shapes_line =
      !macro.body.empty() && (macro.body.front() == '!' || macro.body.front() == '&' || macro.body.back() == '&');
  any_shapes_line_ = any_shapes_line_ || macro.shapes_line;
  store(name, std::move(macro));
}

bool Macros::expand_selected(const MappedText& code, bool shapers_only, MappedText& out) {
  allowance_ += code.text().size() * kExpansionPerByte;
  Expansion expansion(*this, code.text(), shapers_only, 0);
  std::size_t copied = 0;
  for (; expansion.seek_macro(); copied = expansion.position()) {
    out.append_part(code, copied, expansion.position());
    const Location where = code.locate(expansion.position());
    out.append_made(without_inert_marks(expansion.expand_use(where)), where);
  }
  out.append_part(code, copied, code.text().size());
  return copied > 0;
}

bool Macros::expand(const MappedText& code, MappedText& out) { return expand_selected(code, false, out); }

std::string Macros::expand(std::string_view code, Location where) {
  MappedText made;
  made.append_made(code, where);
  MappedText out;
  expand(made, out);
  return std::string(out.text());
}

std::size_t Macros::shrinkage(std::string_view line, Location where) {
  std::size_t before = 0;
  std::size_t after = 0;
  for (std::size_t at = 0, end = 0; at < line.size() && line[at] != '!'; at = end) {
    end = continues_name(line[at]) ? skip_name(line, at) : step_over(line, at);
    const auto macro = table_.find(line.substr(at, end - at));
    if (macro == table_.end()) continue;
    if (macro->second.takes_arguments) {
      if (peek(line, skip_blanks(line, end)) != '(') continue;
      // With a blank after it, a list that is still open can be told from one that the line's last character closes.
      end = skip_parentheses(std::string(line) + ' ', skip_blanks(line, end));
      if (end > line.size()) break;
    }
    before += end - at;
    after += expand(line.substr(at, end - at), where).size();
  }
  return before - std::min(before, after);
}

bool Macros::expand_line_shapers(std::string_view line, Location where, MappedText& out) {
  return any_shapes_line_ && expand_selected(MappedText(line, where), true, out);
}

}  // namespace cuf2cu::syntax
