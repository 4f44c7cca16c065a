// Rewrites one statement of host code so that gfortran never reads, writes, copies or packs device memory.
#pragma once

#include "host/context.h"

namespace cuf2cu::host {

class Rewriter : public Context {
 public:
  Rewriter(Shim& shim, sema::Scope& scope, Imports& imports, const syntax::Statement& statement)
      : Context(shim, scope, imports, statement.where), statement_(statement) {}
  Rewriter(Shim& shim, sema::Scope& scope, const syntax::Statement& statement)
      : Rewriter(shim, scope, shim.imports(scope), statement) {}

  // statements.cpp
  /// What stands for an executable statement. It is `masked` inside a `where` or `forall` construct.
  Lines rewrite(const syntax::Node& node, bool masked);
  /// The text of an expression that is part of a declaration or a directive.
  std::string value(const syntax::Expr& syntax) { return syntax.absent() ? "" : value(analyse(syntax)); }
  /// In a specification, no variable on the device has its memory yet.
  void in_specification() { specification_ = true; }

  // launches.cpp
  struct Passed {
    std::string actual;
    std::string declaration;
    std::string name = {};  ///< Of the launcher's dummy, if it has a telling one.
  };
  /// The call that runs an outlined loop nest, whose levels have these bounds.
  Lines run_nest(sema::ParallelLoop loop, const std::string& configuration, const std::vector<std::string>& bounds);
  /// The arguments of a loop's launcher that come before its captures. An array expression has no bounds.
  static std::vector<Passed> leading_arguments(const std::string& configuration,
                                               const std::vector<std::string>& bounds);
  Passed pass(const sema::ParallelLoop::Capture& capture) {
    return pass(*capture.dummy, *capture.actual, capture.takes_bounds());
  }
  /// The call of a loop's launcher, given all its arguments but the reductions.
  std::string run(sema::ParallelLoop loop, std::vector<Passed> arguments, const std::string& result);
  /// `cuf_launch(...)` for these chevrons.
  std::string configuration(const std::string& what, const std::vector<syntax::Expr>& chevrons);

  // expressions.cpp
  /// Text that gives the expression's value on the host.
  std::string value(const sema::Expr& expr);
  /// Text that names the data where it is.
  std::string address(const sema::Expr& expr);
  std::string view_of(const sema::Expr& designator, bool own_bounds = false);

 protected:
  using Expr = sema::Expr;

  sema::Analyser analyser() { return {program, scope, sema::Mode::Host}; }
  const sema::Expr& analyse(const syntax::Expr& syntax) { return analyser().analyse(syntax); }

 private:
  /// Statements around the one being rewritten, in a BLOCK with their variables.
  struct Wrapping {
    Lines declarations;
    Lines before;
    Lines after;
  };

  // statements.cpp
  Lines action(syntax::StatementKind kind, const syntax::Node& node, syntax::Span span);
  Lines wrapped(const std::function<Lines()>& write);
  Lines unwrapped_action(syntax::StatementKind kind, const syntax::Node& node, syntax::Span span);
  void edit_parts(syntax::StatementKind kind, const syntax::Node& node, Edits& edits);
  void edit_assignment_parts(syntax::StatementKind kind, const syntax::Assignment& syntax, Edits& edits);
  void edit_alias(const Expr& target, Edits& edits);
  void edit_input_output(const syntax::InputOutput& io, Edits& edits);
  void refuse_device_data(const Expr& expr, const char* verb);
  /// A new variable in the wrapping; reports when the statement cannot be wrapped.
  std::string temporary(const std::string& declaration, int rank, const Expr& reason);

  // expressions.cpp
  Data data(const Expr& designator) {
    return {address(designator), designator.type, designator.rank(), sema::space_of(designator)};
  }
  std::string first_element(const Expr& array);
  void edit_value(const Expr& expr, Edits& edits);
  void edit_address(const Expr& expr, Edits& edits);
  std::optional<std::string> replacement(const Expr& expr);
  std::string fetched(const Expr& designator);
  std::string host_copy(const Expr& designator);
  std::string gathered(const Expr& section, bool written);
  std::optional<std::string> inquiry(const Expr& expr);
  std::optional<std::string> declared_inquiry(const Expr& expr);
  std::optional<std::string> device_only_value(const Expr& expr);
  void refuse_hidden_copy(const Expr& value);

  // calls.cpp
  void edit_call(const Expr& call, Edits& edits);
  void edit_unknown_call(const Expr& call, Edits& edits);
  void edit_argument(const Expr& call, std::size_t index, Edits& edits);
  /// A contiguous array, on the same side, with the elements of `actual`, as a pointer of that type and rank.
  /// With `copied`, they are those of the device's copy that OpenACC keeps.
  std::string packed(const Expr& actual, const sema::Symbol* dummy, bool written, bool copied = false);
  /// A copy of a complex(8) in memory from `malloc`. Nothing for an element, which may start a sequence.
  std::optional<std::string> aligned(const Expr& scalar, bool may_change);
  std::string device_copy(const std::string& view, const Expr& designator);
  std::string specific_name(const Expr& call);
  void hide_definition(const syntax::Call& syntax, Edits& edits);
  void call_through_pointer(const std::string& name, const syntax::Call& syntax, Edits& edits);
  /// The call as a plain definition takes it if `flag` is set, and else as its interface says.
  Lines call_either_way(const std::string& flag, const Expr& call, const syntax::Call& syntax, syntax::Span span);
  Lines call_statement(const syntax::Call& syntax, syntax::Span span);
  std::optional<Lines> c_f_pointer(const Expr& call);

  // launches.cpp
  Lines launch(const Expr& call, const syntax::Call& syntax);
  std::string kernel_handle(const sema::Procedure& kernel);
  Passed pass(const sema::Symbol& dummy, const Expr& actual, bool own_bounds);
  std::string launcher_call(const std::string& name, const std::vector<Passed>& arguments, const std::string& result);
  std::string run_captured(sema::ParallelLoop loop, std::vector<Passed> leading, const std::string& result);
  std::string run_on_arrays(sema::ParallelLoop loop, const std::string& what, const Expr& stream,
                            const std::string& result = "");
  std::optional<std::string> reduction(const Expr& expr);

  // assignments.cpp
  Lines assignment(const syntax::Assignment& syntax, syntax::Span span);
  /// Nothing when gfortran can do it.
  std::optional<Lines> assign(const Expr& target, const Expr& source, bool may_resize);
  Lines assign_on_device(const Expr& target, const Expr& source, bool resizes);
  Lines assign_through_host(const Expr& target, const Expr& source, bool resizes);
  std::optional<Lines> assign_on_host(const Expr& target, const Expr& source, bool resizes);
  std::optional<Lines> assign_owner(const Expr& target, const Expr& source, bool resizes);
  std::optional<Lines> masked_assignment(const syntax::Guarded& syntax);
  Lines resize_for(const Data& target, const sema::ParallelLoop& loop);
  /// Statements in which `name` holds the value of `expr`.
  Lines with_value(const std::string& name, const Expr& expr, const Lines& body);
  /// An expression that the shim's own text stands for.
  const Expr& named(const std::string& text, const Expr& like, sema::Space space);

  // allocation.cpp
  Lines allocation(const syntax::Allocate& syntax, syntax::Span span);
  /// Nothing when the statement can stay as it is.
  std::optional<Lines> deallocation(const syntax::Allocate& syntax);
  std::string allocation_bounds(const Expr& object, const Expr* model, std::vector<std::string>& saved);

  const syntax::Statement& statement_;
  Wrapping* wrapping_ = nullptr;
  bool specification_ = false;
  bool stops_on_host_ = false;
  int temporaries_ = 0;
};

/// Old code declares a dummy of unknown length as `a(n, 1)`, which means `a(n, *)`.
bool is_open_ended(const sema::Expr& array);
/// A section of a device array with a vector subscript.
bool is_gathered(const sema::Expr& designator);
/// Whether an expression reads elements of an array that is on the device, and not only managed.
bool reads_device_array(const sema::Expr& expr);

}  // namespace cuf2cu::host
