// Turns the syntax of expressions and calls into typed trees.
#pragma once

#include "sema/program.h"

namespace cuf2cu::sema {

/// In host code only CUDA's rules are enforced, and whatever else is wrong or unknown becomes `Opaque`.
/// The body of a kernel loop is device code that may name its host's variables.
enum class Mode : std::uint8_t { Host, Device, Loop };

struct Argument {
  std::string keyword;
  const Expr* value = nullptr;
};
using Arguments = std::vector<Argument>;

class Analyser {
 public:
  /// A kernel loop needs the `statement` that is being analysed.
  Analyser(Program& program, Scope& scope, Mode mode, const syntax::Statement* statement = nullptr)
      : program_(program), scope_(&scope), mode_(mode), statement_(statement) {}

  const Expr& analyse(const syntax::Expr& syntax);
  /// A value or an implied do, as in a constructor, an output list or a DATA statement.
  const Expr& list_item(const syntax::Expr& syntax);
  const Expr& integer_scalar(const syntax::Expr& syntax);
  /// A logical expression; an integer is true when it is not zero.
  const Expr& condition(const syntax::Expr& syntax);
  const Expr& subroutine_call(const syntax::Call& call);
  /// The call that a defined assignment stands for, or null.
  const Expr* defined_assignment(const Expr& target, const Expr& value);
  /// `value` converted as by assignment to a variable of that type.
  const Expr& assigned(const Expr& value, const Type& type);
  const Expr& convert(const Expr& value, const Type& type);
  /// An intrinsic operation.
  const Expr& operation(const std::string& op, const Expr& left, const Expr& right, Location where);
  const Expr& intrinsic_call(const std::string& name, const Arguments& arguments, Location where);
  /// The shape of an elemental operation; reports operands that do not conform.
  bool conform(Expr& result, const std::vector<const Expr*>& operands);

  /// An error in device code, and merely `Opaque` in host code.
  template <class... Facts>
  Expr& fail(const Message& message, Location where, const Facts&... facts) {
    if (!on_host()) program_.diagnostics.report(message, where, facts...);
    return opaque(where);
  }
  Expr& opaque(Location where, std::vector<const Expr*> items = {});

  [[nodiscard]] bool on_host() const { return mode_ == Mode::Host; }
  [[nodiscard]] Program& program() const { return program_; }
  [[nodiscard]] Scope& scope() const { return *scope_; }
  [[nodiscard]] const Dialect& dialect() const { return scope_->unit->dialect; }

 private:
  // expressions.cpp
  const Expr& dispatch(const syntax::Expr& syntax);
  /// `serial` is that of the first expression made for `syntax`.
  const Expr& located(const Expr& expr, const syntax::Expr& syntax, std::uint64_t serial);
  int literal_kind(const syntax::Expr& syntax, int fallback);
  const Expr& literal(const syntax::Expr& syntax);
  const Expr& complex_literal(const syntax::Expr& syntax);
  const Expr& unary(const syntax::Expr& syntax);
  const Expr& binary(const syntax::Expr& syntax);
  const Expr& truth(const Expr& value);
  const Expr& array_constructor(const syntax::Expr& syntax);
  const Expr& convert_item(const Expr& item, const Type& type);

  // designators.cpp
  const Expr& name(const syntax::Expr& syntax);
  const Expr* built_in_variable(const syntax::Expr& syntax);
  const Expr& undeclared(const syntax::Expr& syntax);
  const Expr& unknown_name(const std::string& name, const std::string& module, Location where);
  const Expr& variable(Symbol& symbol, Location where);
  bool usable_on_device(Symbol& symbol, Location where);
  const Expr& component(const Expr& parent, const syntax::Expr& syntax);
  const Expr& apply(const syntax::Expr& syntax);
  const Expr& select(const Expr& base, const syntax::Expr& syntax);
  const Expr& subscript(const syntax::Expr& syntax);
  const Expr& subscripted(const Expr& array, const syntax::Expr& syntax);
  std::int64_t range_extent(const Expr& range, const Bounds& bounds);

  // calls.cpp
  struct Callee {
    const syntax::Expr& syntax;
    bool function;
    bool launch;
  };
  Arguments arguments(const std::vector<syntax::Expr>& list, std::size_t first);
  Expr& opaque_call(const Callee& callee, const Arguments& arguments);
  const Expr& named_call(const Callee& callee, const Arguments& arguments);
  const Expr& undeclared_call(const Callee& callee, const Arguments& arguments, const Symbol* symbol);
  const Expr& generic_call(const Callee& callee, const std::vector<Symbol*>& generics, const Arguments& arguments);
  const Expr& bound_call(const Callee& callee, const Expr& object, Symbol& binding, const Arguments& arguments);
  const Expr* defined_operation(const std::string& generic, const Arguments& operands, Location where);
  const Expr& structure(DerivedType& type, const Arguments& arguments, Location where);
  const Expr& statement_function(Symbol& symbol, const Arguments& arguments, Location where);

  Program& program_;
  Scope* scope_;
  Mode mode_;
  const syntax::Statement* statement_;
  int statement_function_depth_ = 0;
  int expanded_nodes_ = 0;  ///< Made by writing out statement functions.
};

/// An expression that analysis has given up on, so that no further error is due.
inline bool unknown(const Expr& expr) { return expr.type.is(Category::Unknown) && !expr.absent(); }

/// The arguments in the order of `names`, null where one is left out; nothing if they do not fit, and then
/// `problem` says why.
std::optional<std::vector<const Expr*>> order_arguments(const std::vector<std::string>& names,
                                                        const Arguments& arguments, std::string& problem);

}  // namespace cuf2cu::sema
