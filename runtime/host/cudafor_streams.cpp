// Module cudafor: streams, events and graphs.
#include "conversions.h"
#include "cudafor.h"
#include "stream_numbers.h"
#include "strided.h"

namespace cuf {
namespace {

int create_stream(Any number, unsigned flags, int priority) {
  cudaStream_t stream = nullptr;
  const cudaError_t status = priority == 0 ? cudaStreamCreateWithFlags(&stream, flags)
                                           : cudaStreamCreateWithPriority(&stream, flags, priority);
  if (status != cudaSuccess) return returned(status);
  note_stream(stream);
  store_stream(number, stream);
  return cudaSuccess;
}

/// A query that finds the work done tells the program that it may read the results.
int after_query(cudaError_t status) { return status == cudaErrorNotReady ? status : after_synchronization(status); }

}  // namespace

extern "C" {

int cudastreamcreate_(Any stream) { return create_stream(stream, cudaStreamDefault, 0); }
int cudastreamcreatewithflags_(Any stream, Any flags) { return create_stream(stream, In(flags), 0); }
int cudastreamcreatewithpriority_(Any stream, Any flags, Any priority) {
  return create_stream(stream, In(flags), In(priority));
}

CUF_FORWARD(cudastreamwaitevent_, (Any stream, const cudaEvent_t* event, Any flags),
            cudaStreamWaitEvent(stream_of(stream), *event, static_cast<unsigned>(integer_or(flags, 0))))
CUF_FORWARD(cudastreamgetpriority_, (Any stream, Any priority),
            cudaStreamGetPriority(stream_of(stream), Out<int>(priority)))
CUF_FORWARD(cudastreamgetflags_, (Any stream, Any flags), cudaStreamGetFlags(stream_of(stream), Out<unsigned>(flags)))
CUF_FORWARD(cudadevicegetstreampriorityrange_, (Any least, Any greatest),
            cudaDeviceGetStreamPriorityRange(Out<int>(least), Out<int>(greatest)))

int cudastreamsynchronize_(Any stream) { return after_synchronization(cudaStreamSynchronize(stream_of(stream))); }
int cudastreamquery_(Any stream) { return after_query(cudaStreamQuery(stream_of(stream))); }

int cudastreamdestroy_(Any number) {
  const cudaStream_t stream = stream_of(number);
  if (!stream) return returned(cudaErrorInvalidResourceHandle);
  // Transfers that followed this stream move to another, which must not overtake its work.
  const bool was_default = forget_stream(stream) || thread_stream() == stream;
  if (was_default) cudaStreamSynchronize(stream);
  if (thread_stream() == stream) thread_stream() = nullptr;
  free_stream_number(integer_of(number));
  return returned(cudaStreamDestroy(stream));
}

int cudaforsetdefaultstream_(Any data, Any number) {
  if (!data || !number) {
    thread_stream() = stream_of(data ? data : number);
    return cudaSuccess;
  }
  const Block block = find_block(data->base);
  if (!block.address) return returned(cudaErrorInvalidValue);
  const cudaStream_t stream = stream_of(number);
  set_block_stream(block.address, stream);
  if (!block.is_managed()) return cudaSuccess;
  keep_from_cache(block.address);
  return returned(
      cudaStreamAttachMemAsync(stream, block.address, 0, stream ? cudaMemAttachSingle : cudaMemAttachGlobal));
}

index_t cudaforgetdefaultstream_(Any data) { return stream_number(default_stream(view_of(data))); }

CUF_FORWARD(cudaeventcreate_, (cudaEvent_t * event), cudaEventCreateWithFlags(event, cudaEventDefault))
CUF_FORWARD(cudaeventcreatewithflags_, (cudaEvent_t * event, Any flags), cudaEventCreateWithFlags(event, In(flags)))
CUF_FORWARD(cudaeventdestroy_, (const cudaEvent_t* event), cudaEventDestroy(*event))
CUF_FORWARD(cudaeventrecord_, (const cudaEvent_t* event, Any stream), cudaEventRecord(*event, stream_of(stream)))

int cudaeventquery_(const cudaEvent_t* event) { return after_query(cudaEventQuery(*event)); }
int cudaeventsynchronize_(const cudaEvent_t* event) { return after_synchronization(cudaEventSynchronize(*event)); }

int cudaeventelapsedtime_(Any time, const cudaEvent_t* start, const cudaEvent_t* end) {
  const View out = view_of(time);
  if (out.type != kReal) stop(Site(), "cudaEventElapsedTime needs a real variable for the time");
  float milliseconds = 0;
  const cudaError_t status = cudaEventElapsedTime(&milliseconds, *start, *end);
  const View result = {reinterpret_cast<char*>(&milliseconds), sizeof milliseconds, kReal, 0, {}, {}, {}};
  copy_on_host(plan_copy(out, converted(result, out, Site()).view()));
  return returned(status);
}

#if CUDART_VERSION >= 10010
CUF_FORWARD(cudastreambegincapture_, (Any stream, Any mode),
            cudaStreamBeginCapture(stream_of(stream), static_cast<cudaStreamCaptureMode>(integer_or(mode, 0))))
CUF_FORWARD(cudastreamendcapture_, (Any stream, cudaGraph_t* graph), cudaStreamEndCapture(stream_of(stream), graph))
CUF_FORWARD(cudastreamiscapturing_, (Any stream, Any status),
            cudaStreamIsCapturing(stream_of(stream), Out<cudaStreamCaptureStatus>(status)))
CUF_FORWARD(cudagraphcreate_, (cudaGraph_t * graph, Any flags), cudaGraphCreate(graph, In(flags)))
CUF_FORWARD(cudagraphdestroy_, (const cudaGraph_t* graph), cudaGraphDestroy(*graph))
CUF_FORWARD(cudagraphexecdestroy_, (const cudaGraphExec_t* graph), cudaGraphExecDestroy(*graph))

/// Before CUDA 12 the third argument was a node that received an error, and a log followed.
int cudagraphinstantiate_(cudaGraphExec_t* made, const cudaGraph_t* graph, Any flags_or_node) {
  const index_t flags = flags_or_node && flags_or_node->type == kInteger ? integer_of(flags_or_node) : 0;
#if CUDART_VERSION >= 11040
  return returned(cudaGraphInstantiateWithFlags(made, *graph, flags));
#else
  return returned(flags ? cudaErrorNotSupported : cudaGraphInstantiate(made, *graph, nullptr, nullptr, 0));
#endif
}

int cudagraphlaunch_(const cudaGraphExec_t* graph, Any number) {
  const Site site = site_named("cudaGraphLaunch");
  const cudaStream_t stream = stream_of(number);
  Mirror::refresh_all(stream, site);
  const cudaError_t status = cudaGraphLaunch(*graph, stream);
  if (status == cudaSuccess) {
    launch_started(site, "graph");
  } else {
    launch_failed(site, "graph", status, "a graph");
  }
  return status;
}
#else
#define CUF_NEEDS_GRAPHS(name) \
  int name() { return returned(cudaErrorNotSupported); }
CUF_NEEDS_GRAPHS(cudastreambegincapture_)
CUF_NEEDS_GRAPHS(cudastreamendcapture_)
CUF_NEEDS_GRAPHS(cudastreamiscapturing_)
CUF_NEEDS_GRAPHS(cudagraphcreate_)
CUF_NEEDS_GRAPHS(cudagraphdestroy_)
CUF_NEEDS_GRAPHS(cudagraphexecdestroy_)
CUF_NEEDS_GRAPHS(cudagraphinstantiate_)
#undef CUF_NEEDS_GRAPHS
int cudagraphlaunch_() { stop(Site(), "cudaGraphLaunch needs CUDA 10.1 or later"); }
#endif

}  // extern "C"

}  // namespace cuf
