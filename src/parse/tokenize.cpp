#include "parse/tokenize.h"

#include "parse/characters.h"
#include "parse/input_limits.h"
#include "parse/messages.h"

namespace cuf2cu::syntax {
namespace {

std::size_t skip_kind_suffix(std::string_view text, std::size_t at) {
  return peek(text, at) == '_' && continues_name(peek(text, at + 1)) ? skip_name(text, at) : at;
}

bool is_boz_letter(char c) { return c == 'b' || c == 'o' || c == 'z' || c == 'x'; }

Lexeme scan_number(std::string_view text, std::size_t at) {
  if (const std::size_t end = hollerith_end(text, at); end > at) return {TokenKind::String, end};
  TokenKind kind = TokenKind::Integer;
  at = skip_digits(text, at);
  if (peek(text, at) == '_' && is_quote(peek(text, at + 1)))
    return {TokenKind::String, text_constant_end(text, at + 1)};
  if (peek(text, at) == '.' && dot_operator_end(text, at) == at) {
    kind = TokenKind::Real;
    at = skip_digits(text, at + 1);
  }
  if (const char letter = peek(text, at); letter == 'e' || letter == 'd' || letter == 'q') {
    const std::size_t digits = at + (peek(text, at + 1) == '+' || peek(text, at + 1) == '-' ? 2 : 1);
    if (is_digit(peek(text, digits))) {
      kind = TokenKind::Real;
      at = skip_digits(text, digits);
    }
  }
  return {kind, skip_kind_suffix(text, at)};
}

std::size_t punctuation_size(std::string_view text, std::size_t at) {
  const char next = peek(text, at + 1);
  switch (text[at]) {
    case '<':
    case '>':
      if (next == text[at] && peek(text, at + 2) == next) return 3;
      return next == '=' || (text[at] == '<' && next == '>') ? 2 : 1;
    case '=': return next == '=' || next == '>' ? 2 : 1;
    case '/': return next == '/' || next == '=' ? 2 : 1;
    case '*':
    case ':':
    case '.': return next == text[at] ? 2 : 1;
    default: return 1;
  }
}

struct Lookalike {
  std::string_view bytes;
  const Message* message;
  std::string_view shown;
};

// UTF-8 first, then Latin-1 and Windows-1252.
constexpr Lookalike kLookalikes[] = {
    {"\u2018", &msg::kCurlyQuote, "\u2018"},      {"\u2019", &msg::kCurlyQuote, "\u2019"},
    {"\u201C", &msg::kCurlyQuote, "\u201C"},      {"\u201D", &msg::kCurlyQuote, "\u201D"},
    {"\u201E", &msg::kCurlyQuote, "\u201E"},      {"\u2013", &msg::kTypographicDash, "\u2013"},
    {"\u2014", &msg::kTypographicDash, "\u2014"}, {"\u2212", &msg::kTypographicDash, "\u2212"},
    {"\u00A0", &msg::kNonBreakingSpace, ""},      {"\u202F", &msg::kNonBreakingSpace, ""},
    {"\u200B", &msg::kNonBreakingSpace, ""},      {"\uFEFF", &msg::kNonBreakingSpace, ""},
    {"\u3000", &msg::kNonBreakingSpace, ""},      {"\xA0", &msg::kNonBreakingSpace, ""},
    {"\x91", &msg::kCurlyQuote, "\u2018"},        {"\x92", &msg::kCurlyQuote, "\u2019"},
    {"\x93", &msg::kCurlyQuote, "\u201C"},        {"\x94", &msg::kCurlyQuote, "\u201D"},
};

void report_stray(std::string_view rest, Location where, Diagnostics& diagnostics) {
  for (const Lookalike& lookalike : kLookalikes) {
    if (has_at(rest, 0, lookalike.bytes)) {
      diagnostics.report(*lookalike.message, where, lookalike.shown);
      return;
    }
  }
  const auto byte = static_cast<unsigned char>(rest[0]);
  std::string shown = fmt::format("'{}'", rest[0]);
  if (byte < ' ' || byte == 0x7F) shown = fmt::format("the control character {:#04x}", byte);
  if (byte > 0x7F) shown = "a character that is not ASCII";
  diagnostics.report(msg::kStrayCharacter, where, shown);
}

bool has_lost_asterisks(const Statement& statement, Diagnostics& diagnostics) {
  const std::vector<Token>& tokens = statement.tokens;
  for (std::size_t i = 0; i + 3 < tokens.size(); ++i) {
    const auto word = [&](std::size_t ahead) { return statement.word(tokens[i + ahead]); };
    if (word(2) == "," && word(1) == "(" && word(3) == ")" && is_one_of(word(0), {"read", "write"})) {
      diagnostics.report(msg::kLostAsterisks, tokens[i + 2].where, word(0));
      return true;
    }
  }
  return false;
}

}  // namespace

Lexeme scan_token(std::string_view folded, std::size_t at) {
  const char c = folded[at];
  if (starts_name(c)) {
    const std::size_t end = skip_name(folded, at);
    if (!is_quote(peek(folded, end))) return {TokenKind::Name, end};
    if (end == at + 1 && is_boz_letter(c)) return {TokenKind::Boz, text_constant_end(folded, end)};
    if (folded[end - 1] == '_') return {TokenKind::String, text_constant_end(folded, end)};
    return {TokenKind::Name, end};
  }
  if (is_digit(c) || (c == '.' && is_digit(peek(folded, at + 1)))) return scan_number(folded, at);
  if (is_quote(c)) {
    const std::size_t end = text_constant_end(folded, at);
    const bool boz = is_boz_letter(peek(folded, end)) && !continues_name(peek(folded, end + 1));
    return boz ? Lexeme{TokenKind::Boz, end + 1} : Lexeme{TokenKind::String, end};
  }
  if (const std::size_t end = dot_operator_end(folded, at); end > at) {
    if (!is_one_of(folded.substr(at, end - at), {".true.", ".false."})) return {TokenKind::DotOperator, end};
    return {TokenKind::Logical, skip_kind_suffix(folded, end)};
  }
  return {TokenKind::Punctuation, at + punctuation_size(folded, at)};
}

bool tokenize(Statement& statement, const MappedText& origin, std::size_t offset, std::size_t room,
              Diagnostics& diagnostics) {
  const std::string_view text = statement.folded;
  statement.tokens.reserve(std::min(text.size(), room + 1));
  const std::string_view punctuation =
      statement.kind == StatementKind::OpenMp ? "(),=+-*/:%<>[].{}" : "(),=+-*/:%<>[].";
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); at = skip_blanks(text, at)) {
    const Lexeme lexeme = scan_token(text, at);
    const Location where = origin.locate(offset + at);
    const char c = text[at];
    if (lexeme.end > text.size()) {
      diagnostics.report(msg::kUnclosedString, where);
      return false;
    }
    if (lexeme.kind == TokenKind::Punctuation && punctuation.find(c) == kNowhere) {
      report_stray(text.substr(at), where, diagnostics);
      return false;
    }
    if ((c == ')' || c == ']') && depth > 0) --depth;
    if ((c == '(' || c == '[') && ++depth > kMaxNesting) {
      diagnostics.report(msg::kNestingTooDeep, where, kMaxNesting);
      return false;
    }
    const Span span{static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(lexeme.end)};
    statement.tokens.push_back({lexeme.kind, span, where});
    if (statement.tokens.size() > room) return false;
    at = lexeme.end;
  }
  statement.tokens.shrink_to_fit();  // tokens are most of a translation's memory
  return !has_lost_asterisks(statement, diagnostics);
}

bool is_format(std::string_view text) {
  constexpr std::string_view kFormat = "format";
  if (!has_at(text, 0, kFormat)) return false;
  const std::size_t open = skip_blanks(text, kFormat.size());
  if (peek(text, open) != '(') return false;
  const char after = peek(text, skip_blanks(text, skip_parentheses(text, open)));
  return after != '=' && after != '%' && after != '(';
}

}  // namespace cuf2cu::syntax
