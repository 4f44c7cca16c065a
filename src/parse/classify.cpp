#include "parse/classify.h"

#include <unordered_map>

#include "parse/characters.h"

namespace cuf2cu::syntax {
namespace {

using K = StatementKind;

/// What has to follow a phrase for it to be one.
enum class Then : std::uint8_t { Anything, Parenthesis, Nothing };

struct Phrase {
  StatementKind kind;
  Then then;
};

/// The keywords that open statements, without the blanks that may separate them.
const std::unordered_map<std::string_view, Phrase>& phrases() {
  static const auto table = [] {
    std::unordered_map<std::string_view, Phrase> all;
    const auto add = [&](K kind, std::initializer_list<std::string_view> spellings, Then then = Then::Anything) {
      for (const std::string_view spelling : spellings) all.emplace(spelling, Phrase{kind, then});
    };
    add(K::Program, {"program"});
    add(K::Module, {"module"});
    add(K::Submodule, {"submodule"});
    add(K::BlockData, {"blockdata"});
    add(K::Subroutine, {"subroutine"});
    add(K::Function, {"function"});
    add(K::ModuleProcedure, {"moduleprocedure"});
    add(K::Entry, {"entry"});
    add(K::Contains, {"contains"});
    add(K::EndUnit, {"end"}, Then::Nothing);
    add(K::EndUnit,
        {"endprogram", "endmodule", "endsubmodule", "endblockdata", "endsubroutine", "endfunction", "endprocedure"});
    add(K::Interface, {"interface", "abstractinterface"});
    add(K::EndInterface, {"endinterface"});
    add(K::Type, {"type"});
    add(K::EndType, {"endtype"});
    add(K::Enum, {"enum"});
    add(K::EndEnum, {"endenum"});
    add(K::Use, {"use"});
    add(K::Import, {"import"});
    add(K::Implicit, {"implicit", "implicitnone"});
    add(K::Declaration, {"integer", "real", "complex", "logical", "character", "byte", "doubleprecision",
                         "doublecomplex", "class", "procedure", "final", "enumerator"});
    add(K::Attribute, {"allocatable", "asynchronous", "attributes", "automatic", "bind",      "codimension",
                       "contiguous",  "dimension",    "external",   "intent",    "intrinsic", "optional",
                       "parameter",   "pointer",      "private",    "protected", "public",    "save",
                       "sequence",    "static",       "target",     "value",     "volatile"});
    add(K::Generic, {"generic"});
    add(K::Common, {"common"});
    add(K::Equivalence, {"equivalence"});
    add(K::Namelist, {"namelist"});
    add(K::Data, {"data"});
    add(K::Call, {"call"});
    add(K::If, {"if"});
    add(K::ElseIf, {"elseif"});
    add(K::Else, {"else"});
    add(K::EndIf, {"endif"});
    add(K::Do, {"do"});
    add(K::EndDo, {"enddo"});
    add(K::SelectCase, {"selectcase"});
    add(K::SelectType, {"selecttype"});
    add(K::SelectRank, {"selectrank"});
    add(K::Case, {"case"}, Then::Parenthesis);
    add(K::Case, {"casedefault"});
    add(K::TypeGuard, {"typeis", "classis"}, Then::Parenthesis);
    add(K::TypeGuard, {"classdefault"});
    add(K::RankGuard, {"rank"}, Then::Parenthesis);
    add(K::RankGuard, {"rankdefault"});
    add(K::EndSelect, {"endselect"});
    add(K::Where, {"where"}, Then::Parenthesis);
    add(K::ElseWhere, {"elsewhere"});
    add(K::EndWhere, {"endwhere"});
    add(K::Forall, {"forall"}, Then::Parenthesis);
    add(K::EndForall, {"endforall"});
    add(K::Associate, {"associate"});
    add(K::EndAssociate, {"endassociate"});
    add(K::Block, {"block"}, Then::Nothing);
    add(K::EndBlock, {"endblock"});
    add(K::Exit, {"exit"});
    add(K::Cycle, {"cycle"});
    add(K::Goto, {"goto"});
    add(K::Continue, {"continue"});
    add(K::Return, {"return"});
    add(K::Stop, {"stop"});
    add(K::ErrorStop, {"errorstop"});
    add(K::Allocate, {"allocate"});
    add(K::Deallocate, {"deallocate"});
    add(K::Nullify, {"nullify"}, Then::Parenthesis);
    add(K::InputOutput,
        {"print", "read", "write", "open", "close", "inquire", "rewind", "backspace", "endfile", "flush", "wait"});
    return all;
  }();
  return table;
}

/// The longest phrase of up to three words at `first`.
Classified opening_phrase(const Words& words, std::size_t first) {
  Classified found{K::Other, first};
  std::string joined;
  for (std::size_t i = first; i < first + 3 && words.is_name(i); ++i) {
    const auto phrase = phrases().find(joined += words[i]);
    if (phrase == phrases().end()) continue;
    const Then then = phrase->second.then;
    if (then == Then::Anything || words[i + 1] == (then == Then::Parenthesis ? "(" : "")) {
      found = {phrase->second.kind, i + 1};
    }
  }
  return found;
}

std::size_t after_designator(const Words& words, std::size_t first) {
  for (std::size_t i = first + 1;;) {
    const std::size_t next = words[i] == "%" ? i + 2 : words.after_group(i);
    if (next == i) return i;
    i = next;
  }
}

StatementKind kind_of_if(const Words& words, std::size_t after_condition) {
  if (words.is(after_condition, TokenKind::Integer)) return K::ArithmeticIf;
  const std::string_view next = words[after_condition + 1];
  const bool assigns_to_then = is_one_of(next, {"=", "=>", "(", "%"});
  return words[after_condition] == "then" && !assigns_to_then ? K::IfThen : K::If;
}

/// Tells apart the statements that open with the same words.
StatementKind refined(const Words& words, Classified phrase) {
  const std::string_view next = words[phrase.body];
  switch (phrase.kind) {
    case K::If: return next.empty() ? K::Other : kind_of_if(words, words.after_group(phrase.body));
    case K::Where: return words.after_group(phrase.body) == words.size() ? K::WhereBlock : K::Where;
    case K::Forall: return words.after_group(phrase.body) == words.size() ? K::ForallBlock : K::Forall;
    case K::Attribute: return next == "(" && words[phrase.body - 1] == "pointer" ? K::CrayPointer : K::Attribute;
    case K::Goto: return words.is_name(phrase.body) ? K::Other : K::Goto;
    case K::Type:
      if (next == "(") return K::Declaration;
      return next == "," || next == "::" || words.is_name(phrase.body) ? K::Type : K::Other;
    default: return phrase.kind;
  }
}

}  // namespace

bool is_intrinsic_type(std::string_view word) {
  return is_one_of(word,
                   {"integer", "real", "complex", "logical", "character", "doubleprecision", "doublecomplex", "byte"});
}

bool opens_type(std::string_view word) {
  return is_intrinsic_type(word) || is_one_of(word, {"double", "type", "class"});
}

bool is_procedure_prefix(std::string_view word) {
  return is_one_of(word, {"attributes", "pure", "impure", "elemental", "recursive", "non_recursive", "module",
                          "launch_bounds", "cluster_dims"});
}

bool is_keyword_phrase(std::string_view words) { return phrases().count(words) != 0; }

std::size_t Words::after_group(std::size_t i) const {
  for (int depth = 0; i < size(); ++i) {
    const char c = statement_->folded[statement_->tokens[i].span.begin];
    if (c == '(' || c == '[') ++depth;
    if (depth == 0) break;
    if ((c == ')' || c == ']') && --depth == 0) return i + 1;
  }
  return i;
}

std::size_t Words::after_type_name(std::size_t i) const {
  return (*this)[i] == "double" && is_one_of((*this)[i + 1], {"precision", "complex"}) ? i + 2 : i + 1;
}

std::size_t Words::after_type(std::size_t i) const {
  i = after_type_name(i);
  return (*this)[i] == "*" ? std::max(i + 2, after_group(i + 1)) : after_group(i);
}

std::size_t Words::after_prefix(std::size_t i) const {
  if (opens_type((*this)[i])) return after_type(i);
  return is_procedure_prefix((*this)[i]) ? after_group(i + 1) : i;
}

bool drop_stray_comma(Statement& declaration) {
  const Words words(declaration);
  const std::size_t comma = words.after_type(0);
  if (words[comma] != "," || !words.is_name(comma + 1)) return false;
  for (std::size_t i = comma; i < words.size(); ++i) {
    if (words[i] == "::" || (words.is_name(i) && words.is_name(words.after_group(i + 1)))) return false;
  }
  const std::size_t at = declaration.tokens[comma].span.begin;
  declaration.text[at] = declaration.folded[at] = ' ';
  declaration.tokens.erase(declaration.tokens.begin() + static_cast<std::ptrdiff_t>(comma));
  return true;
}

Classified classify(const Statement& statement, std::size_t first) {
  const Words words(statement);
  if (!words.is_name(first)) return {K::Other, first};

  const std::string_view after_target = words[after_designator(words, first)];
  if (after_target == "=") return {K::Assignment, first};
  if (after_target == "=>") return {K::PointerAssignment, first};

  std::size_t keyword = first;
  for (std::size_t next = words.after_prefix(keyword); next != keyword; next = words.after_prefix(keyword)) {
    keyword = next;
  }
  if (words.is_name(keyword + 1)) {
    if (words[keyword] == "subroutine") return {K::Subroutine, keyword + 1};
    if (words[keyword] == "function") return {K::Function, keyword + 1};
  }

  const Classified phrase = opening_phrase(words, first);
  return {refined(words, phrase), phrase.body};
}

}  // namespace cuf2cu::syntax
