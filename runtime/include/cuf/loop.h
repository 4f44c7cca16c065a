// Parallel loop nests: which thread runs which iteration. For
//
//     do j = 2, m
//       do i = 1, n
//         b(i,j) = a(i,j)
//         total = total + a(i,j)      ! a host variable
//         top_d = max(top_d, a(i,j))  ! a device variable
//
// the emitted code is:
//
//     typedef cuf::Loop<2, cuf::kLight, 2> Loop12;  // Depth, mapping, number of reductions (0 if left out).
//
//     template <class Index>
//     CUF_DEVICE void loop12(const Loop12& loop, /* a, b */) {
//       double total = cuf::Sum::identity<double>();
//       double top_d = cuf::Max::identity<double>();
//       cuf::for_each<Index>(loop, [&](Index k0, Index k1) {  // Counted from 0, innermost first. `return` is `cycle`.
//         const int i = 1 + k0;
//         const int j = 2 + k1;
//         ...
//       });
//       cuf::reduce(loop, cuf::Sum::of(total), cuf::Max::of(top_d));  // Left out when there are no reductions.
//     }
//     __global__ void __launch_bounds__(Loop12::kMaxThreads)
//         loop12_fast(Loop12 loop, const double* __restrict__ a, cuf::Shape<2> a_shape, ...) {
//       loop12<int>(loop, ...);
//     }
//     __global__ void __launch_bounds__(Loop12::kMaxThreads) loop12_general(Loop12 loop, const double* a, ...) {
//       loop12<cuf::int64>(loop, ...);
//     }
//
//     const cuf::Kernel kernel("loop12", cuf::entry(loop12_fast), cuf::entry(loop12_general));
//     const cuf::index_t trips[] = {n, m - 1};             // Innermost first. Zero or less is an empty loop.
//     cuf::LoopCall<Loop12> call(*launch, kernel, trips);  // A cuf::Call whose first parameter is `loop`.
//     call.shaped(*a, cuf::kReads);
//     call.shaped(*b, cuf::kWrites);
//     call.reduce_to_host(total);                          // A `double*`.
//     call.reduce_to_device(*top_d);                       // A View.
//     call.run();                                          // Waits only if a reduction goes to the host.
//
// The targets come in the order of `cuf::reduce`, and their earlier values are folded in.
// `Index` may be `int` only in the fast one of two variants. With kExplicit and a constant block, that block's size is
// a better launch bound. `maxloc` keeps a `cuf::Located<T> best`, and for each value does
// `best = cuf::MaxLoc::combine(best, cuf::Located<T>{value, position})`.
#ifndef CUF_LOOP_H
#define CUF_LOOP_H

#include "cuf/nest.h"
#include "cuf/reduce.h"
#include "cuf/team.h"

#ifndef __CUDACC_RTC__
#include "cuf/loop_call.h"
#endif

namespace cuf {
namespace mapping {

#ifdef CUF_CPU
inline unsigned high_product(unsigned a, unsigned b) { return static_cast<unsigned>(uint64{a} * b >> 32); }
inline uint64 high_product(uint64 a, uint64 b) { return static_cast<uint64>(__uint128_t{a} * b >> 64); }
#else
CUF_DEVICE unsigned high_product(unsigned a, unsigned b) { return __umulhi(a, b); }
CUF_DEVICE uint64 high_product(uint64 a, uint64 b) { return __umul64hi(a, b); }
#endif

/// n / level.trips
CUF_DEVICE int quotient(int n, const Level& level) {
  return static_cast<int>((high_product(static_cast<unsigned>(n), level.reciprocal32) + n) >> level.shift);
}
CUF_DEVICE int64 quotient(int64 n, const Level& level) {
  return static_cast<int64>((high_product(static_cast<uint64>(n), level.reciprocal64) + n) >> level.shift);
}

/// Splits `n` into the counters of the last `Count` levels, and calls `body` with those after the `known` ones.
template <int Count>
struct Split {
  template <class Body, class Index, class... Known>
  static CUF_DEVICE void call(Body& body, const Level* levels, Index n, Known... known) {
    const Index outer = quotient(n, *levels);
    Split<Count - 1>::call(body, levels + 1, outer, known..., n - outer * static_cast<Index>(levels->trips));
  }
};
template <>
struct Split<1> {
  template <class Body, class Index, class... Known>
  static CUF_DEVICE void call(Body& body, const Level* /*levels*/, Index n, Known... known) {
    body(known..., n);
  }
};

/// A thread's walk along one axis of the grid. It is unsigned so that it may pass its end without overflow.
template <class Index>
struct Walk {
  typedef Bits<Index> Counter;

  CUF_DEVICE Walk(unsigned thread, unsigned block, unsigned threads, unsigned blocks, int64 trips)
      : first(Counter{block} * threads + thread),
        step(Counter{blocks} * threads),
        end(static_cast<Counter>(trips)),
        at(first) {}

  CUF_DEVICE bool is_over() const { return at >= end; }
  CUF_DEVICE Index index() const { return static_cast<Index>(at); }

  /// At the end it starts again, and returns false.
  CUF_DEVICE bool advance() {
    at += step;
    if (at < end) return true;
    at = first;
    return false;
  }

  Counter first, step, end, at;
};

#define CUF_AXIS(axis) threadIdx.axis, blockIdx.axis, blockDim.axis, gridDim.axis

template <class Body, class Index>
CUF_DEVICE void call_at(Body& body, const Level (&/*levels*/)[1], Index x, Index /*y*/, Index /*z*/) {
  body(x);
}
template <class Body, class Index>
CUF_DEVICE void call_at(Body& body, const Level (&/*levels*/)[2], Index x, Index y, Index /*z*/) {
  body(x, y);
}
template <class Body, class Index, int Depth>
CUF_DEVICE void call_at(Body& body, const Level (&levels)[Depth], Index x, Index y, Index z) {
  Split<Depth - 2>::call(body, levels + 2, z, x, y);
}

/// x runs the innermost level, y the next, and z all the others. Threads along an axis without a level stay idle.
/// A thread usually has one iteration, so this is one loop: in three, the compiler would spend registers and time on
/// preparing for the inner ones.
template <class Index, int Depth, class Body>
CUF_DEVICE void along_axes(const Level (&levels)[Depth], const LoopPlan& plan, Body& body) {
  Walk<Index> x(CUF_AXIS(x), levels[0].trips);
  Walk<Index> y(CUF_AXIS(y), Depth > 1 ? levels[Depth > 1 ? 1 : 0].trips : 1);
  Walk<Index> z(CUF_AXIS(z), Depth > 2 ? plan.outer_trips : 1);
  if (x.is_over() || y.is_over() || z.is_over()) return;
  CUF_NO_UNROLL
  do {
    call_at(body, levels, x.index(), y.index(), z.index());
  } while (plan.strides != 0 && (x.advance() || (Depth > 1 && y.advance()) || (Depth > 2 && z.advance())));
}

/// The iterations from `first` on, in the order of the serial loop, one to a thread.
template <class Index, int Depth, class Body>
CUF_DEVICE void singly(const Level (&levels)[Depth], int64 first, int64 end, Body& body) {
  Walk<Index> x(CUF_AXIS(x), end);
  CUF_NO_UNROLL
  for (x.at += static_cast<Bits<Index>>(first); !x.is_over(); x.at += x.step)
    Split<Depth>::call(body, levels, x.index());
}

#undef CUF_AXIS

/// Calls `run` for each tile of this block. Unless the nest reduces, the host gives every tile a block where the grid
/// can be that long. Without a loop around it, a tile has the registers to start all its loads at once.
template <class Index, int Reductions, class Run>
CUF_DEVICE void own_tiles(const LoopPlan& plan, Run run) {
#if defined(CUF_CPU) || CUF_ARCH < 300
  const bool only_one = false;
#else
  const bool only_one = Reductions == 0 && sizeof(Index) == sizeof(int);
#endif
  CUF_NO_UNROLL
  for (Walk<Index> tile(0, blockIdx.x, 1, gridDim.x, plan.tiles); !tile.is_over(); tile.at += tile.step) {
    run(tile.index());
    if (only_one) break;
  }
}

/// Calls `step` with 0 up to kThreadIterations. No test comes between them, so the compiler can start all their loads
/// before the first store. A nest's general variant would gain too little for the time that it takes to compile.
template <class Index, int Depth, class Step>
CUF_DEVICE void overlapped(Step step) {
  if (Depth == 1 || sizeof(Index) == sizeof(int)) {
    CUF_UNROLL
    for (int n = 0; n < kThreadIterations; ++n) step(n);
  } else {
    CUF_NO_UNROLL
    for (int n = 0; n < kThreadIterations; ++n) step(n);
  }
}

template <class Index, int Depth, class Body>
CUF_DEVICE void run_of_order(const Level (&levels)[Depth], Index tile, Body& body) {
  const Index first = tile * kTileIterations + static_cast<Index>(threadIdx.x);
  overlapped<Index, Depth>([&](int n) { Split<Depth>::call(body, levels, first + n * kLoopThreads); });
}

/// Calls `body` with `Count` counters, the last of them moved on by `n`.
template <int Count>
struct MoveLast {
  template <class Body, class Index, class... Known>
  static CUF_DEVICE void call(Body& body, const Index* k, int n, Known... known) {
    MoveLast<Count - 1>::call(body, k + 1, n, known..., *k);
  }
};
template <>
struct MoveLast<1> {
  template <class Body, class Index, class... Known>
  static CUF_DEVICE void call(Body& body, const Index* k, int n, Known... known) {
    body(known..., *k + n);
  }
};

/// Runs the patch that has the given position along each level.
template <class Index, int Depth, class Body>
struct PatchRunner {
  template <class... Positions>
  CUF_DEVICE void operator()(Positions... positions) const {
    const int thread = static_cast<int>(threadIdx.x);
    Index k[Depth + 1] = {positions...};  // One more, so that this compiles for a single loop.
    k[0] = (k[0] << patch.width_shift) + (thread & ((1 << patch.width_shift) - 1)) - patch.lead;
    k[1] = k[1] * (kLoopThreads >> patch.width_shift) + (thread >> patch.width_shift);
    k[Depth - 1] *= kThreadIterations;
    if (!holds(levels[0], k[0]) || !holds(levels[Depth > 1 ? 1 : 0], k[1] + (Depth == 2 ? kThreadIterations - 1 : 0)))
      return;
    overlapped<Index, Depth>([&](int n) { MoveLast<Depth>::call(body, k, n); });
  }

  static CUF_DEVICE bool holds(const Level& level, Index k) {
    return static_cast<Bits<Index>>(k) < static_cast<Bits<Index>>(level.trips);
  }

  const Level (&levels)[Depth];
  const Patch& patch;
  Body& body;
};

}  // namespace mapping

template <class Index, int Depth, int Reductions, class Body>
CUF_DEVICE void for_each(const Loop<Depth, kExplicit, Reductions>& loop, Body body) {
  mapping::along_axes<Index>(loop.levels, loop.plan, body);
}

template <class Index, int Depth, int Reductions, class Body>
CUF_DEVICE void for_each(const Loop<Depth, kHeavy, Reductions>& loop, Body body) {
  mapping::singly<Index>(loop.levels, 0, loop.plan.iterations, body);
}

template <class Index, int Depth, int Reductions, class Body>
CUF_DEVICE void for_each(const Loop<Depth, kTeams, Reductions>& loop, Body body) {
  const int shift = loop.plan.team_shift;
  mapping::Walk<Index> walk(threadIdx.x >> shift, blockIdx.x, blockDim.x >> shift, gridDim.x, loop.plan.iterations);
  CUF_NO_UNROLL
  for (; !walk.is_over(); walk.at += walk.step) {
    mapping::Split<Depth>::call(body, loop.levels, walk.index());
    Team(loop.plan).sync();
  }
}

template <class Index, int Depth, int Reductions, class Body>
CUF_DEVICE void for_each(const Loop<Depth, kLight, Reductions>& loop, Body body) {
  if (Depth > 1 && loop.plan.patch.used != 0) {
    const mapping::PatchRunner<Index, Depth, Body> runner = {loop.levels, loop.plan.patch, body};
    mapping::own_tiles<Index, Reductions>(loop.plan,
                                          [&](Index tile) { mapping::Split<Depth>::call(runner, loop.patches, tile); });
  } else {
    mapping::own_tiles<Index, Reductions>(loop.plan,
                                          [&](Index tile) { mapping::run_of_order(loop.levels, tile, body); });
  }
  mapping::singly<Index>(loop.levels, loop.plan.tiled, loop.plan.iterations, body);
}

/// Every thread calls this once, after `for_each`.
template <int Depth, Mapping How, int Reductions, class... Shares>
CUF_DEVICE void reduce(const Loop<Depth, How, Reductions>& loop, Shares... shares) {
  static_assert(sizeof...(Shares) == Reductions, "the Loop type must count the reductions");
  reduce_grid(loop.plan.memory, loop.targets, shares...);
}

}  // namespace cuf

#endif
