// Tells what kind of statement some tokens form. Fortran reserves no word, so this goes by shape.
#pragma once

#include <string_view>

#include "parse/statement.h"

namespace cuf2cu::syntax {

/// A statement's tokens by index. Past the end, every word is empty.
class Words {
 public:
  explicit Words(const Statement& statement) : statement_(&statement) {}

  [[nodiscard]] std::size_t size() const { return statement_->tokens.size(); }
  std::string_view operator[](std::size_t i) const {
    return i < size() ? statement_->word(statement_->tokens[i]) : std::string_view();
  }
  [[nodiscard]] bool is(std::size_t i, TokenKind kind) const {
    return i < size() && statement_->tokens[i].kind == kind;
  }
  [[nodiscard]] bool is_name(std::size_t i) const { return is(i, TokenKind::Name); }

  /// The index after the bracketed group that opens at `i`; `i` if none does.
  [[nodiscard]] std::size_t after_group(std::size_t i) const;
  /// Where the action of a one-line IF starts; 0 in any other statement.
  [[nodiscard]] std::size_t action() const { return (*this)[0] == "if" ? after_group(1) : 0; }
  /// The index after the name of a type at `i`: one word, or two as in `double precision`.
  [[nodiscard]] std::size_t after_type_name(std::size_t i) const;
  /// The index after the name of a type at `i` and its parameters.
  [[nodiscard]] std::size_t after_type(std::size_t i) const;
  /// The index after the type or other prefix of a procedure at `i`; `i` if there is none.
  [[nodiscard]] std::size_t after_prefix(std::size_t i) const;

 private:
  const Statement* statement_;
};

struct Classified {
  StatementKind kind = StatementKind::Other;
  std::size_t body = 0;  ///< The index after the opening keywords; for a procedure, that of its name.
};

/// Classifies the tokens from `first` on, which follow any construct name.
Classified classify(const Statement& statement, std::size_t first);

/// Drops the comma of a declaration such as `integer, n`, which NVIDIA's compiler allows. Tells if there was one.
bool drop_stray_comma(Statement& declaration);

// These take words in lower case and without blanks.
bool is_intrinsic_type(std::string_view word);
bool opens_type(std::string_view word);
bool is_procedure_prefix(std::string_view word);
/// Whether `words` can open a statement.
bool is_keyword_phrase(std::string_view words);

}  // namespace cuf2cu::syntax
