// The typed tree: expressions with resolved symbols, types, shapes and explicit conversions, and the statements of
// device code. Device code yields only valid trees; in host code, what analysis cannot follow is `Opaque`.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "parse/statement.h"
#include "sema/types.h"

namespace cuf2cu::sema {

struct Intrinsic;
struct Procedure;
struct Scope;
struct Symbol;

/// One extent per dimension, each possibly `kUnknown`.
using Shape = std::vector<std::int64_t>;

/// The number of elements, or `kUnknown`.
std::int64_t element_count(const Shape& shape);

struct Expr {
  enum class Kind : std::uint8_t {
    Opaque,       // items: whatever lies inside; text: the name of what is called or indexed, if anything is
    Absent,       // an omitted argument or bound
    Literal,      // integer (a logical too), number or text
    Variable,     // symbol, which may be a named constant
    Component,    // symbol; items: the parent
    Subscripted,  // items: the array, then a scalar, vector or Range for each dimension
    Range,        // items: lower, upper, step
    Substring,    // items: the string, lower, upper
    ComplexPart,  // text: `re` or `im`; items: the complex variable
    Convert,      // items: the operand
    Parentheses,  // items: the operand
    Unary,        // text: `-` or `.not.`; items: the operand
    Binary,       // text: the operator; items: operands of one type, except for an integer exponent and a real beside a
                  // complex; integer: 1 if it stands for an integer that was written as a condition
    Call,         // procedure; items: one for each dummy; symbol: the generic or binding that named it, if any
    Intrinsic,    // intrinsic; items: one for each parameter
    Constructor,  // text: `mixed` if the values were written in several types;
                  // items: values and ImpliedDos; integer: 1 for a folded constant, which has an item an element
    ImpliedDo,    // symbol; items: first, last, step, then the values
    Structure,    // items: one for each of `DerivedType::components`; Absent where there is no value
    Procedure,    // symbol: a procedure's name, used as an argument
  };

  Kind kind = Kind::Opaque;
  bool rank_known = true;
  Location where;
  Type type;
  Shape shape;
  std::vector<const Expr*> items;
  Symbol* symbol = nullptr;
  sema::Procedure* procedure = nullptr;
  const sema::Intrinsic* intrinsic = nullptr;
  std::int64_t integer = 0;
  std::complex<double> number;
  std::string text;
  /// The argument of the inquiry, such as `size(a)`, that this constant answers.
  const Expr* inquired = nullptr;

  std::uint64_t serial = 0;  ///< Counts the expressions of a translation, whose addresses may be used again.
  syntax::Span span;
  std::string spelled;     ///< In a kernel loop, the text of a designator or call, for the host to evaluate.
  syntax::Span name_span;  ///< Of a call's procedure or binding name.

  [[nodiscard]] bool is(Kind other) const { return kind == other; }
  [[nodiscard]] bool absent() const { return is(Kind::Absent); }
  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] const Expr& item(std::size_t index) const { return *items[index]; }
};

/// A variable or a part of one.
bool is_designator(const Expr& expr);
/// A call of a function that gives a pointer, and so names data as a designator does.
bool is_pointer_result(const Expr& expr);
inline bool names_data(const Expr& expr) { return is_designator(expr) || is_pointer_result(expr); }
/// The variable that a designator is part of, or null.
Symbol* root_symbol(const Expr& expr);
/// The same as an expression; `designator` must be one.
const Expr& root_of(const Expr& designator);
/// The symbol of a whole variable or component, or null.
Symbol* whole_symbol(const Expr& expr);
/// The last variable or component that a designator names, or null.
Symbol* last_symbol(const Expr& expr);
/// Where the data of a designator or a pointer result lives; `Host` for any other expression.
Space space_of(const Expr& expr);
/// Contiguous, as far as its text and declarations show.
bool simply_contiguous(const Expr& expr);
/// An operation, a conversion or an elemental intrinsic.
bool is_elementwise(const Expr& expr);
bool has_vector_subscript(const Expr& expr);
/// For a part of every element of an array, such as `a(1:n)%x`, that array; else null.
const Expr* parent_array(const Expr& expr);
/// Whether two expressions are written alike.
bool same_expression(const Expr& a, const Expr& b);
/// Whether `test` holds for `expr` or anything in it.
bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test);

struct Stmt;
using Block = std::vector<Stmt>;

struct Branch {
  std::vector<const Expr*> tests;  ///< None for `else`, `elsewhere`, `case default` and a plain body.
  Block body;
  Location where;
  const syntax::Statement* source = nullptr;  ///< Of an `if` or `else if` that opens it.
};

struct Stmt {
  enum class Kind : std::uint8_t {
    Assign,         // exprs: target, value
    PointerAssign,  // exprs: pointer (Subscripted when it gives bounds), target (Absent to nullify)
    Call,           // exprs: a Call or an Intrinsic; text: `=` for a defined assignment
    If,             // branches, each with its condition
    CountedLoop,    // exprs: index, first, last, step; one branch; text: `concurrent` for a level of that
    WhileLoop,      // one branch, with the condition if there is one
    Select,         // exprs: selector; branches with values and Ranges
    Where,          // branches, each with its mask
    Forall,         // scope; exprs: index, first, last, step for each index; one branch, with any mask
    Scoped,         // scope of a `block`, `associate` or `do concurrent`; exprs: the selectors; one branch
    Exit,           // target
    Cycle,          // target
    Goto,           // target: a label
    Continue,
    Return,
    Stop,        // exprs: the code, if any; text: `STOP` or `ERROR STOP`
    Print,       // exprs: items and ImpliedDos
    Allocate,    // exprs: object (Subscripted by its bounds), source, stat; text: `mold` if the source is only that;
                 // target: 1 when an earlier object of the same statement has already set stat
    Deallocate,  // likewise
    Atomic,      // exprs: the variable, its new value, and the local that stands there for its old one and receives it
    // These stand in a loop whose iterations are run by teams of threads, and each has one branch.
    Leader,     // run by the team's first thread
    Teamwork,   // holds a loop that is `spread`
    TeamTotal,  // likewise; exprs: a variable that the loop reduces; text: the spelling of its Reducer
  };

  Kind kind = Kind::Continue;
  std::vector<const Expr*> exprs;
  std::vector<Branch> branches;
  Scope* scope = nullptr;
  int id = 0;      ///< Of a construct, unique in its procedure.
  int target = 0;  ///< A construct's id, or a label.
  int label = 0;
  int unroll = -1;      ///< From `!dir$ unroll`: the count, or 0 for all.
  bool spread = false;  ///< The threads of a team take the loop's iterations in turn.
  std::string text;
  Location where;
  const syntax::Statement* source = nullptr;  ///< For its comments; null when another Stmt carries them.
};

/// Calls `visit` on every statement of `block`, outer ones first.
void for_each_statement(const Block& block, const std::function<void(const Stmt&)>& visit);
/// Calls `visit` on a statement's own expressions and tests.
void for_each_expression(const Stmt& statement, const std::function<void(const Expr&)>& visit);

}  // namespace cuf2cu::sema
