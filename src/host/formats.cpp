#include "host/formats.h"

#include "parse/classify.h"

namespace cuf2cu::host {
namespace {

/// The position of the token that starts the statement's format; 0 if it has none.
std::size_t format_position(const syntax::Words& words) {
  const std::size_t start = words.action();
  if (words[start] == "print") return start + 1;
  if (words[start] != "write" && words[start] != "read") return 0;
  const std::size_t end = words.after_group(start + 1);
  int item = 0;
  for (std::size_t i = start + 2; i < end; i = std::max(i + 1, words.after_group(i))) {
    if (words[i] == "fmt" && words[i + 1] == "=") return i + 2;
    if (words[i] == "," && ++item == 1 && words[i + 2] != "=") return i + 1;
  }
  return 0;
}

/// Takes the literal with its quotes. Finds open brackets and strings, and marks that no descriptor has.
bool is_malformed(std::string_view literal) {
  constexpr std::string_view kMarks = " ,./:$+-";
  const std::string_view text = literal.substr(1, literal.size() - 2);
  const auto next_mark = [&](std::size_t i) {
    i = text.find_first_not_of(' ', i);
    return i < text.size() ? text[i] : ' ';
  };
  if (next_mark(0) != '(') return true;
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == literal.front()) ++i;
    if (quote != 0 || c == '\'' || c == '"') {
      quote = quote == 0 ? c : c == quote ? '\0' : quote;
    } else if (c == '(' || c == ')') {
      if ((depth += c == '(' ? 1 : -1) == 0) return false;
    } else if (c == '*' ? next_mark(i + 1) != '('
                        : std::isalnum(static_cast<unsigned char>(c)) == 0 && kMarks.find(c) == kMarks.npos) {
      return true;
    }
  }
  return true;
}

/// Blanks each comma that follows another or an opening bracket.
std::string without_spare_commas(std::string_view format) {
  std::string text(format);
  char quote = 0;
  char previous = 0;
  for (char& c : text) {
    const bool opens_hollerith = (c == 'h' || c == 'H') && std::isdigit(static_cast<unsigned char>(previous)) != 0;
    if (quote == 0 && opens_hollerith) break;
    if (quote != 0 || c == '\'' || c == '"') quote = quote == 0 ? c : c == quote ? '\0' : quote;
    if (quote == 0 && c == ',' && (previous == ',' || previous == '(')) c = ' ';
    if (c != ' ') previous = c;
  }
  return text;
}

}  // namespace

void mend_format(Shim& shim, int index) {
  const syntax::Statement& statement = shim.unit.statements[index];
  if (statement.kind == syntax::StatementKind::Format) {
    if (std::string text = without_spare_commas(statement.text); text != statement.text) shim.replace(index, {text});
    return;
  }
  const syntax::Words words(statement);
  const std::size_t at = format_position(words);
  if (at == 0 || !words.is(at, syntax::TokenKind::String) || words[at + 1] == "//") return;
  const std::string_view literal = statement.spelling(statement.tokens[at].span);
  const std::string_view inside = literal.substr(1, literal.size() - 2);
  const std::string mended = without_spare_commas(inside);
  if (inside.find(literal.front()) == std::string_view::npos && mended != inside)
    shim.substitute(index, inside, mended);
  // Trailing blanks mean nothing in a format, and gfortran cannot count these.
  if (is_malformed(literal))
    shim.substitute(index, literal, fmt::format("{} // repeat(' ', command_argument_count())", literal));
}

}  // namespace cuf2cu::host
