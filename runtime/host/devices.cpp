#include "devices.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <mutex>

#include "failures.h"
#include "wrappers.h"

extern "C" __attribute__((weak)) int PMPI_Initialized(int* flag);
extern "C" __attribute__((weak)) void pmpi_initialized_(int* flag, int* status);

namespace cuf {
namespace {

// CUDA's static library needs the wrappers but is linked after this archive, so a file that every program uses
// pulls them in.
__attribute__((used)) void* (*const kPulledIn)(size_t) = __wrap_malloc;

struct DeviceFacts {
  std::atomic<bool> known;
  std::atomic<unsigned> resets;
  std::atomic<unsigned> heap_stamp;  ///< Of the life in which the heap got its size.
  DeviceLimits limits;
  size_t memory_bytes;
};

DeviceFacts device_facts[kMaxDevices];
std::atomic<unsigned long long> used_devices;
std::atomic<unsigned> all_resets;
std::atomic<bool> stream_was_noted;
std::atomic<bool> host_sees_results;
std::atomic<bool> heap_is_used;

const DeviceFacts& facts_of_current_device(Site site) {
  const int device = current_device(site);
  DeviceFacts& facts = device_facts[device];
  if (facts.known.load(std::memory_order_acquire)) return facts;

  cudaDeviceProp p;
  check(cudaGetDeviceProperties(&p, device), site);
  static std::mutex mutex;
  const std::lock_guard<std::mutex> lock(mutex);
  if (facts.known) return facts;
  facts.limits = DeviceLimits{device,
                              10 * p.major + p.minor,
                              p.multiProcessorCount,
                              p.maxThreadsPerMultiProcessor,
                              {p.maxGridSize[0], p.maxGridSize[1], p.maxGridSize[2]},
                              p.integrated != 0};
  facts.memory_bytes = p.totalGlobalMem;
  facts.known = true;
  return facts;
}

}  // namespace

int current_device(Site site) {
  int device = 0;
  check(cudaGetDevice(&device), site);
  if (device >= kMaxDevices) stop(site, "device %d is beyond the limit of %d GPUs", device, kMaxDevices);
  const unsigned long long bit = 1ULL << device;
  if (!(used_devices.load(std::memory_order_relaxed) & bit)) used_devices |= bit;
  return device;
}

const DeviceLimits& device_limits(Site site) { return facts_of_current_device(site).limits; }
size_t device_memory_bytes(Site site) { return facts_of_current_device(site).memory_bytes; }
bool is_only_device_used(int device) { return used_devices.load(std::memory_order_relaxed) == 1ULL << device; }
bool has_device_to_itself(int device) { return is_only_device_used(device) && !PMPI_Initialized && !pmpi_initialized_; }

HeapUser::HeapUser() { heap_is_used = true; }

// CUDA's 8 MiB is 31 bytes for each thread that an H100 holds, and cannot be changed once a kernel has used it.
void size_heap(Site site) {
  if (!heap_is_used.load(std::memory_order_relaxed)) return;
  const DeviceFacts& facts = facts_of_current_device(site);
  if (facts.heap_stamp == device_stamp(facts.limits.device)) return;
  const size_t kBytesPerThread = 2048;
  const size_t kShareOfMemory = 64;
  const size_t wanted =
      std::min(kBytesPerThread * facts.limits.multiprocessors * facts.limits.threads_per_multiprocessor,
               facts.memory_bytes / kShareOfMemory);
  const RelaxedCapture relaxed;
  size_t bytes = 0;
  if (succeeds(cudaDeviceGetLimit(&bytes, cudaLimitMallocHeapSize)) && bytes < wanted)
    succeeds(cudaDeviceSetLimit(cudaLimitMallocHeapSize, wanted));
  keep_heap_size(site);
}

void keep_heap_size(Site site) {
  const int device = current_device(site);
  device_facts[device].heap_stamp = device_stamp(device);
}

cudaError_t wait_for_used_devices() {
  cudaError_t status = cudaSuccess;
  for (int device = 0; device < kMaxDevices && status == cudaSuccess; ++device) {
    if (!(used_devices >> device & 1)) continue;
    status = cudaSetDevice(device);
    if (status == cudaSuccess) status = cudaDeviceSynchronize();
  }
  return status;
}

unsigned device_stamp(int device) {
  return device_facts[device].resets.load(std::memory_order_relaxed) * kMaxDevices + device + 1;
}

void renew_device(int device) {
  ++device_facts[device].resets;
  ++all_resets;
  used_devices &= ~(1ULL << device);
  thread_stream() = nullptr;
}

unsigned reset_count() { return all_resets.load(std::memory_order_relaxed); }

void note_results_reach_host() { host_sees_results.store(true, std::memory_order_relaxed); }
bool results_reach_host() { return host_sees_results.load(std::memory_order_relaxed); }

DeviceScope::DeviceScope(int device, Site site) : previous_(current_device(site)), switched_(device != previous_) {
  if (switched_) check(cudaSetDevice(device), site);
}

DeviceScope::~DeviceScope() {
  if (switched_) cudaSetDevice(previous_);
}

cudaStream_t& thread_stream() {
  static thread_local cudaStream_t stream = nullptr;
  return stream;
}

cudaStream_t stream_of(Any number) {
  if (!number) return thread_stream();
  const cudaStream_t stream = numbered_stream(integer_of(number));
  note_stream(stream);
  return stream;
}

void note_stream(cudaStream_t stream) {
  if (!stream || uses_streams()) return;
  // Fills and copies may still be queued on the null stream, which a non-blocking stream would overtake.
  if (!is_capturing(stream)) cudaStreamSynchronize(nullptr);
  stream_was_noted = true;
}

bool uses_streams() { return stream_was_noted.load(std::memory_order_relaxed); }

bool is_capturing(cudaStream_t stream) {
#if CUDART_VERSION >= 10000
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return stream && succeeds(cudaStreamIsCapturing(stream, &status)) && status != cudaStreamCaptureStatusNone;
#else
  static_cast<void>(stream);
  return false;
#endif
}

index_t setting(const char* name, index_t unset) {
  const char* text = std::getenv(name);
  if (!text || !*text) return unset;
  char* end = nullptr;
  const index_t value = std::strtoll(text, &end, 10);
  if (*end || value < 0) stop(Site(), "%s must be a whole number, not '%s'", name, text);
  return value;
}

}  // namespace cuf
