// Launches a parallel loop nest, and brings its reductions to the host.
#include "loop_run.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <memory>
#include <mutex>
#include <vector>

#include "blocks.h"
#include "devices.h"
#include "failures.h"
#include "loop_shape.h"
#include "scratch.h"

namespace cuf {
namespace {

/// Where one kernel at a time leaves results for the host. The host waits for them, so it knows when this is free.
struct Mailbox {
  int device;
  unsigned stamp;
  int slots;
  bool can_poll;
  unsigned* arrived;  // Device memory, and zero between kernels. Null until it is needed.
  char* mapped;       // The flag, and then the slots.

  unsigned* done() const { return reinterpret_cast<unsigned*>(mapped); }
  char* slot(int n) const { return mapped + static_cast<size_t>(n + 1) * kReducedBytes; }
};

/// Where this is false, managed data stays out of the host's reach until CUDA itself has waited for the kernel.
bool host_may_run_beside_kernels(int device) {
  int concurrent = 0;
  return succeeds(cudaDeviceGetAttribute(&concurrent, cudaDevAttrConcurrentManagedAccess, device)) && concurrent != 0;
}

unsigned* make_counter(cudaStream_t stream, Site site) {
  void* const counter = unlisted_device_memory(sizeof(unsigned), site);
  check(cudaMemsetAsync(counter, 0, sizeof(unsigned), stream), site);
  return static_cast<unsigned*>(counter);
}

Mailbox make_mailbox(int device, int slots, Site site) {
  void* mapped = nullptr;
  check(cudaHostAlloc(&mapped, static_cast<size_t>(slots + 1) * kReducedBytes, cudaHostAllocMapped), site);
  return Mailbox{device,  device_stamp(device),      slots, host_may_run_beside_kernels(device),
                 nullptr, static_cast<char*>(mapped)};
}

class Mailboxes {
 public:
  static Mailboxes& instance() {
    static Mailboxes* const all = new Mailboxes;
    return *all;
  }

  Mailbox take(int device, int slots, Site site) {
    std::unique_lock<std::mutex> lock(mutex_);
    const auto freed_by_reset = [](const Mailbox& box) { return box.stamp != device_stamp(box.device); };
    idle_.erase(std::remove_if(idle_.begin(), idle_.end(), freed_by_reset), idle_.end());
    const auto suits = [=](const Mailbox& box) { return box.device == device && box.slots >= slots; };
    const auto found = std::find_if(idle_.begin(), idle_.end(), suits);
    if (found == idle_.end()) {
      lock.unlock();
      return make_mailbox(device, std::max(slots, 31), site);
    }
    const Mailbox box = *found;
    idle_.erase(found);
    return box;
  }

  void give_back(const Mailbox& box) {
    const std::lock_guard<std::mutex> lock(mutex_);
    idle_.push_back(box);
  }

  void free_counters() {
    const std::lock_guard<std::mutex> lock(mutex_);
    for (Mailbox& box : idle_) {
      if (box.arrived && box.stamp == device_stamp(box.device)) succeeds(cudaFree(box.arrived));
      box.arrived = nullptr;
    }
  }

 private:
  std::mutex mutex_;
  std::vector<Mailbox> idle_;
};

/// The flag is seen microseconds before CUDA would report the end of the kernel. A kernel that is slow, or has
/// faulted, is left to CUDA.
bool arrives_soon(const unsigned* done) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
  while (__atomic_load_n(done, __ATOMIC_ACQUIRE) == 0) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

/// Gives the blocks room for their partial results, and a counter unless the plan has one.
bool launch_reduction(Call& call, const LoopParts& parts, const LoopShape& shape) {
  const size_t blocks = size_t{shape.grid.x} * shape.grid.y * shape.grid.z;
  if (blocks == 1) return call.run(shape.grid, shape.block);
  const size_t bytes = blocks * parts.reductions * kReducedBytes;
  const Scratch scratch(bytes + sizeof(unsigned), call.stream(), call.launch().site);
  ReductionMemory& memory = parts.plan->memory;
  memory.partials = scratch.address();
  if (!memory.arrived) {
    memory.arrived = static_cast<unsigned*>(scratch.address()) + bytes / sizeof(unsigned);
    check(cudaMemsetAsync(memory.arrived, 0, sizeof(unsigned), call.stream()), call.launch().site);
  }
  return call.run(shape.grid, shape.block);
}

bool reduce_to_host(Call& call, const LoopParts& parts, const LoopShape& shape, int device) {
  const Site site = call.launch().site;
  Mailbox box = Mailboxes::instance().take(device, parts.reductions, site);
  if (!box.arrived) box.arrived = make_counter(call.stream(), site);
  *box.done() = 0;
  parts.plan->memory = ReductionMemory{nullptr, box.arrived, box.done()};
  for (int n = 0; n < parts.reductions; ++n) {
    if (parts.targets[n].on_host != 0) parts.targets[n].address = box.slot(n);
  }

  const bool started = launch_reduction(call, parts, shape);
  const bool flag_suffices = started && box.can_poll && !call.needs_synchronization() && !has_unread_failure();
  if (!flag_suffices || !arrives_soon(box.done())) wait_for_results(call.stream(), site);
  for (int n = 0; started && n < parts.reductions; ++n) {
    const LoopParts::HostVariable& variable = parts.host_variables[n];
    if (parts.targets[n].on_host != 0) std::memcpy(variable.address, box.slot(n), variable.bytes);
  }
  Mailboxes::instance().give_back(box);
  return started;
}

}  // namespace

void free_idle_counters() { Mailboxes::instance().free_counters(); }

PrivateArrays::PrivateArrays(const Launch& launch, std::initializer_list<Model> models, const LoopPlan& plan)
    : stream_(launch.stream), views_(new View[models.size()]), count_(0) {
  const int kShareOfMemory = 16;
  const DeviceLimits& limits = device_limits(launch.site);
  const auto team_bytes = [&](const Model& model) {
    return byte_count(*model.array) << (model.per_team ? 0 : plan.team_shift);
  };
  size_t bytes = 1;
  for (const Model& model : models) bytes += team_bytes(model);
  const index_t resident = index_t{limits.multiprocessors} * limits.threads_per_multiprocessor >> plan.team_shift;
  // The last block may be partly idle.
  const index_t busy = plan.iterations <= 1 ? 1 : std::min(plan.iterations, resident) + kLoopThreads;
  const auto fitting = static_cast<index_t>(device_memory_bytes(launch.site) / kShareOfMemory / bytes);
  const index_t teams = std::max<index_t>(std::min({busy, resident, fitting}), 1);
  threads_ = teams << plan.team_shift;
  for (const Model& model : models) {
    void* const memory =
        model.array->address ? allocate_scratch(teams * team_bytes(model), stream_, launch.site) : nullptr;
    views_[count_++] = contiguous_like(*model.array, memory);
  }
}

PrivateArrays::~PrivateArrays() {
  for (int n = 0; n < count_; ++n) {
    if (views_[n].address) free_scratch(views_[n].address, stream_);
  }
  delete[] views_;
}

index_t loop_trips(const index_t* bounds, Site site) {
  if (bounds[2] == 0) stop(site, "the step of a loop is zero");
  return (bounds[1] - bounds[0] + bounds[2]) / bounds[2];
}

void match_extents(index_t* trips, const View& operand, std::initializer_list<int> levels, Site site) {
  if (!operand.address) stop(site, "an array in this expression is not allocated");
  const index_t* extent = operand.extent;
  for (const int level : levels) {
    if (level >= 0 && trips[level] < 0) trips[level] = *extent;
    if (level >= 0 && trips[level] != *extent) {
      stop(site, "the shapes of the arrays differ: dimension %d has extents %lld and %lld", level + 1, trips[level],
           *extent);
    }
    ++extent;
  }
}

bool run_loop(Call& call, const LoopParts& parts) {
  const Site site = call.launch().site;
  const auto on_host = [](const ReductionTarget& target) { return target.on_host != 0; };
  const bool host_waits = std::any_of(parts.targets, parts.targets + parts.reductions, on_host);
  if (parts.plan->iterations == 0) {
    call.run(dim3(0), dim3(1));
    if (host_waits) wait_for_results(call.stream(), site);
    return false;
  }
  const DeviceLimits& limits = device_limits(site);
  const LoopShape shape = shape_loop(parts, call.launch(), limits);
  if (host_waits) return reduce_to_host(call, parts, shape, limits.device);
  return parts.reductions > 0 ? launch_reduction(call, parts, shape) : call.run(shape.grid, shape.block);
}

}  // namespace cuf
