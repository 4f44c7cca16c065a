// The host's side of a parallel loop nest: it picks the launch shape and fetches reductions. loop.h shows its use.
#ifndef CUF_LOOP_CALL_H
#define CUF_LOOP_CALL_H

#include <string.h>

#include <initializer_list>

#include "cuf/launch.h"
#include "cuf/nest.h"

namespace cuf {

/// The fields of any `Loop`, and its host variables.
struct LoopParts {
  struct HostVariable {
    void* address;
    size_t bytes;
  };

  Mapping mapping;
  int depth;
  int reductions;
  LoopPlan* plan;
  const Level* levels;
  Level* patches;
  ReductionTarget* targets;
  const HostVariable* host_variables;
  const View* leading;   ///< The array whose layout the threads should suit, if any.
  index_t most_threads;  ///< For kHeavy and kTeams; 0 for no limit.
};

/// Memory for arrays of which each thread of a loop has its own. Thread n's array follows those of the n before it.
class PrivateArrays {
 public:
  struct Model {
    const View* array;
    bool per_team;  ///< Then each team has one instead.
  };

  PrivateArrays(const Launch& launch, std::initializer_list<Model> models, const LoopPlan& plan);
  PrivateArrays(const PrivateArrays&) = delete;
  PrivateArrays& operator=(const PrivateArrays&) = delete;
  ~PrivateArrays();

  /// The first thread's, with the shape of that model.
  const View& operator[](int n) const { return views_[n]; }
  index_t threads() const { return threads_; }

 private:
  cudaStream_t stream_;
  index_t threads_;
  View* views_;
  int count_;
};

/// Fills in `levels` and the counts of `plan`. Gives `kernel`, less its fast variant if 32 bits cannot count that far.
Kernel count_iterations(const Kernel& kernel, const index_t* trips, int depth, Level* levels, LoopPlan& plan,
                        Site site);

/// The trip count of a DO loop with this first value, last value and step.
index_t loop_trips(const index_t* bounds, Site site);

/// For an array expression: dimension d of `operand` runs along level `levels[d]`, or along none if that is -1. Sets
/// the trip counts that are still -1, and stops the program if another differs or the operand has no data.
void match_extents(index_t* trips, const View& operand, std::initializer_list<int> levels, Site site);

/// Guesses at the trips of a loop that teams share: one over the entries of a list, such as a sparse row, or any other.
constexpr index_t kListedTrips = 16;
constexpr index_t kUnknownTrips = 512;
/// How the index of such a loop moves through its arrays.
enum TeamStride { kAlongMemory, kAcrossMemory };
int team_shift(index_t iterations, index_t shared_trips, TeamStride stride, const DeviceLimits& limits);

/// Returns whether a kernel was started.
bool run_loop(Call& call, const LoopParts& parts);

/// A base of LoopCall, because Call needs the kernel when it is constructed.
template <class LoopType>
class CountedLoop {
 protected:
  CountedLoop(const Kernel& kernel, const index_t* trips, Site site)
      : loop_(), counted_(count_iterations(kernel, trips, LoopType::kDepth, loop_.levels, loop_.plan, site)) {}

  LoopType loop_;
  Kernel counted_;
};

template <class LoopType>
class LoopCall : private CountedLoop<LoopType>, public Call {
 public:
  LoopCall(const Launch& launch, const Kernel& kernel, const index_t* trips)
      : CountedLoop<LoopType>(kernel, trips, launch.site), Call(launch, this->counted_) {
    value(this->loop_);
  }

  void shaped(const View& view, Access access) {
    if (view.rank > 1 && access == kWrites && leading_ == nullptr) leading_ = &view;
    Call::shaped(view, access);
  }

  /// `run` sets the variable. T must be laid out as the type that the kernel reduces.
  template <class T>
  void reduce_to_host(T* variable) {
    static_assert(sizeof(T) <= kReducedBytes, "no reduced value is this large");
    host_variables_[added_] = LoopParts::HostVariable{variable, sizeof(T)};
    ReductionTarget& target = this->loop_.targets[added_++];
    target.on_host = 1;
    memcpy(target.earlier, variable, sizeof(T));
  }

  /// The kernel sets the variable, and the host does not wait.
  void reduce_to_device(const View& variable, const char* name = "the reduction variable") {
    require(variable, name);
    this->loop_.targets[added_++].address = variable.address;
  }

  /// To the device's copy of a host variable if it has one.
  template <class T>
  void reduce_to_either(T* variable, const View& copy) {
    copy.address != nullptr ? reduce_to_device(copy) : reduce_to_host(variable);
  }

  void form_teams(index_t shared_trips, TeamStride stride) {
    this->loop_.plan.team_shift = team_shift(plan().iterations, shared_trips, stride, device_limits(launch().site));
  }
  const LoopPlan& plan() const { return this->loop_.plan; }
  void limit_threads(index_t threads) { most_threads_ = threads; }

  bool run() {
    LoopType& loop = this->loop_;
    return run_loop(
        *this, LoopParts{static_cast<Mapping>(LoopType::kMapping), LoopType::kDepth, LoopType::kReductions, &loop.plan,
                         loop.levels, loop.patches, loop.targets, host_variables_, leading_, most_threads_});
  }

 private:
  LoopParts::HostVariable host_variables_[LoopType::kReductions + 1] = {};
  int added_ = 0;
  const View* leading_ = nullptr;
  index_t most_threads_ = 0;
};

}  // namespace cuf

#endif
