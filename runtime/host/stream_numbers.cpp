#include "stream_numbers.h"

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace cuf {
namespace {

// No stream has such an address, and no direction of a copy has such a number.
const index_t kFirstSmall = 16;
const index_t kSmallCount = 4080;

std::atomic<cudaStream_t> numbered[kSmallCount];
std::atomic<bool> any_numbered;

}  // namespace

bool is_small_stream_number(index_t number) { return number >= kFirstSmall && number < kFirstSmall + kSmallCount; }

void store_stream(Any number, cudaStream_t stream) {
  if (number->element_bytes == sizeof stream) return store_integer(number, reinterpret_cast<intptr_t>(stream));
  if (number->element_bytes < 4) stop(Site(), "a stream needs an integer of 4 or 8 bytes");
  any_numbered = true;
  for (index_t slot = 0; slot < kSmallCount; ++slot) {
    cudaStream_t none = nullptr;
    if (numbered[slot].compare_exchange_strong(none, stream)) return store_integer(number, kFirstSmall + slot);
  }
  stop(Site(), "default integers can hold %d streams; use integer(cuda_stream_kind)", static_cast<int>(kSmallCount));
}

cudaStream_t numbered_stream(index_t number) {
  if (!is_small_stream_number(number)) return reinterpret_cast<cudaStream_t>(number);
  const cudaStream_t stream = numbered[number - kFirstSmall];
  if (!stream) stop(Site(), "%d is not the number of a stream", static_cast<int>(number));
  return stream;
}

index_t stream_number(cudaStream_t stream) {
  const auto end = numbered + (stream && any_numbered ? kSmallCount : 0);
  const auto found = std::find(numbered + 0, end, stream);
  return found == end ? reinterpret_cast<intptr_t>(stream) : kFirstSmall + (found - numbered);
}

void free_stream_number(index_t number) {
  if (is_small_stream_number(number)) numbered[number - kFirstSmall] = nullptr;
}

}  // namespace cuf
