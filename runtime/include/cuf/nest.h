// What the host tells the kernel of a parallel loop nest. Plain data only; loop.h shows its use.
#ifndef CUF_NEST_H
#define CUF_NEST_H

#include "cuf/view.h"

namespace cuf {

enum Mapping {
  kLight,    ///< The runtime picks the shape, and a thread overlaps several iterations. For short bodies.
  kHeavy,    ///< The runtime picks the shape, and the body is compiled only once.
  kTeams,    ///< Like kHeavy, but several threads run each iteration together.
  kExplicit  ///< The program gave a grid or a block.
};

/// A tile is what a block of a kLight loop runs at a time. The cpu target needs only enough threads to be parallel.
#ifdef CUF_CPU
constexpr int kLoopThreads = 2;
#else
constexpr int kLoopThreads = 256;
#endif
constexpr int kThreadIterations = 4;
constexpr int kTileIterations = kThreadIterations * kLoopThreads;

/// One loop of the nest. For an n of W - 1 bits, n / trips is (n + (n * reciprocalW >> W)) >> shift.
struct Level {
  index_t trips;
  unsigned long long reciprocal64;
  unsigned reciprocal32;
  int shift;
};

/// No reduced value is larger.
constexpr int kReducedBytes = 16;

struct ReductionTarget {
  void* address;  ///< A device variable, or where the host will look.
  int on_host;
  unsigned long long
      earlier[kReducedBytes / 8];  ///< The host variable's value. A device variable's is read from `address`.
};

struct ReductionMemory {
  void* partials;     ///< Room for kReducedBytes a reduction a block.
  unsigned* arrived;  ///< Counts blocks. Zero before and after the kernel.
  unsigned* done;     ///< Set to 1 once the host can read its results. Null if it has none.
};

/// A tile of a kLight loop is normally a run of the serial order. In a nest it may instead be a patch of the inner two
/// levels, each thread taking successive iterations of the outermost. Neighbouring elements then share their loads
/// and their address arithmetic.
struct Patch {
  int used;
  int width_shift;  ///< The patch is 2**width_shift threads wide.
  int lead;         ///< Idle threads before the start of a row, which line the warps up with memory.
};

struct LoopPlan {
  index_t iterations;
  index_t tiles;        ///< For kLight.
  index_t tiled;        ///< How many iterations the tiles hold. Those after them go one to a thread.
  index_t outer_trips;  ///< For kExplicit: of the third and further levels together.
  int strides;          ///< For kExplicit: whether any thread has more than one iteration.
  int team_shift;       ///< For kTeams: a team has 2**team_shift threads.
  Patch patch;
  ReductionMemory memory;
};

/// The first parameter of the kernel.
template <int Depth, Mapping How, int Reductions = 0>
struct Loop {
  enum {
    kDepth = Depth,
    kMapping = How,
    kReductions = Reductions,
    kMaxThreads = How == kExplicit ? 1024 : kLoopThreads
  };

  LoopPlan plan;
  Level levels[Depth];   ///< Innermost first.
  Level patches[Depth];  ///< How many there are along each level.
  ReductionTarget targets[Reductions > 0 ? Reductions : 1];
};

}  // namespace cuf

#endif
