// Module cudafor: devices, versions, errors and the attributes of kernels.
#include <algorithm>
#include <cstring>

#include "constants.h"
#include "cudafor.h"
#include "scratch.h"

// From cuda_profiler_api.h, which some packagings of the toolkit leave out.
extern "C" cudaError_t cudaProfilerStart();
extern "C" cudaError_t cudaProfilerStop();

namespace cuf {
namespace {

struct DeviceProperties {
  char name[256];
  index_t total_memory;
#define CUF_SIZE(component, attribute) index_t component;
#define CUF_INT(component, attribute) int component;
#define CUF_INTS(component, attribute, count) int component[count];
#include "properties.def"
#undef CUF_SIZE
#undef CUF_INT
#undef CUF_INTS
};

struct FunctionAttributes {
  size_t shared_bytes, constant_bytes, local_bytes;
  int most_threads, registers, ptx_version, binary_version, caches_globals;
  int most_dynamic_shared_bytes, shared_carveout;
};

void assign_text(char* to, size_t length, const char* text) {
  std::memset(to, ' ', length);
  std::memcpy(to, text, std::min(length, std::strlen(text)));  // NOLINT(bugprone-not-null-terminated-result)
}

/// 0 for an attribute that this toolkit does not know.
int attribute_value(int attribute, int device) {
  int value = 0;
  return succeeds(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(attribute), device)) ? value : 0;
}

template <typename Apply>
int for_each_variant(const Kernel* kernel, Apply apply) {
  const cudaError_t status = apply(handle(kernel->general));
  return returned(status == cudaSuccess ? apply(handle(kernel->fast)) : status);
}

int resident_blocks(Any blocks, const Kernel* kernel, Any threads, Any bytes, unsigned flags) {
  int least = -1;
  const int status = for_each_variant(kernel, [&](const void* variant) {
    int count = 0;
    const cudaError_t asked =
        cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&count, variant, In(threads), In(bytes), flags);
    least = least < 0 ? count : std::min(least, count);
    return asked;
  });
  store_integer(blocks, least);
  return status;
}

}  // namespace

extern "C" {

CUF_FORWARD(cudagetdevicecount_, (Any count), cudaGetDeviceCount(Out<int>(count)))
CUF_FORWARD(cudagetdevice_, (Any device), cudaGetDevice(Out<int>(device)))
CUF_FORWARD(cudasetdevice_, (Any device), cudaSetDevice(In(device)))
CUF_FORWARD(cudagetdeviceflags_, (Any flags), cudaGetDeviceFlags(Out<unsigned>(flags)))
CUF_FORWARD(cudasetdeviceflags_, (Any flags), cudaSetDeviceFlags(In(flags)))
CUF_FORWARD(cudadevicegetattribute_, (Any value, Any attribute, Any device),
            cudaDeviceGetAttribute(Out<int>(value), In(attribute), In(device)))
CUF_FORWARD(cudadevicegetlimit_, (Any value, Any limit), cudaDeviceGetLimit(Out<size_t>(value), In(limit)))
int cudadevicesetlimit_(Any limit, Any value) {
  const cudaError_t status = cudaDeviceSetLimit(In(limit), In(value));
  if (status == cudaSuccess && integer_of(limit) == cudaLimitMallocHeapSize)
    keep_heap_size(site_named("cudaDeviceSetLimit"));
  return returned(status);
}
CUF_FORWARD(cudadevicegetcacheconfig_, (Any config), cudaDeviceGetCacheConfig(Out<cudaFuncCache>(config)))
CUF_FORWARD(cudadevicesetcacheconfig_, (Any config), cudaDeviceSetCacheConfig(In(config)))
CUF_FORWARD(cudadevicecanaccesspeer_, (Any can, Any device, Any peer),
            cudaDeviceCanAccessPeer(Out<int>(can), In(device), In(peer)))
CUF_FORWARD(cudadeviceenablepeeraccess_, (Any peer, Any flags), cudaDeviceEnablePeerAccess(In(peer), In(flags)))
CUF_FORWARD(cudadevicedisablepeeraccess_, (Any peer), cudaDeviceDisablePeerAccess(In(peer)))
CUF_FORWARD(cudadevicegetp2pattribute_, (Any value, Any attribute, Any from, Any to),
            cudaDeviceGetP2PAttribute(Out<int>(value), In(attribute), In(from), In(to)))
CUF_FORWARD(cudadrivergetversion_, (Any version), cudaDriverGetVersion(Out<int>(version)))
CUF_FORWARD(cudaruntimegetversion_, (Any version), cudaRuntimeGetVersion(Out<int>(version)))
CUF_FORWARD(cudaprofilerstart_, (), cudaProfilerStart())
CUF_FORWARD(cudaprofilerstop_, (), cudaProfilerStop())

// Only Kepler can change its bank size, and CUDA 12 dropped Kepler.
#if CUDART_VERSION < 12000
CUF_FORWARD(cudadevicegetsharedmemconfig_, (Any config), cudaDeviceGetSharedMemConfig(Out<cudaSharedMemConfig>(config)))
CUF_FORWARD(cudadevicesetsharedmemconfig_, (Any config), cudaDeviceSetSharedMemConfig(In(config)))
int cudafuncsetsharedmemconfig_(const Kernel* const* kernel, Any config) {
  return for_each_variant(*kernel,
                          [=](const void* variant) { return cudaFuncSetSharedMemConfig(variant, In(config)); });
}
#else
int cudadevicegetsharedmemconfig_(Any config) {
  store_integer(config, known::cudaSharedMemBankSizeFourByte);
  return cudaSuccess;
}
int cudadevicesetsharedmemconfig_(Any) { return cudaSuccess; }
int cudafuncsetsharedmemconfig_(const Kernel* const*, Any) { return cudaSuccess; }
#endif

int cudagetdeviceproperties_(DeviceProperties* out, Any number) {
  const int device = In(number);
  *out = DeviceProperties();
  cudaDeviceProp properties = {};
  const cudaError_t status = cudaGetDeviceProperties(&properties, device);
  assign_text(out->name, sizeof out->name, properties.name);
  if (status != cudaSuccess) return returned(status);
  out->total_memory = static_cast<index_t>(properties.totalGlobalMem);
#define CUF_SIZE(component, attribute) out->component = attribute_value(known::attribute, device);
#define CUF_INT(component, attribute) CUF_SIZE(component, attribute)
#define CUF_INTS(component, attribute, count) \
  for (int i = 0; i < (count); ++i) out->component[i] = attribute_value(known::attribute + i, device);
#include "properties.def"
#undef CUF_SIZE
#undef CUF_INT
#undef CUF_INTS
  return cudaSuccess;
}

int cudadevicegetpcibusid_(char* out, Any, Any device, int length) {
  char text[32] = "";
  const cudaError_t status = cudaDeviceGetPCIBusId(text, sizeof text, In(device));
  assign_text(out, length, text);
  return returned(status);
}

int cudadevicesynchronize_() { return after_synchronization(cudaDeviceSynchronize()); }

int cudadevicereset_() {
  int device = 0;
  const cudaError_t status = cudaGetDevice(&device);
  if (status != cudaSuccess) return returned(status);
  settle_before_reset(current_device(Site()));
  forget_blocks(device);
  forget_scratch(device);
  renew_device(device);
  return returned(cudaDeviceReset());
}

int cudathreadsynchronize_() { return cudadevicesynchronize_(); }
int cudathreadexit_() { return cudadevicereset_(); }
int cudathreadgetlimit_(Any value, Any limit) { return cudadevicegetlimit_(value, limit); }
int cudathreadsetlimit_(Any limit, Any value) { return cudadevicesetlimit_(limit, value); }
int cudathreadgetcacheconfig_(Any config) { return cudadevicegetcacheconfig_(config); }
int cudathreadsetcacheconfig_(Any config) { return cudadevicesetcacheconfig_(config); }

int cudagetlasterror_() { return read_last_status(true); }
int cudapeekatlasterror_() { return read_last_status(false); }
void cudageterrorstring_(char* out, int length, Any status) {
  assign_text(out, length, cudaGetErrorString(In(status)));
}
void cudageterrorname_(char* out, int length, Any status) { assign_text(out, length, cudaGetErrorName(In(status))); }

int cudafuncgetattributes_(FunctionAttributes* out, const Kernel* const* kernel) {
  int most_threads = -1;
  // The fast variant comes last and gives the figures, but a block must suit both.
  return for_each_variant(*kernel, [&](const void* variant) {
    cudaFuncAttributes a = {};
    const cudaError_t status = cudaFuncGetAttributes(&a, variant);
    most_threads = most_threads < 0 ? a.maxThreadsPerBlock : std::min(most_threads, a.maxThreadsPerBlock);
    *out = FunctionAttributes{a.sharedSizeBytes,
                              a.constSizeBytes,
                              a.localSizeBytes,
                              most_threads,
                              a.numRegs,
                              a.ptxVersion,
                              a.binaryVersion,
                              a.cacheModeCA,
                              0,
                              0};
#if CUDART_VERSION >= 9000
    out->most_dynamic_shared_bytes = a.maxDynamicSharedSizeBytes;
    out->shared_carveout = a.preferredShmemCarveout;
#endif
    return status;
  });
}

#if CUDART_VERSION >= 9000
int cudafuncsetattribute_(const Kernel* const* kernel, Any attribute, Any value) {
  return for_each_variant(*kernel,
                          [=](const void* variant) { return cudaFuncSetAttribute(variant, In(attribute), In(value)); });
}
#else
CUF_FORWARD(cudafuncsetattribute_, (const Kernel* const*, Any, Any), cudaErrorNotSupported)
#endif

int cudafuncsetcacheconfig_(const Kernel* const* kernel, Any config) {
  return for_each_variant(*kernel, [=](const void* variant) { return cudaFuncSetCacheConfig(variant, In(config)); });
}

int cudaoccupancymaxactiveblockspermultiprocessor_(Any blocks, const Kernel* const* kernel, Any threads, Any bytes) {
  return resident_blocks(blocks, *kernel, threads, bytes, cudaOccupancyDefault);
}

int cudaoccupancymaxactiveblockspermultiprocessorwithflags_(Any blocks, const Kernel* const* kernel, Any threads,
                                                            Any bytes, Any flags) {
  return resident_blocks(blocks, *kernel, threads, bytes, In(flags));
}

}  // extern "C"

}  // namespace cuf
