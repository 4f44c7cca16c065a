// Turns the executable statements of device code into typed trees. Any statement not handled here is refused.
#pragma once

#include "sema/analyser.h"

namespace cuf2cu::sema {

enum class Reducer : std::uint8_t { Sum, Product, Max, Min, And, Or, Xor, Eqv, MaxLoc, MinLoc, Hypot };

/// As the runtime names it: `Sum`, `Max`, ...
std::string_view spelling(Reducer reducer);
/// For an operator, an elemental intrinsic or a reduction intrinsic.
std::optional<Reducer> reducer_named(std::string_view name);

struct NamedReduction {
  const Expr* variable;
  Reducer reducer;
};

struct PrivateVariable {
  const Expr* variable;
  bool starts;            ///< With the value from outside.
  bool per_team = false;  ///< The threads that run an iteration together have one copy.
};

/// What an OpenACC directive says about a loop.
struct LoopClauses {
  enum class Order : std::uint8_t { Unstated, Sequential, Independent, Automatic };

  Order order = Order::Unstated;
  int loops = 1;             ///< How many tightly nested loops it covers.
  bool within_gang = false;  ///< It is for workers or vector lanes only.
  bool names_workers = false;
  bool names_lanes = false;
  std::vector<PrivateVariable> privates;
  std::vector<NamedReduction> reductions;
  Location where;
};

/// What the runtime needs to pick how many threads run each iteration of a nest together.
struct Teams {
  /// Of the first loop that they share. The host's bounds end with those of one that is counted.
  enum class Trips : std::uint8_t { Counted, Listed, Unknown };

  bool along_memory = false;  ///< The index of such a loop is the one that runs along memory.
  Trips trips = Trips::Unknown;
};

/// Counted loops whose iterations may all run at once.
struct LoopNest {
  struct Level {
    Symbol* index;
    std::array<const Expr*, 3> bounds;  ///< First, last and step.
    const syntax::Statement* statement;
  };
  std::vector<Level> levels;  ///< Innermost first.
  Block body;
  Block between;  ///< The statements that stood between the loops, and now start the body.
  int id = 0;     ///< Of the innermost loop: the target of a `cycle`.
  Scope* scope = nullptr;
  bool one_thread = false;  ///< The launch shape makes the iterations run in order.
  std::optional<Teams> teams;
};

class StatementReader {
 public:
  /// Reads the statements of `unit` from `first` up to, but not including, `end`.
  StatementReader(Program& program, Unit& unit, int first, int end, Mode mode)
      : program_(program), unit_(unit), index_(first), end_(end), mode_(mode) {}

  /// Reads up to the end, and checks that every jump has somewhere to go.
  Block read_all();
  /// Reads a nest of `depth` tightly nested loops, which may not be left by any jump. Nothing after an error.
  std::optional<LoopNest> read_nest(int depth, Location directive);
  /// Reads a compute region, from its directive if it has one, and gives the region's clauses in `own`.
  Block read_region(const syntax::Directive& opening, LoopClauses& own);
  /// By the id of the loop.
  std::map<int, LoopClauses> take_loop_clauses() { return std::move(loop_clauses_); }
  /// The first statement not yet read.
  [[nodiscard]] int position() const { return index_; }

 private:
  using Kind = syntax::StatementKind;
  struct Construct {
    std::string name;
    int id;
    bool loop;
  };

  // statements.cpp: constructs and jumps.
  [[nodiscard]] const syntax::Statement& current() const { return unit_.statements[index_]; }
  [[nodiscard]] bool at(Kind kind) const { return index_ < end_ && current().kind == kind; }
  Analyser analyser();
  Stmt begin(Stmt::Kind kind, Location where);
  Block read_block(int end_label = 0);
  void read_statement(Block& block);
  void read_construct(const syntax::Node& node, Block& block);
  void close(Kind closer, Location opened, Block& last_body);
  void keep_label(Block& block);
  void branches(Stmt& statement, Kind next, Kind otherwise, Kind closer, Block& block);
  void loop(const syntax::Do& syntax, Block& block);
  void concurrent(const syntax::Do& syntax, Stmt& outer, Block& block);
  /// Declares the `local` and `local_init` variables, and gives the assignments that start an iteration.
  Block localise(const std::vector<syntax::Attribute>& locality, Scope& scope);
  void enter_index_scope(const std::vector<syntax::LoopControl>& controls, const std::optional<syntax::TypeSpec>& type,
                         Scope& indices);
  Block loop_body(const syntax::Do& syntax, const Stmt& loop);
  void select_case(const syntax::Expr& selector, Block& block);
  void forall(const syntax::Forall& syntax, Location where, Block& block);
  void scoped(Kind closer, Block& block);
  const Expr& loop_index(const syntax::Name& variable);
  void add_control(const syntax::LoopControl& control, Stmt& loop);
  void leave(Kind kind, const syntax::Name& name, Location where, Block& block);
  void jump(const syntax::Jump& syntax, Kind kind, Location where, Block& block);
  void check_masked(const Block& body, bool allow_forall);
  void check_jumps(const Block& block);

  // loop_nests.cpp
  bool read_level(int depth, Location directive, LoopNest& nest);

  // acc_statements.cpp
  void directive(const syntax::Directive& syntax, Block& block);
  LoopClauses loop_clauses(const syntax::Directive& syntax);
  std::vector<const Expr*> listed_variables(const syntax::Attribute& clause);
  void directed_loop(LoopClauses clauses, Block& block);
  void atomic(const syntax::Directive& syntax, Block& block);

  // actions.cpp: statements that hold no others.
  void action(Kind kind, const syntax::Node& node, Location where, Block& block);
  void guarded(Stmt::Kind kind, const syntax::Guarded& syntax, Location where, Block& block);
  const Expr& scalar_condition(const syntax::Expr& syntax);
  bool definable(const Expr& target);
  void assignment(const syntax::Assignment& syntax, Location where, Block& block);
  void pointer_assignment(const syntax::Expr& pointer, const syntax::Expr* target, Location where, Block& block);
  void print(const syntax::InputOutput& syntax, Location where, Block& block);
  void allocation(Kind kind, const syntax::Allocate& syntax, Location where, Block& block);
  void refuse(Location where);

  Program& program_;
  Unit& unit_;
  int index_;
  int end_;
  Mode mode_;
  std::vector<Construct> constructs_;
  /// The scope that holds each open `forall` or `do concurrent`, and the scope of its indices.
  std::vector<std::pair<Scope*, Scope*>> index_scopes_;
  std::map<int, LoopClauses> loop_clauses_;
  std::set<int> labels_;
  int next_id_ = 0;
  int unroll_ = -1;
  bool abandoned_ = false;  ///< The rest was skipped, because it is nested too deeply.
  int closed_label_ = 0;    ///< The label of the statement that has just ended an inner loop.
};

bool suits_atomic(const Type& type);
/// The scalar assignment `update`, made atomic. `capture` assigns the variable, before or after that, to another.
Stmt atomic_update(Program& program, Scope& outer, const Stmt& update, const Stmt* capture = nullptr,
                   bool captures_new = false);

/// Checks the declarations of a procedure that runs on the device, and reads its body. Doing so again costs nothing.
void analyse_body(Program& program, Procedure& procedure);
/// The same in drafts, for a kernel of the program unit in hand: no other unit needs a kernel's body.
void draft_body(Program& program, Procedure& procedure);

}  // namespace cuf2cu::sema
