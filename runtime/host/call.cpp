#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "blocks.h"
#include "devices.h"
#include "driver.h"
#include "failures.h"
#include "output.h"
#include "strided.h"
#include "trace.h"

namespace cuf {
namespace {

enum { kShapeWords = sizeof(Shape<kMaxRank>) / sizeof(index_t) };

/// A stride in elements. Most sizes are powers of two, and a division costs as much as the rest of an argument.
index_t in_elements(index_t bytes, index_t size) {
  return (size & (size - 1)) == 0 ? bytes >> __builtin_ctzll(size | 1LL << 62) : bytes / size;
}

struct Strides {
  bool whole;
  bool suit_fast_variant;
};

/// Writes a `Shape<view.rank>`.
Strides write_shape(const View& view, index_t* shape) {
  Strides result = {true, true};
  const int rank = view.rank;
  index_t offset = 0;
  index_t span = 0;
  for (int d = 0; d < rank; ++d) {
    index_t stride = 1;  // Any value serves where there is no second element.
    if (view.extent[d] > 1) {
      stride = in_elements(view.stride_bytes[d], view.element_bytes);
      result.whole &= stride * view.element_bytes == view.stride_bytes[d];
    }
    result.suit_fast_variant &= (d > 0 || stride == 1) && std::abs(view.lower[d]) <= INT_MAX;
    span += std::abs(stride) * std::max<index_t>(view.extent[d] - 1, 0);
    offset -= stride * view.lower[d];
    shape[1 + d] = view.lower[d];
    shape[1 + rank + d] = view.extent[d];
    shape[1 + 2 * rank + d] = stride;
  }
  shape[0] = offset;
  result.suit_fast_variant &= span <= INT_MAX;
  return result;
}

/// A kernel may index past the actual argument of a sequence dummy, so it reaches the whole allocation.
Range sequence_range(const View& view) {
  const Block block = find_block(view.address);
  if (block.address) return Range{block.address, block.address + block.bytes};
  if (view.rank > 0 && element_count(view) > 0) return range_of(view);
  return view.address ? Range{view.address, reinterpret_cast<const char*>(UINTPTR_MAX)} : Range();
}

bool to_dim3(const index_t* extents, dim3* out) {
  *out = dim3(static_cast<unsigned>(extents[0]), static_cast<unsigned>(extents[1]), static_cast<unsigned>(extents[2]));
  return std::all_of(extents, extents + 3, [](index_t extent) { return extent >= 0 && extent <= INT_MAX; });
}

std::string configuration_text(const index_t* grid, const index_t* block, index_t shared_bytes) {
  char text[250];
  std::snprintf(text, sizeof text,
                "grid %lld x %lld x %lld, block %lld x %lld x %lld, %lld bytes of dynamic shared memory", grid[0],
                grid[1], grid[2], block[0], block[1], block[2], shared_bytes);
  return text;
}

void read_extents(Any given, index_t* extents, Site site) {
  std::fill(extents, extents + 3, given ? 1 : kAny);
  if (!given) return;
  if (given->rank == 0 && given->type == kInteger) {
    extents[0] = load_integer(given->base, given->element_bytes);
  } else if (given->rank == 0 && given->type == kDerived && given->element_bytes == sizeof(dim3)) {
    std::copy_n(static_cast<const int*>(given->base), 3, extents);
  } else {
    const View list = view_of(given);
    if (list.rank != 1 || list.type != kInteger || list.extent[0] > 3) {
      stop(site, "a grid or block must be an integer or a dim3");
    }
    for (int d = 0; d < list.extent[0]; ++d) {
      const index_t extent = load_integer(list.address + d * list.stride_bytes[0], list.element_bytes);
      extents[d] = extent == 0 ? kAny : extent;
    }
  }
}

cudaError_t start_kernel(const void* kernel, dim3 grid, dim3 block, void** parameters, size_t shared_bytes,
                         cudaStream_t stream, bool cooperative) {
  if (!cooperative && driver::launch(kernel, grid, block, parameters, shared_bytes, stream)) return cudaSuccess;
  if (!cooperative) return cudaLaunchKernel(kernel, grid, block, parameters, shared_bytes, stream);
#if CUDART_VERSION >= 9000
  return cudaLaunchCooperativeKernel(kernel, grid, block, parameters, shared_bytes, stream);
#else
  return cudaErrorNotSupported;
#endif
}

[[noreturn]] void stop_for_arguments(const Launch& launch, const Kernel& kernel) {
  stop(launch.site, "kernel '%s' has more arguments than a launch can carry", kernel.name);
}

}  // namespace

void Call::add_parameter(const void* address) {
  if (parameter_count_ == kMaxParameters) stop_for_arguments(launch_, kernel_);
  parameters_[parameter_count_++] = const_cast<void*>(address);
}

index_t* Call::reserve(int words) {
  if (words_used_ + words > kStorageWords) stop_for_arguments(launch_, kernel_);
  words_used_ += words;
  return storage_ + words_used_ - words;
}

Call::Operand& Call::add_operand(const View& view, Form form, Access access) {
  if (operand_count_ == kMaxOperands) stop_for_arguments(launch_, kernel_);
  return operands_[operand_count_++] = Operand{&view, view.address, nullptr, nullptr, nullptr, form, access};
}

void Call::add_shaped(const View& view, Form form, Access access) {
  Operand& operand = add_operand(view, form, access);
  if (view.address) {
    operand.shape = reserve(1 + 3 * view.rank);
    const Strides strides = write_shape(view, operand.shape);
    if (!strides.whole) pack(operand);
    if (strides.whole && !strides.suit_fast_variant) fast_ = false;
  } else {
    operand.shape = reserve(kShapeWords);  // The rank of absent data is unknown.
    std::fill_n(operand.shape, kShapeWords, 0);
  }
  add_parameter(static_cast<const void*>(&operand.passed));
  add_parameter(operand.shape);
}

void Call::shaped(const View& view, Access access) { add_shaped(view, kShaped, access); }

void Call::snapshot(const View& view) {
  add_shaped(view, kSnapshot, kReads);
  has_snapshots_ = true;
}

void Call::sequence(const View& view, Access access) {
  Operand& operand = add_operand(view, kSequence, access);
  if (!is_contiguous(view)) pack(operand);
  add_parameter(static_cast<const void*>(&operand.passed));
}

void Call::narrow_sequence(const View& view, Access access, size_t element_bytes) {
  sequence(view, access);
  const Range range = sequence_range(view);
  const uintptr_t bytes = reinterpret_cast<uintptr_t>(range.end) - reinterpret_cast<uintptr_t>(range.begin);
  if (bytes > INT_MAX * element_bytes) fast_ = false;
}

void Call::descriptor(const View& view, Access access) {
  Operand& operand = add_operand(view, kByDescriptor, access);
  if (!has_whole_strides(view)) pack(operand);
  index_t* words = reserve(sizeof(Descriptor<kMaxRank>) / sizeof(index_t));
  write_descriptor(operand.passed == view.address ? view : contiguous_like(view, operand.passed), words,
                   sizeof(Descriptor<kMaxRank>));
  add_parameter(words);
}

void Call::require(const View& view, const char* name) {
  if (!view.address && !missing_) missing_ = name;
}

void Call::uses(const Mirror& mirror, Access access) {
  if (mirror.holds_current_constant(launch_.site)) return;
  const View view = mirror.refresh(stream(), launch_.site);
  if (mirror.kind() == Mirror::kContents || !view.address) return;
  Operand& operand = add_operand(view, kMirrored, access);
  const Range range = range_of(view);
  operand.view = nullptr;
  operand.begin = range.begin;
  operand.end = range.end;
}

void Call::uses_everything() {
  Mirror::refresh_all(stream(), launch_.site);
  fast_ = false;
}

void Call::prints() {
  expect_device_output();
  needs_synchronization_ = true;
}

void Call::pack(Operand& operand) {
  const View& view = *operand.view;
  const View packed = contiguous_like(view, allocate_scratch(byte_count(view), stream(), launch_.site));
  if (byte_count(view) > 0) check(copy_on_device(plan_copy(packed, view), stream()), launch_.site);
  operand.passed = packed.address;
  if (operand.shape && !write_shape(packed, operand.shape).suit_fast_variant) fast_ = false;
  operand.begin = operand.end = nullptr;
}

void Call::take_snapshots() {
  Operand* const end = operands_ + operand_count_;
  for (Operand* read = operands_; read != end; ++read) {
    const auto spoils = [&](const Operand& other) {
      if (other.access != kWrites || !Range{read->begin, read->end}.overlaps(Range{other.begin, other.end}))
        return false;
      return other.form != kShaped || !same_elements(*read->view, *other.view);
    };
    if (read->form == kSnapshot && std::any_of(operands_, end, spoils)) pack(*read);
  }
}

bool Call::has_aliases() const {
  for (int i = 0; i < operand_count_; ++i) {
    const Operand& a = operands_[i];
    for (int j = 0; j < i; ++j) {
      const Operand& b = operands_[j];
      if ((a.access == kWrites || b.access == kWrites) && Range{a.begin, a.end}.overlaps(Range{b.begin, b.end})) {
        return true;
      }
    }
  }
  return false;
}

bool Call::is_fast() {
  if (decided_) return fast_;
  decided_ = true;
  const bool has_choice = fast_ && kernel_.has_two_variants();
  if (operand_count_ < 2 || (!has_choice && !has_snapshots_)) return fast_;
  for (int i = 0; i < operand_count_; ++i) {
    Operand& operand = operands_[i];
    if (!operand.view || operand.passed != operand.view->address) continue;
    const Range range = operand.form == kSequence ? sequence_range(*operand.view) : range_of(*operand.view);
    operand.begin = range.begin;
    operand.end = range.end;
  }
  if (has_snapshots_) take_snapshots();
  if (has_choice && has_aliases()) fast_ = false;
  return fast_;
}

void Call::finish(bool started) {
  for (int i = 0; i < operand_count_; ++i) {
    const Operand& operand = operands_[i];
    if (!operand.view) continue;
    const View& view = *operand.view;
    const bool written = started && operand.access == kWrites;
    if (written) note_write(view.address);
    if (operand.passed == view.address) continue;
    if (written && byte_count(view) > 0) {
      needs_synchronization_ = true;
      check(copy_on_device(plan_copy(view, contiguous_like(view, operand.passed)), stream()), launch_.site);
    }
    free_scratch(operand.passed, stream());
  }
}

bool Call::run() {
  index_t extents[] = {launch_.grid[0], launch_.grid[1], launch_.grid[2]};
  dim3 grid;
  dim3 block;
  cudaError_t status = cudaErrorInvalidConfiguration;
  if (to_dim3(launch_.block, &block) && launch_.shared_bytes >= 0) {
    if (extents[0] == kAny) {
      int resident = 0;
      const cudaError_t asked = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
          &resident, handle(variant()), static_cast<int>(block.x * block.y * block.z), launch_.shared_bytes);
      if (asked != cudaSuccess) status = asked;
      extents[0] = resident > 0 ? resident * device_limits(launch_.site).multiprocessors : -1;
      extents[1] = extents[2] = 1;
    }
    if (to_dim3(extents, &grid)) return run(grid, block);
  }
  launch_failed(launch_.site, kernel_.name, status, configuration_text(extents, launch_.block, launch_.shared_bytes));
  finish(false);
  return false;
}

bool Call::run(dim3 grid, dim3 block, size_t shared_bytes) {
  bool started = false;
  if (grid.x == 0 || grid.y == 0 || grid.z == 0) {
    // An empty grid has nothing to do, and is no failure.
  } else if (missing_) {
    launch_failed(launch_.site, kernel_.name, cudaErrorInvalidValue,
                  "'" + std::string(missing_) + "' is not allocated");
  } else {
    size_heap(launch_.site);
    const void* const kernel = handle(variant());
    const dim3 shape[] = {grid, block};
    const Span span(launch_.site, "launch", kernel_.name, 0, stream(), shape);
    const cudaError_t status = start_kernel(kernel, grid, block, parameters_, shared_bytes, stream(), cooperative_);
    started = status == cudaSuccess;
    if (started) {
      launch_started(launch_.site, kernel_.name);
    } else {
      const index_t tried[] = {grid.x, grid.y, grid.z, block.x, block.y, block.z};
      launch_failed(launch_.site, kernel_.name, status,
                    configuration_text(tried, tried + 3, static_cast<index_t>(shared_bytes)));
    }
  }
  finish(started);
  return started;
}

extern "C" Launch cuf_launch_(const char* site, Any grid, Any block, Any bytes, Any stream, int length) {
  Launch launch;
  launch.site = Site{site, length};
  read_extents(grid, launch.grid, launch.site);
  read_extents(block, launch.block, launch.site);
  launch.shared_bytes = integer_or(bytes, 0);
  launch.stream = stream_of(stream);
  return launch;
}

}  // namespace cuf
