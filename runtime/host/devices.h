// Which device and which streams the program is using.
#ifndef CUF_HOST_DEVICES_H
#define CUF_HOST_DEVICES_H

#include <cstdint>

#include "views.h"

namespace cuf {

enum { kMaxDevices = 64 };

/// Stops the program if there is no usable GPU.
int current_device(Site site);
size_t device_memory_bytes(Site site);
/// Before a launch: gives the current device a heap that suits its number of threads, if kernels may need one.
void size_heap(Site site);
/// The program has chosen the size itself.
void keep_heap_size(Site site);
bool is_only_device_used(int device);
/// Whether nothing but this device's own work can reach its memory: no other device has been used, and there is no MPI,
/// which reads device memory behind every stream's back.
bool has_device_to_itself(int device);
/// Waits for every device that the runtime has used, and returns the first failure.
cudaError_t wait_for_used_devices();

/// Names one life of a device: it changes at cudaDeviceReset, and is never 0.
unsigned device_stamp(int device);
/// Records that the device has been reset.
void renew_device(int device);
/// How often that has happened to any device.
unsigned reset_count();

/// The program has managed or pinned memory, or kernels that print, and so can tell whether the host has waited.
void note_results_reach_host();
bool results_reach_host();

/// Makes a device current for a while.
class DeviceScope {
 public:
  DeviceScope(int device, Site site);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

  bool switched() const { return switched_; }

 private:
  int previous_;
  bool switched_;
};

cudaStream_t& thread_stream();
/// The thread's default stream when `number` is absent.
cudaStream_t stream_of(Any number);
/// Until a stream is noted, all work is known to be in order on the null stream.
void note_stream(cudaStream_t stream);
bool uses_streams();
/// Whether work put in `stream` is being recorded in a graph, so that it cannot be waited for.
bool is_capturing(cudaStream_t stream);

/// For a while, lets the thread allocate and wait although it is recording a graph.
class RelaxedCapture {
 public:
  RelaxedCapture() { exchange(); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;
  ~RelaxedCapture() { exchange(); }

 private:
#if CUDART_VERSION >= 10010
  void exchange() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
#else
  void exchange() {}
#endif
};

/// The value of an environment variable, or `unset`.
index_t setting(const char* name, index_t unset);

}  // namespace cuf

#endif
