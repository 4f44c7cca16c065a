// Memory that device code gets at run time: automatic arrays, temporaries, allocatables and allocated pointers.
#ifndef CUF_HEAP_H
#define CUF_HEAP_H

#include "cuf/array.h"
#include "cuf/print.h"

#ifndef __CUDACC_RTC__
#include "cuf/launch.h"
#endif

namespace cuf {

#ifndef __CUDACC_RTC__
static const HeapUser kHeapUser;
#endif

/// Where a statement is, and how to stop the program from there.
struct Where {
  Fault* channel;
  const char* site;
};

CUF_OUTLINE void stop_at(Where where, const char* problem) {
  Line line;
  for (const char* c = where.site; *c != '\0'; ++c) line.put(*c);
  line.text(": error: ", 9);
  for (const char* c = problem; *c != '\0'; ++c) line.put(*c);
  stop(where.channel, line, 1);
}

CUF_DEVICE void* heap_memory(index_t bytes) { return malloc(static_cast<size_t>(bytes > 0 ? bytes : 1)); }

CUF_DEVICE void heap_is_full(Where where) {
  stop_at(where, "the device heap is full; raise cudaLimitMallocHeapSize with cudaDeviceSetLimit");
}

/// Storage that lasts to the end of its scope. A small amount needs no heap.
template <class T>
class Buffer {
 public:
  CUF_DEVICE Buffer() : large_(nullptr) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  CUF_DEVICE ~Buffer() {
    if (large_ != nullptr) free(large_);
  }

  /// At most once.
  CUF_DEVICE T* reserve(index_t count, Where where) {
    if (count <= kSmall) return small_;
    large_ = static_cast<T*>(heap_memory(count * sizeof(T)));
    if (large_ == nullptr) heap_is_full(where);
    return large_;
  }

 private:
  enum { kSmall = sizeof(T) > 512 ? 1 : 512 / sizeof(T) };
  T* large_;
  T small_[kSmall];
};

/// Gives the value for `stat=`; with `Checked` false a failure stops the program instead.
template <bool Checked, class T>
CUF_DEVICE int allocate(T*& variable, bool taken, index_t count, Where where) {
  T* const memory = taken ? nullptr : static_cast<T*>(heap_memory(count * sizeof(T)));
  if (memory != nullptr) {
    variable = memory;
    return 0;
  }
  if (!Checked && taken) stop_at(where, "the variable is already allocated");
  if (!Checked) heap_is_full(where);
  return taken ? 1 : 2;
}

template <bool Checked, class T, int Rank, bool Dense>
CUF_DEVICE int allocate(Described<T, Rank, Dense>& variable, Array<T, Rank> layout, Where where) {
  const int status = allocate<Checked>(layout.data, Dense && variable.data() != nullptr, size(layout, Rank), where);
  if (status == 0) variable.point_at(layout);
  return status;
}

template <class T>
CUF_DEVICE bool release(T*& variable) {
  if (variable == nullptr) return false;
  free(variable);
  variable = nullptr;
  return true;
}

template <class T, int Rank, bool Dense>
CUF_DEVICE bool release(Described<T, Rank, Dense>& variable) {
  return release(variable.descriptor.base);
}

template <bool Checked, class Variable>
CUF_DEVICE int deallocate(Variable& variable, Where where) {
  if (release(variable)) return 0;
  if (!Checked) stop_at(where, "the variable is not allocated");
  return 1;
}

/// Before an assignment: keeps an allocatable that has the right shape, and else gives it these bounds.
template <class T, int Rank>
CUF_DEVICE void reallocate(Allocatable<T, Rank>& variable, const Array<T, Rank>& layout, Where where) {
  bool fits = variable.data() != nullptr;
  for (int d = 0; d < Rank; ++d) fits = fits && variable.extent(d) == layout.extent(d);
  if (fits) return;
  release(variable);
  allocate<false>(variable, layout, where);
}

/// Deallocates a local allocatable at the end of its scope.
template <class Variable>
struct Owner {
  Variable& variable;
  CUF_DEVICE ~Owner() { release(variable); }
};

/// Moves an allocatable function result into the caller's storage.
template <class T, int Rank>
CUF_DEVICE Array<T, Rank> hand_over(const Allocatable<T, Rank>& result, Buffer<T>& storage, Where where) {
  if (result.data() == nullptr) stop_at(where, "the function's result is not allocated");
  const index_t count = size(result, Rank);
  Array<T, Rank> copy = {storage.reserve(count, where), {}, false};
  for (index_t i = 0; i < count; ++i) copy.data[i] = result.data()[i];
  for (int d = 0; d < Rank; ++d) {
    copy.shape.extent[d] = result.extent(d);
    copy.shape.stride[d] = result.stride(d);
    copy.set_lower(d, 1);
  }
  return copy;
}

}  // namespace cuf

#endif
