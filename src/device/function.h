// Lowers one procedure's typed tree to C++.
//
// An expression of any rank becomes a `Value`: its extents, and a way to write down any one element. An array statement
// is then one loop over the elements, with no temporary unless the two sides overlap. Whatever an expression needs done
// first (a reduction's loop, a saved scalar) is written as statements just before the one that uses it.
#pragma once

#include <functional>

#include "device/file.h"
#include "sema/parallel_loop.h"

namespace cuf2cu::device {

/// Positions along each dimension, from 0.
using Indices = std::vector<Code>;

struct Value {
  std::vector<Code> extents;
  /// May write statements, at the place where the element is wanted.
  std::function<Code(const Indices&)> at;
  /// For data in memory, the distance in elements along each dimension; empty where there is none to give.
  std::vector<Code> strides;
  /// The address that a whole array holds, which may be null.
  std::optional<Code> start = std::nullopt;

  [[nodiscard]] Code address() const { return start ? *start : address_of(first()); }
  [[nodiscard]] Code first() const { return at(Indices(extents.size(), Code::number(0))); }
};

/// A whole array in memory.
struct Layout {
  std::vector<Code> lower;
  std::vector<Code> extents;
  std::vector<Code> strides;
  std::function<Code(const std::vector<Code>& subscripts)> at;
  std::optional<Code> start;
};

/// The C++ type in which a thread keeps its share of a reduction.
std::string reduced_type(File& file, const sema::ParallelLoop::Reduction& reduction);

class FunctionEmitter {
 public:
  FunctionEmitter(File& file, sema::Procedure& procedure)
      : file_(file),
        program_(file.program),
        procedure_(procedure),
        needs_(file.needs[&procedure]),
        where_(procedure.where) {}

  // variables.cpp
  [[nodiscard]] std::string result_type();
  [[nodiscard]] std::vector<Code> parameters();
  /// The statements between the braces.
  [[nodiscard]] Writer body();
  /// The same for an outlined loop, whose iterations `Loop` hands out.
  [[nodiscard]] Writer loop_body(const sema::ParallelLoop& loop);
  const std::string& name(const sema::Symbol& symbol);

 private:
  using Expr = sema::Expr;
  using Stmt = sema::Stmt;
  using Symbol = sema::Symbol;
  using Type = sema::Type;
  /// As a count of unrollings: all of the loop, if it is short.
  static constexpr int kIfShort = -2;
  /// Loops up to this long are unrolled, so that the arrays they index can stay in registers.
  static constexpr std::int64_t kUnrolledExtent = 32;
  using Iteration = std::function<void(const std::function<void()>&)>;

  // function.cpp: places to write, and temporaries.
  Writer capture(const std::function<void()>& write);
  std::string fresh(std::string_view stem);
  /// Declares a variable with this value.
  Code define(const std::string& type, const Code& value, std::string_view stem = "T");
  /// The value as it is now.
  Code saved(const Type& type, const Code& value);
  Code saved_index(const Code& value);
  /// Whether no array assignment can change the value of this scalar, which costs little to work out.
  static bool is_stable(const Expr& expr);
  /// Writes statements that run only if `test` holds.
  void when(const Code& test, const std::function<void()>& write);
  /// The same for the element of a mask, if there is one.
  void masked(const Value* mask, const Indices& at, const std::function<void()>& write);
  /// Contiguous storage for elements of this C++ type.
  Value temporary(const std::string& type, const std::vector<Code>& extents);
  Value materialised(const Value& value, const Type& type);
  /// The values in storage that `temporary` or `materialised` gave.
  Value readable(Value stored, const Type& type);
  static Value contiguous(const Code& storage, const std::vector<Code>& extents);
  static Code count(const std::vector<Code>& extents);
  void for_each(const std::vector<Code>& extents, const std::function<void(const Indices&)>& write,
                bool backward = false);
  /// The `cuf::Where` of the current statement.
  Code here();
  std::string site();
  void unsupported(Location where, const std::string& what);

  // variables.cpp
  std::string parameter(const Symbol& dummy);
  void with_declarations(sema::Scope& scope, const std::function<void()>& write);
  void declare_dummy(Symbol& dummy);
  void declare_local(Symbol& symbol);
  void declare_automatic(Symbol& symbol);
  void declare_dynamic_shared(const sema::Scope& scope);
  void declare_association(Symbol& symbol);
  void initialise(Symbol& symbol);
  std::vector<Code> declared_bounds(const Symbol& symbol);
  void write_return();
  Writer with_constants(const Writer& statements);

  // places.cpp: designators.
  /// What holds a variable: for an allocatable or a pointer, its descriptor or address.
  Code holder(const Expr& whole);
  Code variable_holder(Symbol& symbol);
  Code named_constant(Symbol& symbol);
  Layout layout(const Symbol& symbol, const Code& storage);
  Layout layout(const Expr& whole) { return layout(*whole.symbol, holder(whole)); }
  Value place(const Expr& designator, bool once = false);
  /// A subscript or a bound, in a form to which constants can be added.
  Code index(const Expr& expr);
  static Value whole_array(const Layout& layout);
  Value subscripted(const Expr& designator, bool once);
  Value part(const Expr& designator, bool once);
  Code range_extent(const Expr& range, std::int64_t known, const Code& first, const Code& step, const Layout& layout,
                    int d);
  Code component_of(const Code& parent, const Symbol& component);
  Code checked(const Code& subscript, const Symbol& array, const Layout& layout, int d);
  Code bounds_of(const Symbol& array, const Layout& layout, int d);
  /// A `cuf::Array` of the designator's elements, with lower bounds of 1.
  Code view(const Value& place);
  Code read(const Code& variable, const Type& type, const Expr* designator = nullptr);
  void store(const Code& variable, const Type& type, const Code& value, const Expr* designator = nullptr);
  static bool is_loose(const Expr& designator);

  // expressions.cpp
  Value value(const Expr& expr);
  Code scalar(const Expr& expr);
  /// A scalar is worked out once, and is then the same for every element.
  Value operand(const Expr& expr);
  Value elementwise(const Expr& expr, const std::function<Code(std::vector<Code>&)>& combine);
  /// Merges the extents of another operand into `extents`, preferring constants.
  void agree(std::vector<Code>& extents, const std::vector<Code>& other);
  Code converted(const Code& code, const Type& from, const Type& to);
  Code operation(const Expr& expr, Code left, const Code& right);
  Value short_circuit(const Expr& expr);
  Value constructor(const Expr& expr);
  void each_item(const Expr& item, const std::function<void(const Expr&)>& write);
  Code structure(const Expr& expr);
  static Value single(const Code& code);

  // intrinsics.cpp
  Value intrinsic(const Expr& expr);
  Value table_intrinsic(const Expr& expr);
  Code special_elemental(const Expr& expr, const std::vector<Code>& arguments);
  Code inquiry(const Expr& expr);
  Code bound_inquiry(const Expr& expr);
  Code status_inquiry(const Expr& expr);
  Code pointer_from_address(const Expr& expr);
  Value transfer(const Expr& expr);

  // characters.cpp
  Code character_elemental(const Expr& expr, const std::vector<Code>& arguments);
  /// Storage for characters.
  Code letters(const Code& length);

  // transformations.cpp
  Value transformation(const Expr& expr);
  Value reduction(const Expr& expr);
  /// What `build` makes for the dimension that `dim` names, which need not be a constant.
  Value along_dimension(const Expr& expr, const Expr& dim, std::size_t rank,
                        const std::function<Value(std::size_t)>& build);
  Value spread(const Expr& expr);
  Value pack(const Expr& expr);
  Value unpack(const Expr& expr);
  Code reduce(const Expr& expr, const Value& array, const Value* mask);
  Value locate(const Expr& expr, const Value& array, const Value* mask);
  Value matmul(const Expr& expr);
  Value reshape(const Expr& expr);
  Value shift(const Expr& expr);
  /// For an operand whose elements are each wanted several times.
  Value reusable(const Expr& expr);
  /// Works out only the side that `test` picks.
  Code either(const Type& type, const Code& test, const std::function<Code()>& yes, const std::function<Code()>& no);
  static Indices unravel(const Code& position, const std::vector<Code>& extents);

  // calls.cpp
  using Cleanup = std::vector<std::function<void()>>;
  Value procedure_call(const Expr& expr, bool copy_second = false);
  Value elemental_call(const Expr& expr, bool copy_second);
  Code finish_call(const Expr& expr, const std::vector<Code>& arguments, const Cleanup& cleanup);
  Code argument(const Expr& call, std::size_t index, Cleanup& cleanup);
  Code scalar_argument(const Expr& call, std::size_t index, const Code& code, bool is_variable, Cleanup& cleanup);
  Code array_argument(const Expr& call, std::size_t index, Cleanup& cleanup);
  Code sequence_argument(const Expr& call, std::size_t index, Cleanup& cleanup);
  Value copied_in(const Expr& call, std::size_t index, const Value& source, Cleanup& cleanup);
  Code packed_if_need_be(const Expr& call, std::size_t index, Cleanup& cleanup);
  Code is_present(const Expr& actual);
  /// The elements of an array that is no variable, in memory that a callee may be given.
  Value stored_argument(const Expr& call, std::size_t index, Cleanup& cleanup);

  // assignments.cpp
  void assign(const Expr& target, const Expr& source, const Value* mask = nullptr);
  void note_assignment(const Expr& target);
  void assign_allocatable(const Expr& target, const Expr& source);
  void pointer_assignment(const Expr& pointer, const Expr& target);
  Code bounded_view(const Expr& designator);

  void allocation(const Stmt& statement);
  Code new_layout(const Type& type, const std::vector<Code>& lower, const std::vector<Code>& extents);
  std::vector<Code> lower_bounds(const Expr& expr);

  // masked_assignments.cpp
  void where(const Stmt& statement, const Value* outer);
  void fused_where(const Stmt& statement);
  void forall(const Stmt& statement, const Iteration& outer, std::vector<const Expr*> controls);
  void forall_assignment(const Stmt& statement, const Iteration& iterate, const std::vector<const Expr*>& controls);

  // atomics.cpp
  void atomic(const Stmt& statement);

  // statements.cpp
  void emit(const sema::Block& block);
  void emit(const Stmt& statement);
  void lower(const Stmt& statement);
  void chain(const std::vector<sema::Branch>& branches, std::size_t first,
             const std::function<Code(const sema::Branch&)>& test);
  void select(const Stmt& statement);
  void counted_loop(const Code& index, const Type& type, const std::vector<const Expr*>& bounds, int unroll,
                    const std::function<void()>& write_body, const sema::Block* body = nullptr);
  /// Whether the scalar is cheap, and has the same value all through `body`.
  bool is_invariant(const Expr& expr, const sema::Block* body);
  /// Whether the statement may call a warp function that acts on the lanes that happen to be running together.
  bool needs_whole_warp(const Stmt& statement);
  void while_loop(const Stmt& statement);
  void loop_iteration(const Stmt& statement);
  void leave(const Stmt& statement);
  void print(const Stmt& statement);
  void stop(const Stmt& statement);
  void find_labels(const sema::Block& block);

  // loop_bodies.cpp
  void between_team_barriers(const Stmt& statement);
  void team_total(const Stmt& statement);
  void spread_loop(const Stmt& loop);
  void iteration(const sema::ParallelLoop& loop);
  void accumulate(const sema::ParallelLoop& loop, const sema::ParallelLoop::Reduction& reduction);

  File& file_;
  sema::Program& program_;
  sema::Procedure& procedure_;
  Needs& needs_;
  Writer* out_ = nullptr;
  Location where_;
  const syntax::Statement* source_ = nullptr;  ///< The last whose comments were written.
  std::map<const Symbol*, std::string> names_;
  std::set<std::string> taken_;
  std::map<std::string, int, std::less<>> counters_;
  std::map<const Symbol*, int> uses_;
  std::map<const Symbol*, int> stores_;
  std::vector<const Symbol*> constants_;
  std::set<int> labels_;
  std::set<std::string> jump_targets_;
  std::vector<int> loops_;  ///< The ids of the loops that are open.
  int cycle_target_ = 0;
  bool copy_vectors_ = false;
  bool in_call_ = false;    ///< The callee may change what the subscripts of an argument read.
  bool has_jumps_ = false;  ///< Some statement becomes a `goto`.
};

}  // namespace cuf2cu::device
