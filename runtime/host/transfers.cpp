#include "transfers.h"

#include <cstring>
#include <string>

#include "blocks.h"
#include "conversions.h"
#include "devices.h"
#include "failures.h"
#include "output.h"
#include "scratch.h"
#include "staging.h"
#include "trace.h"

namespace cuf {
namespace {

enum : index_t { kShortestRunOverBus = 256 };

std::string shape_text(const View& view) {
  std::string text;
  for (int d = 0; d < view.rank; ++d) text += (d ? "," : "(") + std::to_string(view.extent[d]);
  return view.rank ? text + ")" : "a scalar";
}

/// Stops the program unless the assignment is legal, and says whether it moves anything.
bool has_work(const View& to, const View& from, Site site) {
  // gfortran may give an empty temporary no address.
  if (to.address && !from.address && element_count(to) == 0) return false;
  // Programs mirror arrays that only some runs allocate. The left side stays unallocated, so it holds no old data.
  if (!to.address && !from.address) return false;
  if (!to.address || !from.address) {
    stop(site, "the %s side of this assignment is not allocated", to.address ? "right" : "left");
  }
  bool conforms = from.rank == 0 || from.rank == to.rank;
  for (int d = 0; conforms && d < from.rank; ++d) conforms = to.extent[d] == from.extent[d];
  if (!conforms) {
    stop(site, "the sides of this assignment differ in shape: %s on the left, %s on the right", shape_text(to).c_str(),
         shape_text(from).c_str());
  }
  return byte_count(to) > 0;
}

/// The device and the stream for work on one array.
class Route {
 public:
  Route(const View& data, Site site)
      : block_(find_block(data.address)),
        device_(block_.is_on_one_device() ? block_.device : current_device(site)),
        scope_(device_, site),
        stream_(block_.stream ? block_.stream : (scope_.switched() ? nullptr : thread_stream())),
        site_(site) {}

  cudaStream_t stream() const { return stream_; }

  /// Ends work that only writes the array.
  void finish() const {
    if (!is_unseen() && !is_capturing(stream_)) wait();
  }

  void wait() const {
    check(cudaStreamSynchronize(stream_), site_);
    flush_device_output();
  }

  /// Returns when the host side may be read or changed.
  void cross(const StridedCopy& copy, Direction direction) const {
    const char* host = direction == kUpload ? copy.from : copy.to;
    if (copy.loops > 1 ? !can_reach(copy, direction)
                       : staging_pays(copy.extent[0], site_) && space_of(host) == kNowhere) {
      staged_copy(copy, direction, stream_, site_);
      if (direction == kUpload && !is_unseen()) wait();
    } else if (copy.loops == 1 && !stream_) {
      check(cudaMemcpy(copy.to, copy.from, copy.extent[0], cudaMemcpyDefault), site_);
      if (direction == kUpload) finish();
    } else {
      check(copy_on_device(copy, stream_), site_);
      wait();
    }
    flush_device_output();
  }

 private:
  /// Whether all that can see the array is later work in the same stream, so that a write need not be waited for.
  bool is_unseen() const { return block_.is_on_one_device() && !uses_streams() && has_device_to_itself(device_); }

  /// Whether a kernel can work on the host side in place, at a good speed.
  static bool can_reach(const StridedCopy& copy, Direction direction) {
    if (find_block(direction == kUpload ? copy.from : copy.to).space != kPinned) return false;
    const StridedCopy host = direction == kUpload ? into_buffer(copy, nullptr) : out_of_buffer(copy, nullptr);
    return host.extent[0] >= kShortestRunOverBus;
  }

  const Block block_;
  const int device_;
  const DeviceScope scope_;
  const cudaStream_t stream_;
  const Site site_;
};

void copy_between_devices(const View& to, const View& from, int to_device, int from_device, Site site) {
  const Route source(from, site);
  const Span span(site, "copy", "between devices", byte_count(to), source.stream());
  source.wait();
  check(cudaMemcpyPeer(to.address, to_device, from.address, from_device, byte_count(to)), site);
  check(cudaStreamSynchronize(nullptr), site);
}

void copy(const View& to, const View& from, Site site) {
  if (!has_work(to, from, site) || (same_type(to, from) && same_elements(to, from))) return;
  const Block target = find_block(to.address);
  const Block source = find_block(from.address);
  const bool target_is_fixed = target.is_on_one_device();
  const bool source_is_fixed = source.is_on_one_device();
  const bool apart = target_is_fixed && source_is_fixed && target.device != source.device;
  if (!same_type(to, from) || (apart && plan_copy(to, from).loops > 1)) {
    const HostArray fetched(from, from, site);
    download(fetched.view(), from, site);
    return upload(to, fetched.view(), site);
  }
  if (!target_is_fixed) stop_if_unread_failure(site);

  if (apart) {
    copy_between_devices(to, from, target.device, source.device, site);
  } else {
    const Route route(target_is_fixed || !source_is_fixed ? to : from, site);
    const cudaStream_t stream = route.stream();
    const Span span(site, "copy", "on the device", byte_count(to), stream);
    if (source.stream && source.stream != stream) check(cudaStreamSynchronize(source.stream), site);
    if (target.stream && target.stream != stream) check(cudaStreamSynchronize(target.stream), site);
    if (range_of(to).overlaps(range_of(from))) {
      const Scratch scratch(byte_count(from), stream, site);
      const View saved = contiguous_like(from, scratch.address());
      check(copy_on_device(plan_copy(saved, from), stream), site);
      check(copy_on_device(plan_copy(to, saved), stream), site);
    } else {
      check(copy_on_device(plan_copy(to, from), stream), site);
    }
    // The host may go on to use a managed array on either side.
    (target_is_fixed && source_is_fixed) ? route.finish() : route.wait();
  }
  note_write(to.address);
}

bool is_text(const View& device, const View& host) { return device.type == kCharacter || host.type == kCharacter; }

template <typename T>
T fetch_scalar(const T* x, int type, Site site) {
  T value = T();
  const View from = {const_cast<char*>(reinterpret_cast<const char*>(x)), sizeof(T), type, 0, {}, {}, {}};
  download(contiguous_like(from, &value), from, site);
  return value;
}

void fetch_array(Any result, Any x, Site site) {
  const View from = view_of(x);
  if (!from.address) stop(site, "this device array is not allocated");
  if (element_count(from) == 0) return;
  // Only the address and the strides of a function's result can be relied on.
  View to = contiguous_like(from, result->base);
  for (int d = 0; d < to.rank; ++d) to.stride_bytes[d] = result->dim[d].stride * to.element_bytes;
  if (to.stride_bytes[0] == 0) to.stride_bytes[0] = to.element_bytes;
  download(to, from, site);
}

}  // namespace

void upload(const View& to, const View& from, Site site) {
  if (!has_work(to, from, site)) return;
  if (!same_type(to, from)) return upload(to, converted(from, to, site).view(), site);
  const Route route(to, site);
  const bool fills = from.rank == 0 && (element_count(to) > 1 || can_fill_directly(to));
  const Span span(site, fills ? "fill" : "copy", fills ? "on the device" : "to the device", byte_count(to),
                  route.stream());
  if (fills) {
    check(queue_fill(to, from, route.stream(), site), site);
    route.finish();
  } else {
    route.cross(plan_copy(to, from), kUpload);
  }
  note_write(to.address);
}

void download(const View& to, const View& from, Site site) {
  if (!has_work(to, from, site)) return;
  stop_if_unread_failure(site);
  if (!same_type(to, from) || to.rank != from.rank) {
    const HostArray fetched(from, from, site);
    download(fetched.view(), from, site);
    return copy_on_host(plan_copy(to, converted(fetched.view(), to, site).view()));
  }
  const Route route(from, site);
  const Span span(site, "copy", "to the host", byte_count(to), route.stream());
  route.cross(plan_copy(to, from), kDownload);
}

cudaError_t queue_fill(const View& to, const View& value, cudaStream_t stream, Site site) {
  if (can_fill_directly(to)) return fill_on_device(to, value.address, stream);
  const Scratch scratch(value.element_bytes, stream, site);
  const View on_device = contiguous_like(value, scratch.address());
  cudaError_t status = copy_on_device(plan_copy(on_device, value), stream);
  if (status == cudaSuccess) status = cudaStreamSynchronize(stream);
  return status == cudaSuccess ? copy_on_device(plan_copy(to, on_device), stream) : status;
}

extern "C" {

void cuf_upload_(const View* to, Any from, const char* site, int length, int next_length) {
  View host = view_of(from);
  const bool shifted = is_text(*to, host) && take_character_length(host, length);
  upload(*to, host, Site{site, shifted ? next_length : length});
}

void cuf_download_(Any to, const View* from, const char* site, int length, int next_length) {
  View host = view_of(to);
  const bool shifted = is_text(*from, host) && take_character_length(host, length);
  download(host, *from, Site{site, shifted ? next_length : length});
}

void cuf_upload_objects_(const View* to, const ClassDescriptor* from, const char* site, int length) {
  upload(*to, view_of(from), Site{site, length});
}

void cuf_download_objects_(const ClassDescriptor* to, const View* from, const char* site, int length) {
  download(view_of(to), *from, Site{site, length});
}

void cuf_copy_(const View* to, const View* from, const char* site, int length) { copy(*to, *from, Site{site, length}); }

void cuf_wait_(const char* text, int length) {
  const Site site = {text, length};
  stop_if_unread_failure(site);
  check(cudaDeviceSynchronize(), site);
  flush_device_output();
}

View cuf_pack_(const View* view, const char* text, int length) {
  if (is_contiguous(*view)) return *view;
  const Site site = {text, length};
  // A managed section may be on its way to a managed dummy, which host code can read.
  const Space space = find_block(view->address).is_managed() ? kManaged : kDevice;
  const View packed = contiguous_like(*view, allocate_or_stop(byte_count(*view), space, false, site));
  copy(packed, *view, site);
  return packed;
}

/// A non-blocking MPI call may still need the packed copy.
bool cuf_mpi_postpones_unpack(const View* view, const View* packed) __attribute__((weak));

void cuf_unpack_(const View* view, const View* packed, Any written, const char* text, int length) {
  if (packed->address == view->address) return;
  if (cuf_mpi_postpones_unpack && cuf_mpi_postpones_unpack(view, packed)) return;
  const Site site = {text, length};
  if (integer_of(written)) {
    if (uses_streams()) check(cudaDeviceSynchronize(), site);
    copy(*view, *packed, site);
  }
  release_block(packed->address);
}

View cuf_pack_on_host_(const View* view, const char* /*site*/, int /*length*/) {
  if (is_contiguous(*view)) return *view;
  const View packed = contiguous_like(*view, new char[byte_count(*view)]);
  copy_on_host(plan_copy(packed, *view));
  return packed;
}

void cuf_unpack_on_host_(const View* view, const View* packed, Any written, const char* /*site*/, int /*length*/) {
  if (packed->address == view->address) return;
  if (integer_of(written)) copy_on_host(plan_copy(*view, *packed));
  delete[] packed->address;
}

void cuf_write_back_(void* variable, const void* copy) {
  const size_t bytes = 2 * sizeof(double);
  if (std::memcmp(variable, copy, bytes) != 0) std::memcpy(variable, copy, bytes);
}

#define CUF_FETCH_ARRAY(tag, rank)                                                    \
  void cuf_fetch_##tag##_##rank##_(Any result, Any x, const char* site, int length) { \
    fetch_array(result, x, Site{site, length});                                       \
  }
// clang-format off
#define CUF_FETCH(tag, type, T)                                                                                \
  T cuf_fetch_##tag##_0_(const T* x, const char* site, int length) { return fetch_scalar(x, type, Site{site, length}); } \
  CUF_FETCH_ARRAY(tag, 1) CUF_FETCH_ARRAY(tag, 2) CUF_FETCH_ARRAY(tag, 3) CUF_FETCH_ARRAY(tag, 4)              \
  CUF_FETCH_ARRAY(tag, 5) CUF_FETCH_ARRAY(tag, 6) CUF_FETCH_ARRAY(tag, 7)
// clang-format on
CUF_INTRINSIC_TYPES(CUF_FETCH)
#undef CUF_FETCH
#undef CUF_FETCH_ARRAY

}  // extern "C"

}  // namespace cuf
