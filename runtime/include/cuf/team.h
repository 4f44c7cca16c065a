// The threads that run one iteration of a kTeams loop together: some neighbouring lanes of a warp, or a whole block.
#ifndef CUF_TEAM_H
#define CUF_TEAM_H

#include "cuf/nest.h"
#include "cuf/warp.h"

namespace cuf {

class Team {
 public:
  explicit CUF_DEVICE Team(const LoopPlan& plan) : shift_(plan.team_shift) {}

  CUF_DEVICE unsigned size() const { return 1u << shift_; }
  CUF_DEVICE unsigned rank() const { return threadIdx.x & (size() - 1); }
  CUF_DEVICE bool leads() const { return rank() == 0; }

  /// What any member wrote before this, all see after it.
  CUF_DEVICE void sync() const {
    if (size() > kWarpSize) {
      __syncthreads();
    } else if (size() > 1) {
      syncwarp(lanes());
    }
  }

  /// Starts a reduction, in which only the leader counts the variable's earlier value.
  template <class Operator, class T>
  CUF_DEVICE T start(T value) const {
    return leads() ? value : Operator::template identity<T>();
  }

  /// Every member gets the same bits.
  template <class Operator, class T>
  CUF_DEVICE T total(T value) const {
#if CUF_ARCH >= 300
    for (unsigned distance = 1; distance < size() && distance < kWarpSize; distance *= 2) {
      const T other = shfl_xor_sync(lanes(), value, static_cast<int>(distance));
      const bool is_upper = (threadIdx.x & distance) != 0;
      value = Operator::combine(is_upper ? other : value, is_upper ? value : other);
    }
#endif
    if (size() <= kWarpSize) return value;
    __shared__ T of_warps[(kLoopThreads + kWarpSize - 1) / kWarpSize];
    if (threadIdx.x % kWarpSize == 0) of_warps[threadIdx.x / kWarpSize] = value;
    __syncthreads();
    value = of_warps[0];
    for (unsigned warp = 1; warp < size() / kWarpSize; ++warp) value = Operator::combine(value, of_warps[warp]);
    __syncthreads();
    return value;
  }

 private:
  CUF_DEVICE int lanes() const {
    return size() >= kWarpSize ? -1 : static_cast<int>(((1u << size()) - 1) << (threadIdx.x % kWarpSize - rank()));
  }

  int shift_;
};

}  // namespace cuf

#endif
