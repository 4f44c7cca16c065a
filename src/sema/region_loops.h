// Decides which loops of a compute region run in parallel, and what their iterations share.
#pragma once

#include "sema/dependences.h"
#include "sema/regions.h"

namespace cuf2cu::sema {

/// Less work than this is not worth a launch for each pass of the loop around it, nor sharing among threads.
inline constexpr std::int64_t kLittleWork = 32;

/// Whether the host can work out a scalar, given the values of the variables in it.
bool host_can_evaluate(const Expr& expr, const std::function<bool(const Expr&)>& can_reduce = nullptr);
/// Whether an `exit`, a `cycle` or a `goto` leads out of the statement.
bool jumps_out(const Stmt& statement);

/// What a region's clauses and the implicit rules say about its variables.
class RegionVariables {
 public:
  /// Gives each loop's private variables symbols of their own.
  RegionVariables(Program& program, Region& region);

  /// Whether the region works on the variable itself, and not on a copy of its own.
  [[nodiscard]] bool is_shared(const Symbol& variable) const;
  /// Whether something later needs the value that these statements leave.
  [[nodiscard]] bool is_needed_after(const Symbol& variable, Statements writers) const;
  [[nodiscard]] const PrivateVariable* region_private(const Symbol& variable) const;
  /// The id of the loop that the variable is private to, or 0.
  [[nodiscard]] int loop_of(const Symbol& variable) const;
  /// Whether a loop's private variables are used nowhere else in the region.
  [[nodiscard]] bool are_only_in(const Stmt& loop) const;
  /// The host runs this loop, so its private variables become the region's.
  void widen(const Stmt& loop);
  void share(const Symbol& variable) { reduced_.insert(&variable); }
  [[nodiscard]] const Accesses& accesses() const { return *accesses_; }

 private:
  struct Renamed {
    int loop;
    const Symbol* original;
  };

  void rename_privates(Block& block);

  Program& program_;
  Region& region_;
  std::map<const Symbol*, Renamed> renamed_;
  std::set<const Symbol*> reduced_;
  std::optional<Accesses> accesses_;
};

struct ParallelNest {
  LoopNest nest;
  Sharing sharing;
  std::vector<HostExpr> bounds;
  bool takes_lanes = false;  ///< The program gives one of its loops the finest threads that are left.
};

struct Verdict {
  std::optional<ParallelNest> parallel;
  std::string obstacle;  ///< Why the loop, or else the next one inside the nest, is sequential.
  Location where;
};

/// For a DO loop or a `do concurrent`. A `nested` one lies in the body of a kernel.
Verdict judge_loop(Program& program, const Region& region, const RegionVariables& variables, const Stmt& loop,
                   bool nested = false);
bool is_short_loop(Program& program, const Expr& first, const Expr& last);
/// The loop itself, or the outermost level of a `do concurrent`; null for any other statement.
const Stmt* as_counted_loop(const Stmt& statement);
/// The statements of the file that these stand for.
Statements statements_of(const Unit& unit, const Stmt& first, const Stmt& last);

}  // namespace cuf2cu::sema
