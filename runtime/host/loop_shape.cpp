#include "loop_shape.h"

#include <algorithm>
#include <climits>
#include <cstdint>

namespace cuf {
namespace {

const index_t kWarp = 32;
const index_t kLargestBlock = 1024;
// A 32-bit counter may pass the end of a loop by a block or a tile.
const index_t kMostFastIterations = INT_MAX - 2 * kLargestBlock;

#ifdef CUF_CPU
const index_t kUsualTeam = kLoopThreads;  // So that programs meet teams here too.
#else
const index_t kUsualTeam = 1;
#endif

index_t parts_of(index_t whole, index_t part) { return (whole - 1) / part + 1; }

Level make_level(index_t trips) {
  int shift = 0;
  while ((1ull << shift) < static_cast<unsigned long long>(trips)) ++shift;
  const __uint128_t excess = (1ull << shift) - trips;
  const auto fraction = static_cast<unsigned long long>((excess << 64) / trips);
  return Level{trips, fraction + 1, static_cast<unsigned>(fraction >> 32) + 1, shift};
}

/// The sizes that decide a shape. The cpu target runs threads in turn, so it asks for only a few.
struct Machine {
#ifdef CUF_CPU
  explicit Machine(const DeviceLimits& /*limits*/) : multiprocessors(1), threads_each(kLoopThreads), most_blocks(3) {}
#else
  explicit Machine(const DeviceLimits& limits)
      : multiprocessors(limits.multiprocessors),
        threads_each(limits.threads_per_multiprocessor),
        most_blocks(limits.max_grid[0]) {}
#endif

  /// Each block of a reduction leaves a partial result, so there are only enough for the load to even out.
  index_t most_reducing_blocks(index_t block_size) const {
    return std::min(4 * multiprocessors * std::max<index_t>(threads_each / block_size, 1), most_blocks);
  }

  index_t multiprocessors;
  index_t threads_each;
  index_t most_blocks;
};

/// How far into a cache line the rows start, supposing that the loop leaves out as much at one end of them as at the
/// other. A wrong guess costs only speed.
int lead_of(const View* array, index_t trips) {
  const index_t line = 128;
  if (!array || array->stride_bytes[1] % line != 0 || array->element_bytes < line / kWarp) return 0;
  const index_t margins = array->extent[0] - trips;
  if (margins < 0 || margins > kWarp || margins % 2 != 0) return 0;
  const uintptr_t first = reinterpret_cast<uintptr_t>(array->address) + margins / 2 * array->element_bytes;
  return static_cast<int>(first % line / array->element_bytes);
}

/// Counts the patches along each level, and gives their number.
index_t count_patches(const LoopParts& parts, const Patch& patch, index_t* counts) {
  index_t patches = 1;
  for (int d = 0; d < parts.depth; ++d) {
    counts[d] = parts.levels[d].trips / (d == parts.depth - 1 ? kThreadIterations : 1);
    if (d == 0) counts[d] = parts_of(counts[d] + patch.lead, index_t{1} << patch.width_shift);
    if (d == 1) counts[d] = parts_of(counts[d], kLoopThreads >> patch.width_shift);
    patches *= counts[d];
  }
  return patches;
}

/// Tiles a nest with patches, unless too many of their threads would be idle.
bool plan_patches(const LoopParts& parts) {
  if (parts.depth == 1 || parts.depth > kMaxRank) return false;
  LoopPlan& plan = *parts.plan;
  const index_t outermost = parts.levels[parts.depth - 1].trips;
  if (outermost < 4 * kThreadIterations) return false;
  const index_t tiled = plan.iterations / outermost * (outermost - outermost % kThreadIterations);
  const int lead = lead_of(parts.leading, parts.levels[0].trips);

  // A patch that is two warps wide reuses most. Another must be clearly fuller to be taken.
  index_t counts[kMaxRank];
  double needed = 0.75;
  for (const int rows : {4, 2, 1, 8}) {
    if (rows > kLoopThreads) continue;
    const Patch patch = {1, __builtin_ctz(kLoopThreads / rows), lead};
    const double busy =
        static_cast<double>(tiled) / kTileIterations / static_cast<double>(count_patches(parts, patch, counts));
    if (busy < needed) continue;
    plan.patch = patch;
    needed = busy + 0.1;
  }
  if (plan.patch.used == 0) return false;
  plan.tiles = count_patches(parts, plan.patch, counts);
  plan.tiled = tiled;
  std::transform(counts, counts + parts.depth, parts.patches, make_level);
  return true;
}

LoopShape chosen_shape(const LoopParts& parts, const Machine& machine) {
  LoopPlan& plan = *parts.plan;
  const bool light = parts.mapping == kLight;
  const bool reduces = parts.reductions > 0;
  const index_t team = index_t{1} << plan.team_shift;
  index_t threads = kLoopThreads;
  index_t blocks = 0;
  if (light && plan.iterations > machine.multiprocessors * machine.threads_each) {
    if (!plan_patches(parts)) {
      plan.tiles = plan.iterations / kTileIterations;
      plan.tiled = plan.tiles * kTileIterations;
    }
    blocks = std::max<index_t>(plan.tiles, 1);
  } else {
    // A small loop is spread over all multiprocessors, unless combining the blocks would cost more than the work.
    while (!(light && reduces) && threads > kWarp && plan.iterations < 4 * threads * machine.multiprocessors / team)
      threads /= 2;
    if (team > kWarp) threads = team;
    blocks = parts_of(plan.iterations, threads / team);
  }
  if (parts.most_threads > 0) {
    threads = std::min(threads, parts.most_threads);
    blocks = std::min(blocks, parts.most_threads / threads);
  }
  if (reduces) blocks = std::min(blocks, machine.most_reducing_blocks(threads));
  // Light work pays for a block's share of the reduction only after some dozens of iterations a thread.
  if (reduces && light)
    blocks = std::min(blocks, std::max(plan.iterations / (64 * threads), 4 * machine.multiprocessors));
  return LoopShape{dim3(static_cast<unsigned>(std::min(blocks, machine.most_blocks))),
                   dim3(static_cast<unsigned>(threads))};
}

/// Fills each `*` of a block so that it has about 128 threads, with a warp along x where the loop is that long.
void complete_block(index_t (&block)[3], const index_t (&trips)[3]) {
  index_t room = 128;
  for (const index_t given : block)
    room = given == kAny ? room : std::max<index_t>(room / std::max<index_t>(given, 1), 1);
  for (int d = 0; d < 3; ++d) {
    if (block[d] != kAny) continue;
    const bool shares_room = d == 0 && block[1] == kAny && trips[1] > 1;
    block[d] = std::min({trips[d], room, d == 2 ? 2 * kWarp : shares_room ? kWarp : room});
    room /= block[d];
  }
}

/// The kernel strides, so a grid may be smaller than asked for where it would be idle or too large for the GPU.
LoopShape given_shape(const LoopParts& parts, const Launch& launch, const DeviceLimits& limits) {
  const index_t trips[3] = {parts.levels[0].trips, parts.depth > 1 ? parts.levels[1].trips : 1,
                            parts.plan->outer_trips};
  index_t block[3] = {launch.block[0], launch.block[1], launch.block[2]};
  complete_block(block, trips);
  index_t block_size = 1;
  for (index_t& threads : block) {
    threads = std::min<index_t>(std::max<index_t>(threads, 0), 1 << 20);  // The launch fails on what is out of range.
    block_size *= std::max<index_t>(threads, 1);
  }

  index_t room = parts.reductions > 0 ? Machine(limits).most_reducing_blocks(block_size) : LLONG_MAX;
  unsigned grid[3];
  for (int d = 0; d < 3; ++d) {
    const index_t asked = launch.grid[d] == kAny ? LLONG_MAX : std::max<index_t>(launch.grid[d], 1);
    const index_t useful = parts_of(trips[d], std::max<index_t>(block[d], 1));
    grid[d] = static_cast<unsigned>(std::min({asked, useful, room, index_t{limits.max_grid[d]}}));
    room /= grid[d];
    if (grid[d] < useful) parts.plan->strides = 1;
  }
  return LoopShape{
      dim3(grid[0], grid[1], grid[2]),
      dim3(static_cast<unsigned>(block[0]), static_cast<unsigned>(block[1]), static_cast<unsigned>(block[2]))};
}

}  // namespace

Kernel count_iterations(const Kernel& kernel, const index_t* trips, int depth, Level* levels, LoopPlan& plan,
                        Site site) {
  plan.iterations = 0;
  if (*std::min_element(trips, trips + depth) <= 0) return kernel;
  plan.iterations = 1;
  plan.outer_trips = 1;
  for (int d = 0; d < depth; ++d) {
    if (__builtin_mul_overflow(plan.iterations, trips[d], &plan.iterations)) {
      stop(site, "this loop nest has more than 2**63 iterations");
    }
    if (d >= 2) plan.outer_trips *= trips[d];
    levels[d] = make_level(trips[d]);
  }
  return plan.iterations <= kMostFastIterations ? kernel : Kernel(kernel.name, kernel.general);
}

int team_shift(index_t iterations, index_t shared_trips, TeamStride stride, const DeviceLimits& limits) {
  if (limits.capability < 30) return 0;  // There are no shuffles.
  const Machine machine(limits);
  // Across memory a team spoils its warp's accesses, so it grows only while much of the GPU would be idle.
  const index_t enough = machine.multiprocessors * machine.threads_each / (stride == kAlongMemory ? 1 : 4);
  int shift = 0;
  for (index_t size = 2; size <= kLoopThreads && 2 * size <= shared_trips; size *= 2) {
    if (size <= (stride == kAlongMemory ? kWarp : kUsualTeam) || iterations <= enough / size) ++shift;
  }
  return shift;
}

LoopShape shape_loop(const LoopParts& parts, const Launch& launch, const DeviceLimits& limits) {
  return parts.mapping == kExplicit ? given_shape(parts, launch, limits) : chosen_shape(parts, Machine(limits));
}

}  // namespace cuf
