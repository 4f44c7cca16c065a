// Module cudafor: cudaMemcpy, cudaMemset and their relatives. The addresses show the direction, so it is ignored.
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "conversions.h"
#include "cudafor.h"
#include "output.h"
#include "stream_numbers.h"
#include "strided.h"
#include "trace.h"
#include "transfers.h"

namespace cuf {
namespace {

char* pointer_at(const void* address) {
  char* pointer;
  std::memcpy(static_cast<void*>(&pointer), address, sizeof pointer);
  return pointer;
}

bool is_c_ptr(Any data) {
#if CUF_GFORTRAN_MAJOR >= 8
  return data->type >= 10;  // gfortran's codes for void and type(*).
#else
  // The code overflows into the size, or the whole word is zero.
  return data->type == 0 || (data->type == kReal && data->element_bytes == 9);
#endif
}

bool is_mapped(const char* address) {
  const char* page = address - reinterpret_cast<uintptr_t>(address) % sysconf(_SC_PAGESIZE);
  return address && msync(const_cast<char*>(page), 1, MS_ASYNC) == 0;
}

/// For a scalar c_ptr, gfortran puts the pointer itself in the descriptor, unless it is a dummy argument: then it puts
/// the pointer's address. From version 8 the two descriptors look the same.
char* c_ptr_target(Any data, const char* routine) {
  char* const base = static_cast<char*>(data->base);
  if (CUF_GFORTRAN_MAJOR < 8 || data->rank > 0) return data->type == 0 ? base : pointer_at(base);
  if (space_of(base) != kNowhere || reinterpret_cast<uintptr_t>(base) % sizeof base != 0) return base;
  char* const inner = pointer_at(base);
  if (space_of(inner) != kNowhere) return inner;
  if (!is_mapped(inner)) return base;
  stop(site_named(routine), "gfortran passes this c_ptr to pageable memory ambiguously; write it in brackets, as [p]");
}

/// Nothing in a descriptor names a derived type, so a c_devptr is known by what it holds.
bool is_c_devptr(const View& data) {
  return data.type == kDerived && data.rank == 0 && data.element_bytes == sizeof(void*) &&
         space_of(data.address) == kNowhere && space_of(pointer_at(data.address)) != kNowhere;
}

Buffer pointer_buffer(char* address) { return Buffer{View{address, 1, kInteger, 0, {}, {}, {}}, true, -1, -1}; }

/// The two sides of one copy.
class Sides {
 public:
  Sides(const char* routine, Any to, Any from)
      : routine_(routine), to_(buffer_of(to, routine)), from_(buffer_of(from, routine)) {
    if (has_unread_failure() && space_of(this->to()) != kDevice) stop_if_unread_failure(site_named(routine));
  }

  char* to() const { return to_.element.address; }
  const char* from() const { return from_.element.address; }
  size_t bytes(Any count) const {
    return integer_or(count, 0) * (to_.is_pointer || from_.is_pointer ? 1 : to_.element.element_bytes);
  }
  /// NVIDIA's own examples count either side's elements when they copy reals to a complex array.
  size_t total_bytes(Any count) const {
    const bool counts_source = to_.elements >= 0 && integer_of(count) > to_.elements && !from_.is_pointer &&
                               from_.element.element_bytes < to_.element.element_bytes;
    return counts_source ? integer_of(count) * from_.element.element_bytes : bytes(count);
  }

  /// Runs `copy`, which moves `rows` runs of `run_bytes`.
  template <typename Copy>
  int run(size_t run_bytes, size_t rows, cudaStream_t stream, Copy copy) const {
    for (const Buffer* side : {&to_, &from_}) {
      if (!side->element.address && run_bytes * rows > 0) {
        stop(site_named(routine_), "an argument is not allocated, or is a null pointer");
      }
      if (side->adjacent_bytes >= 0 && run_bytes > static_cast<size_t>(side->adjacent_bytes)) {
        stop(site_named(routine_), "the count runs past a gap in an array section; use an assignment");
      }
    }
    const Span span(Site(), "copy", routine_, run_bytes * rows, stream);
    const cudaError_t status = copy();
    if (is_hopeless(status)) check(status, site_named(routine_));
    note_write(to());
    flush_device_output();
    return returned(status);
  }

  int copy(Any count, size_t to_offset = 0, size_t from_offset = 0) const {
    const size_t size = total_bytes(count);
    return run(size, 1, nullptr,
               [&] { return cudaMemcpy(to() + to_offset, from() + from_offset, size, cudaMemcpyDefault); });
  }

  int queue(Any count, cudaStream_t stream, size_t to_offset = 0, size_t from_offset = 0) const {
    const size_t size = total_bytes(count);
    return run(size, 1, stream, [&] {
      return cudaMemcpyAsync(to() + to_offset, from() + from_offset, size, cudaMemcpyDefault, stream);
    });
  }

 private:
  const char* routine_;
  Buffer to_;
  Buffer from_;
};

/// A stream may stand where the direction does; it has the wider kind, or a number that no direction has.
cudaStream_t stream_after(Any direction, Any stream) {
  if (stream || !direction) return stream_of(stream);
  const index_t number = integer_of(direction);
  if (direction->element_bytes != sizeof(cudaStream_t) && !is_small_stream_number(number)) return thread_stream();
  return stream_of(number == cudaMemcpyDeviceToDevice || number == cudaMemcpyDefault ? nullptr : direction);
}

int set_elements(const char* routine, Any data, Any value, index_t width, index_t pitch, index_t height,
                 cudaStream_t stream) {
  const Site site = site_named(routine);
  const Buffer buffer = buffer_of(data, routine);
  const View given = view_of(value);
  View to = buffer.element;
  const bool past_gap = buffer.adjacent_bytes >= 0 && width * to.element_bytes > buffer.adjacent_bytes;
  if (given.rank != 0 || past_gap || width < 0 || height < 0 || pitch < width || space_of(to.address) == kNowhere) {
    return returned(cudaErrorInvalidValue);
  }
  to.rank = 2;
  to.extent[0] = width;
  to.extent[1] = height;
  to.stride_bytes[0] = to.element_bytes;
  to.stride_bytes[1] = pitch * to.element_bytes;
  if (byte_count(to) == 0) return cudaSuccess;
  const Span span(Site(), "fill", routine, byte_count(to), stream);
  cudaError_t status = queue_fill(to, converted(given, to, site).view(), stream, site);
  if (is_hopeless(status)) check(status, site);
  note_write(to.address);
  return returned(status);
}

/// Like CUDA's, the routines without a stream have finished when they return if the host can see the memory.
int wait_if_visible(int status, Any data, const char* routine) {
  const bool visible = status == cudaSuccess && space_of(buffer_of(data, routine).element.address) != kDevice;
  return visible ? after_synchronization(cudaStreamSynchronize(nullptr)) : status;
}

}  // namespace

Buffer buffer_of(Any data, const char* routine) {
  if (!data->base) return pointer_buffer(nullptr);
  if (is_c_ptr(data)) return pointer_buffer(c_ptr_target(data, routine));
  const View view = view_of(data);
  if (is_c_devptr(view)) return pointer_buffer(pointer_at(view.address));
  Buffer buffer = {view, false, is_contiguous(view) ? -1 : plan_copy(view, view).extent[0],
                   view.rank > 0 ? element_count(view) : -1};
  buffer.element.rank = 0;
  return buffer;
}

extern "C" {

int cudamemcpy_(Any to, Any from, Any count) { return Sides("cudaMemcpy", to, from).copy(count); }

int cudamemcpyasync_(Any to, Any from, Any count, Any direction, Any stream) {
  return Sides("cudaMemcpyAsync", to, from).queue(count, stream_after(direction, stream));
}

int cudamemcpy2d_(Any to, Any to_pitch, Any from, Any from_pitch, Any width, Any height) {
  const Sides s("cudaMemcpy2D", to, from);
  return s.run(s.bytes(width), In(height), nullptr, [&] {
    return cudaMemcpy2D(s.to(), s.bytes(to_pitch), s.from(), s.bytes(from_pitch), s.bytes(width), In(height),
                        cudaMemcpyDefault);
  });
}

int cudamemcpy2dasync_(Any to, Any to_pitch, Any from, Any from_pitch, Any width, Any height, Any direction,
                       Any number) {
  const Sides s("cudaMemcpy2DAsync", to, from);
  const cudaStream_t stream = stream_after(direction, number);
  return s.run(s.bytes(width), In(height), stream, [&] {
    return cudaMemcpy2DAsync(s.to(), s.bytes(to_pitch), s.from(), s.bytes(from_pitch), s.bytes(width), In(height),
                             cudaMemcpyDefault, stream);
  });
}

int cudamemcpypeer_(Any to, Any to_device, Any from, Any from_device, Any count) {
  const Sides s("cudaMemcpyPeer", to, from);
  return s.run(s.total_bytes(count), 1, nullptr,
               [&] { return cudaMemcpyPeer(s.to(), In(to_device), s.from(), In(from_device), s.total_bytes(count)); });
}

int cudamemcpypeerasync_(Any to, Any to_device, Any from, Any from_device, Any count, Any number) {
  const Sides s("cudaMemcpyPeerAsync", to, from);
  const cudaStream_t stream = stream_of(number);
  return s.run(s.total_bytes(count), 1, stream, [&] {
    return cudaMemcpyPeerAsync(s.to(), In(to_device), s.from(), In(from_device), s.total_bytes(count), stream);
  });
}

int cudamemcpytosymbol_(Any symbol, Any from, Any count, Any offset) {
  const Sides s("cudaMemcpyToSymbol", symbol, from);
  return s.copy(count, s.bytes(offset), 0);
}

int cudamemcpyfromsymbol_(Any to, Any symbol, Any count, Any offset) {
  const Sides s("cudaMemcpyFromSymbol", to, symbol);
  return s.copy(count, 0, s.bytes(offset));
}

int cudamemcpytosymbolasync_(Any symbol, Any from, Any count, Any offset, Any direction, Any stream) {
  const Sides s("cudaMemcpyToSymbolAsync", symbol, from);
  return s.queue(count, stream_after(direction, stream), s.bytes(offset), 0);
}

int cudamemcpyfromsymbolasync_(Any to, Any symbol, Any count, Any offset, Any direction, Any stream) {
  const Sides s("cudaMemcpyFromSymbolAsync", to, symbol);
  return s.queue(count, stream_after(direction, stream), 0, s.bytes(offset));
}

int cudamemset_(Any data, Any value, Any count) {
  return wait_if_visible(set_elements("cudaMemset", data, value, In(count), In(count), 1, nullptr), data, "cudaMemset");
}

int cudamemsetasync_(Any data, Any value, Any count, Any stream) {
  return set_elements("cudaMemsetAsync", data, value, In(count), In(count), 1, stream_of(stream));
}

int cudamemset2d_(Any data, Any pitch, Any value, Any width, Any height) {
  return wait_if_visible(set_elements("cudaMemset2D", data, value, In(width), In(pitch), In(height), nullptr), data,
                         "cudaMemset2D");
}

int cudamemset2dasync_(Any data, Any pitch, Any value, Any width, Any height, Any stream) {
  return set_elements("cudaMemset2DAsync", data, value, In(width), In(pitch), In(height), stream_of(stream));
}

}  // extern "C"

}  // namespace cuf
