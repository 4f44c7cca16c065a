// C++ expressions as text, with just enough structure to place parentheses and to simplify index arithmetic.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cuf2cu::device {

enum class Precedence : std::uint8_t { Conditional, Or, And, Equality, Relational, Sum, Product, Prefix, Primary };

struct Code {
  std::string text;
  Precedence precedence = Precedence::Primary;
  std::optional<std::int64_t> constant;
  /// When the text is `term + addend`, so that further constants can join the addend.
  std::string term;
  Precedence term_precedence = Precedence::Primary;
  std::int64_t addend = 0;
  /// When the text is `bool(stored)`: what may stand for it where C++ converts to `bool` by itself.
  std::string stored;

  Code() = default;
  Code(std::string written, Precedence binding = Precedence::Primary)  // NOLINT(google-explicit-constructor)
      : text(std::move(written)), precedence(binding) {}
  static Code number(std::int64_t value);

  /// The text, in parentheses if it binds less tightly than `context`.
  [[nodiscard]] std::string within(Precedence context) const;
  /// A constant or a plain name, which may be repeated at no cost.
  [[nodiscard]] bool simple() const;
  /// For use as a condition.
  [[nodiscard]] Code tested() const { return stored.empty() ? *this : Code(stored, Precedence::Prefix); }
};

Code binary(Code left, std::string_view op, const Code& right);
Code prefix(std::string_view op, const Code& given);
Code conditional(const Code& test, const Code& yes, const Code& no);
Code call(std::string_view function, const std::vector<Code>& arguments);
Code member(const Code& object, std::string_view name);
Code element(const Code& array, const Code& index);
Code address_of(const Code& variable);
/// `a` for `&a[0]`.
Code decayed(const Code& address);
std::string joined(const std::vector<Code>& items);

/// These fold constants, and drop a term of 0 or a factor of 1.
Code operator+(const Code& a, const Code& b);
Code operator-(const Code& a, const Code& b);
Code operator*(const Code& a, const Code& b);

/// A C++ string literal with exactly these bytes.
std::string quoted(std::string_view bytes);

}  // namespace cuf2cu::device

template <>
struct fmt::formatter<cuf2cu::device::Code> : fmt::formatter<std::string_view> {
  auto format(const cuf2cu::device::Code& code, fmt::format_context& context) const {
    return fmt::formatter<std::string_view>::format(code.text, context);
  }
};
