// Work in host code that runs on the GPU as a kernel of its own: a loop nest, or an array expression.
// Nothing here knows the syntax of a directive.
#pragma once

#include "sema/statements.h"

namespace cuf2cu::sema {

inline constexpr std::size_t kMaxLevels = 7;

struct ParallelLoop {
  struct Level {
    Symbol* index = nullptr;
    /// Empty where only the host can work the value out.
    std::optional<std::int64_t> first;
    std::optional<std::int64_t> step;
  };
  /// What the host passes for one of the kernel's dummies.
  struct Capture {
    Symbol* dummy = nullptr;
    const Expr* actual = nullptr;
    /// In an array expression, the level that runs along each dimension, or -1.
    std::vector<int> levels;
    bool per_thread = false;  ///< Each thread gets an array of this shape for itself,
    bool per_team = false;    ///< or shares one with its team.

    /// Whether the kernel learns its lower bounds from the host.
    [[nodiscard]] bool takes_bounds() const;
  };
  struct Reduction {
    Symbol* local = nullptr;
    Reducer reducer = Reducer::Sum;
    const Expr* variable = nullptr;  ///< Null for the value of a reduction intrinsic, which has these two instead.
    const Expr* term = nullptr;
    const Expr* mask = nullptr;
  };

  Procedure* kernel = nullptr;  ///< Its body is one iteration.
  int cycle_target = 0;
  std::vector<Level> levels;  ///< Innermost first.
  std::vector<Capture> captures;
  std::vector<Reduction> reductions;
  /// Each iteration has its own; where there is an expression, it starts from that.
  std::vector<std::pair<Symbol*, const Expr*>> privates;
  bool from_arrays = false;  ///< The trip counts are the extents of the captures; else the host passes the bounds.
  bool explicit_shape = false;
  std::optional<Teams> teams;
  bool mapped = false;   ///< As in `Sharing`.
  std::string launcher;  ///< Its external name, which the host side chooses.
};

/// How the iterations of a nest use the variables around it.
struct Sharing {
  std::vector<NamedReduction> reductions;
  /// Host data stands for its copy on the device. The lists are then complete, and what is in neither is shared.
  /// Otherwise a nest cannot use host arrays, and the use of each scalar decides what it is.
  bool mapped = false;
  std::vector<PrivateVariable> privates;
  /// Whether the host can work out a subscript once, for this nest and any that run with it.
  std::function<bool(const Expr&)> is_fixed;
  /// Whether a scalar is better read from the device's copy than passed by value.
  std::function<bool(const Symbol&)> stays_on_device;
};

/// For `-Minfo`: the indices, the reductions and the private variables.
std::string describe(const ParallelLoop& loop);

/// Nothing after an error.
std::optional<ParallelLoop> outline_nest(Program& program, LoopNest nest, const Sharing& sharing, Location where);

/// These take expressions of host code, and give nothing if the work cannot be done as one kernel.
std::optional<ParallelLoop> outline_assignment(Program& program, Scope& scope, const Expr& target, const Expr& value,
                                               const Expr* mask = nullptr, bool mapped = false);
std::optional<ParallelLoop> outline_reduction(Program& program, Scope& scope, const Expr& reduction,
                                              bool mapped = false);

/// Builds the kernel's symbols. Shared by both kinds of outlining.
class KernelBuilder {
 public:
  KernelBuilder(Program& program, Scope& scope, Location where);

  /// A variable of the kernel, named after `model` as far as names allow.
  Symbol& local(std::string name, const Type& type);
  /// The dummy for a host expression, made at its first use: a value, a scalar on the device, or an array.
  Symbol& capture(const Expr& actual, bool own_bounds, const std::vector<int>& levels = {});

  ParallelLoop loop;

 private:
  Program& program_;
};

}  // namespace cuf2cu::sema
