// Also holds the routines of the module `openacc` for devices and queues.
#include "acc_devices.h"
#include "stream_numbers.h"

#include <strings.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "blocks.h"
#include "devices.h"
#include "failures.h"

namespace cuf {
namespace acc {
namespace {

// As in the module `openacc`.
enum DeviceType { kNoDevice, kDefaultDevice, kHostDevice, kNotHostDevice, kNvidiaDevice };
enum Property { kMemory = 1, kFreeMemory, kName, kVendor, kDriver, kSharedMemorySupport };

const Site kRoutine = {"openacc", 7};

thread_local index_t default_queue = 0;
thread_local index_t asked_number = 0;

/// Numbers go round the GPUs, so that ranks or threads which outnumber them share them.
int device_numbered(index_t number) {
  int count = 0;
  return static_cast<int>(succeeds(cudaGetDeviceCount(&count)) && count > 0 ? number % count : number);
}

DeviceType type_from_environment() {
  const char* const name = std::getenv("ACC_DEVICE_TYPE");
  if (name && strcasecmp(name, "host") == 0) return kHostDevice;
  if (name && *name && strcasecmp(name, "nvidia") != 0) stop(Site(), "ACC_DEVICE_TYPE must be 'nvidia' or 'host'");
  const index_t number = setting("ACC_DEVICE_NUM", -1);
  if (number >= 0) check(cudaSetDevice(static_cast<int>(number)), Site{"ACC_DEVICE_NUM", 14});
  return kNvidiaDevice;
}

DeviceType default_type() {
  static const DeviceType type = type_from_environment();
  return type;
}

std::atomic<int> chosen_type(kDefaultDevice);

DeviceType meant_by(index_t type) {
  if (type == kDefaultDevice) return default_type();
  return type == kNotHostDevice || type == kNvidiaDevice ? kNvidiaDevice
         : type == kHostDevice                           ? kHostDevice
                                                         : kNoDevice;
}

bool names_gpu(Any type) { return meant_by(integer_of(type)) == kNvidiaDevice; }

class Queues {
 public:
  static Queues& instance() {
    static auto* const all = new Queues;
    return *all;
  }

  cudaStream_t stream(index_t queue, Site site) {
    const std::lock_guard<std::mutex> lock(mutex_);
    const auto added = of_device(site).emplace(queue, nullptr);
    cudaStream_t& stream = added.first->second;
    if (added.second) check(cudaStreamCreate(&stream), site);
    note_stream(stream);
    return stream;
  }

  void set(index_t queue, cudaStream_t stream) {
    const std::lock_guard<std::mutex> lock(mutex_);
    of_device(kRoutine)[queue] = stream;
  }

  std::vector<cudaStream_t> all(Site site) {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::vector<cudaStream_t> streams;
    for (const auto& queue : of_device(site)) streams.push_back(queue.second);
    return streams;
  }

 private:
  std::map<index_t, cudaStream_t>& of_device(Site site) { return streams_[device_stamp(current_device(site))]; }

  std::mutex mutex_;
  std::map<unsigned, std::map<index_t, cudaStream_t>> streams_;
};

index_t numbered(index_t queue) { return queue == kDefaultQueue ? default_queue : queue; }

/// Those of one queue, or with no `queue` of all.
std::vector<cudaStream_t> streams_of(Any queue, Site site) {
  if (!uses_gpu()) return {};
  return queue ? std::vector<cudaStream_t>{queue_stream(integer_of(queue), site)} : Queues::instance().all(site);
}

void wait(Any queue, Any async, Site site) {
  const index_t waiter = numbered(integer_or(async, kSynchronous));
  for (cudaStream_t stream : streams_of(queue, site)) {
    if (waiter == kSynchronous) {
      wait_for_results(stream, site);
    } else if (stream != queue_stream(waiter, site)) {
      cudaEvent_t event = nullptr;
      check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), site);
      check(cudaEventRecord(event, stream), site);
      check(cudaStreamWaitEvent(queue_stream(waiter, site), event, 0), site);
      check(cudaEventDestroy(event), site);
    }
  }
}

bool is_idle(Any queue) {
  for (cudaStream_t stream : streams_of(queue, kRoutine)) {
    if (cudaStreamQuery(stream) != cudaErrorNotReady) {
      wait_for_results(stream, kRoutine);
      continue;
    }
    succeeds(cudaErrorNotReady);
    return false;
  }
  return true;
}

void choose_type(index_t type) {
  if (meant_by(type) == kNoDevice) stop(kRoutine, "this device type is neither the host nor an NVIDIA GPU");
  default_type();
  chosen_type = meant_by(type);
}

void start_device() {
  if (uses_gpu()) check(cudaFree(nullptr), kRoutine);
}

}  // namespace

bool uses_gpu() { return meant_by(chosen_type) == kNvidiaDevice; }

cudaStream_t queue_stream(index_t queue, Site site) {
  return numbered(queue) == kSynchronous ? thread_stream() : Queues::instance().stream(numbered(queue), site);
}

InStream::InStream(cudaStream_t stream) : outer_(thread_stream()) { thread_stream() = stream; }
InStream::~InStream() { thread_stream() = outer_; }

extern "C" {

void cuf_acc_wait_(const char* site, Any queue, Any async, int length) { wait(queue, async, Site{site, length}); }
void acc_wait_(Any queue) { wait(queue, nullptr, kRoutine); }
void acc_wait_async_(Any queue, Any async) { wait(queue, async, kRoutine); }
void acc_wait_all_() { wait(nullptr, nullptr, kRoutine); }
void acc_wait_all_async_(Any async) { wait(nullptr, async, kRoutine); }
int acc_async_test_(Any queue) { return is_idle(queue); }
int acc_async_test_all_() { return is_idle(nullptr); }
int acc_get_default_async_() { return static_cast<int>(default_queue); }
void acc_set_default_async_(Any queue) { default_queue = integer_of(queue) == kDefaultQueue ? 0 : integer_of(queue); }
index_t acc_get_cuda_stream_(Any queue) { return stream_number(queue_stream(integer_of(queue), kRoutine)); }
void acc_set_cuda_stream_(Any queue, Any stream) {
  Queues::instance().set(numbered(integer_of(queue)), stream_of(stream));
}

int acc_get_num_devices_(Any type) {
  int count = 0;
  if (!names_gpu(type)) return meant_by(integer_of(type)) == kHostDevice;
  return succeeds(cudaGetDeviceCount(&count)) ? count : 0;
}
void acc_set_device_type_(Any type) { choose_type(integer_of(type)); }
int acc_get_device_type_() { return meant_by(chosen_type); }
void acc_set_device_num_(Any number, Any type) {
  if (integer_of(type) != kNoDevice) choose_type(integer_of(type));
  asked_number = integer_of(number) < 0 ? setting("ACC_DEVICE_NUM", 0) : integer_of(number);
  if (uses_gpu()) check(cudaSetDevice(device_numbered(asked_number)), Site{"acc_set_device_num", 18});
}
int acc_get_device_num_(Any type) {
  default_type();  // ACC_DEVICE_NUM takes effect.
  if (!names_gpu(type)) return 0;
  const int device = current_device(kRoutine);
  return device_numbered(asked_number) == device ? static_cast<int>(asked_number) : device;
}
void acc_init_(Any type) {
  choose_type(integer_of(type));
  start_device();
}
void acc_init_device_(Any number, Any type) {
  acc_set_device_num_(number, type);
  start_device();
}
/// The device stays usable, since CUDA Fortran data may live on it.
void acc_shutdown_(Any type) {
  if (!names_gpu(type)) return;
  wait(nullptr, nullptr, kRoutine);
  empty_caches();
}
void acc_shutdown_device_(Any, Any type) { acc_shutdown_(type); }

size_t acc_get_property_(Any number, Any type, Any property) {
  const index_t wanted = integer_of(property);
  if (!names_gpu(type) || (wanted != kMemory && wanted != kFreeMemory)) return 0;
  const DeviceScope scope(device_numbered(integer_of(number)), kRoutine);
  size_t free = 0;
  size_t total = 0;
  empty_caches();
  check(cudaMemGetInfo(&free, &total), kRoutine);
  return wanted == kMemory ? total : free;
}

void acc_get_property_string_(Any number, Any type, Any property, char* string, int length) {
  std::string text;
  if (names_gpu(type)) {
    cudaDeviceProp properties = {};
    int driver = 0;
    check(cudaGetDeviceProperties(&properties, device_numbered(integer_of(number))), kRoutine);
    check(cudaDriverGetVersion(&driver), kRoutine);
    const index_t wanted = integer_of(property);
    text = wanted == kName ? properties.name : wanted == kVendor ? "NVIDIA" : "";
    if (wanted == kDriver) text = std::to_string(driver);
  }
  text.resize(length, ' ');
  std::copy(text.begin(), text.end(), string);
}

}  // extern "C"

}  // namespace acc
}  // namespace cuf
