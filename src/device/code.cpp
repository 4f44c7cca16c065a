#include "device/code.h"

#include <algorithm>
#include <cctype>

namespace cuf2cu::device {
namespace {

Precedence precedence_of(std::string_view op) {
  if (op == "||") return Precedence::Or;
  if (op == "&&") return Precedence::And;
  if (op == "==" || op == "!=") return Precedence::Equality;
  if (op == "+" || op == "-") return Precedence::Sum;
  return op[0] == '<' || op[0] == '>' ? Precedence::Relational : Precedence::Product;
}

Precedence tighter(Precedence precedence) { return static_cast<Precedence>(static_cast<int>(precedence) + 1); }

bool small(const Code& code) { return code.constant && *code.constant > INT32_MIN && *code.constant <= INT32_MAX; }

/// A sum as its variable part, if it has one, and its constant part.
std::pair<std::optional<Code>, std::int64_t> split(const Code& code) {
  if (small(code)) return {std::nullopt, *code.constant};
  return {code.addend != 0 ? Code(code.term, code.term_precedence) : code, code.addend};
}

bool is_negated(const Code& code) {
  return code.precedence == Precedence::Prefix && code.text[0] == '-' && !code.constant;
}

Code shifted(const std::optional<Code>& term, std::int64_t addend) {
  if (!term || addend == 0) return term.value_or(Code::number(addend));
  Code sum = is_negated(*term) ? binary(Code::number(addend), "-", Code(term->text.substr(1)))
                               : binary(*term, addend < 0 ? "-" : "+", Code::number(std::abs(addend)));
  sum.term = term->text;
  sum.term_precedence = term->precedence;
  sum.addend = addend;
  return sum;
}

}  // namespace

Code Code::number(std::int64_t value) {
  const bool wide = value <= INT32_MIN || value > INT32_MAX;
  Code code(value == INT64_MIN ? "(-9223372036854775807LL - 1)" : fmt::format("{}{}", value, wide ? "LL" : ""),
            value < 0 ? Precedence::Prefix : Precedence::Primary);
  code.constant = value;
  return code;
}

std::string Code::within(Precedence context) const { return precedence < context ? "(" + text + ")" : text; }

bool Code::simple() const {
  return constant || std::all_of(text.begin(), text.end(),
                                 [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
}

Code binary(Code left, std::string_view op, const Code& right) {
  const Precedence precedence = precedence_of(op);
  // Compilers warn of a comparison within a comparison, and of && within ||, unless they are bracketed.
  const auto operand = [&](Code side, Precedence needed) {
    if (precedence <= Precedence::And && !side.stored.empty()) side = side.tested();
    const bool doubtful =
        precedence == Precedence::Or
            ? side.precedence == Precedence::And
            : precedence == Precedence::Equality && (side.precedence <= Precedence::Relational || side.text[0] == '!');
    return doubtful || side.precedence < needed ? "(" + side.text + ")" : std::move(side.text);
  };
  // The left side grows in place, so that a long sum takes linear time.
  std::string text = operand(std::move(left), precedence);
  text.append(" ").append(op).append(" ").append(operand(right, tighter(precedence)));
  return {std::move(text), precedence};
}

Code prefix(std::string_view op, const Code& given) {
  const Code operand = op == "!" ? given.tested() : given;
  return {std::string(op) + operand.within(op == "-" ? Precedence::Primary : Precedence::Prefix), Precedence::Prefix};
}

Code conditional(const Code& test, const Code& yes, const Code& no) {
  return {fmt::format("{} ? {} : {}", test.tested().within(Precedence::Or), yes.within(Precedence::Or), no.text),
          Precedence::Conditional};
}

std::string joined(const std::vector<Code>& items) { return fmt::format("{}", fmt::join(items, ", ")); }

Code call(std::string_view function, const std::vector<Code>& arguments) {
  return fmt::format("{}({})", function, joined(arguments));
}

Code member(const Code& object, std::string_view name) {
  return fmt::format("{}.{}", object.within(Precedence::Primary), name);
}

Code decayed(const Code& address) {
  const std::string& text = address.text;
  const bool first = address.precedence == Precedence::Prefix && text[0] == '&' && text.size() > 4 &&
                     text.compare(text.size() - 3, 3, "[0]") == 0;
  return first ? Code(text.substr(1, text.size() - 4)) : address;
}

Code element(const Code& array, const Code& index) {
  return fmt::format("{}[{}]", decayed(array).within(Precedence::Primary), index);
}

Code address_of(const Code& variable) {
  if (variable.precedence == Precedence::Prefix && variable.text[0] == '*')
    return {variable.text.substr(1), Precedence::Prefix};
  return prefix("&", variable);
}

Code operator+(const Code& a, const Code& b) {
  const auto [x, x_addend] = split(a);
  const auto [y, y_addend] = split(b);
  if (x && y && is_negated(*y)) return shifted(binary(*x, "-", Code(y->text.substr(1))), x_addend + y_addend);
  return shifted(x && y ? binary(*x, "+", *y) : x ? x : y, x_addend + y_addend);
}

Code operator-(const Code& a, const Code& b) {
  const auto [x, x_addend] = split(a);
  const auto [y, y_addend] = split(b);
  if (!y || (x && x->text == y->text)) return shifted(y ? std::nullopt : x, x_addend - y_addend);
  return shifted(x ? binary(*x, "-", *y) : prefix("-", *y), x_addend - y_addend);
}

Code operator*(const Code& a, const Code& b) {
  if (small(a) && small(b)) return Code::number(*a.constant * *b.constant);
  if (a.constant == 0 || b.constant == 0) return Code::number(0);
  if (a.constant == 1 || b.constant == 1) return a.constant == 1 ? b : a;
  if (a.constant == -1) return prefix("-", b);
  return binary(a, "*", b);
}

std::string quoted(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte > '~') {
      text += fmt::format("\\{:03o}", byte);
      continue;
    }
    // The second of two question marks is escaped, lest it start a trigraph.
    if (c == '"' || c == '\\' || (c == '?' && text.back() == '?')) text += '\\';
    text += c;
  }
  return text + '"';
}

}  // namespace cuf2cu::device
