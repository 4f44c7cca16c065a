// What an emitted launcher calls: it lists a kernel's arguments, and the runtime picks a variant and launches it.
#ifndef CUF_LAUNCH_H
#define CUF_LAUNCH_H

#include <cuda_runtime.h>

#include "cuf/view.h"

namespace cuf {

/// Where a statement is, as in `saxpy.cuf:12: a_d`. The text is a Fortran literal: it lasts, and has no terminator.
struct Site {
  const char* text;
  index_t length;
};

/// A `*` in the chevrons.
constexpr index_t kAny = -0x7fffffffffffffffLL - 1;

/// The chevrons. The twin of `type(cuf_config)` in the Fortran module.
struct Launch {
  Site site;
  index_t grid[3];  ///< All kAny when absent; otherwise the dimensions that were not given are 1.
  index_t block[3];
  index_t shared_bytes;
  cudaStream_t stream;  ///< The thread's default stream when none was given.
};

enum Access { kReads, kWrites };

/// One compiled variant of a kernel. `handle()` is what CUDA's own routines take.
#ifdef CUF_CPU
typedef cpu::Function Entry;
inline const void* handle(const Entry& entry) { return &entry; }

template <typename... Parameters>
Entry entry(void (*function)(Parameters...), dim3 cluster = dim3()) {
  return cpu::make_function(function, cluster);
}
#else
struct Entry {
  const void* function;
};
inline const void* handle(const Entry& entry) { return entry.function; }

/// CUDA reads the size of a cluster from the kernel itself.
template <typename... Parameters>
Entry entry(void (*function)(Parameters...), dim3 /*cluster*/ = dim3()) {
  return Entry{reinterpret_cast<const void*>(function)};
}
#endif

/// `fast` may assume that nothing written is aliased and, of each shaped array, that its first stride is 1 and that
/// it is narrow, as `Array` defines that.
/// `general` assumes nothing. With one variant, that one always runs.
struct Kernel {
  Kernel(const char* name, Entry only) : name(name), fast(only), general(only) {}
  Kernel(const char* name, Entry fast, Entry general) : name(name), fast(fast), general(general) {}

  bool has_two_variants() const { return fast.function != general.function; }

  const char* name;
  Entry fast;
  Entry general;
};

/// A `__constant__` symbol through which the kernels of one file see a module variable. Must have static storage.
class Mirror {
 public:
  enum Kind {
    kDescriptor,  ///< The symbol is a `Descriptor<rank>`.
    kAddress,     ///< The symbol is a pointer to the first element.
    kContents,    ///< The symbol is a copy of `constant` data.
    kFault        ///< The symbol is a `Fault*`.
  };
  /// Fortran code that gives the variable's current view. `which` goes by value.
  typedef void (*Describe)(int which, View* out);

  Mirror(const void* symbol, size_t bytes, Kind kind, Describe describe, int which);
  explicit Mirror(const void* fault_symbol);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror();

  /// Brings the symbol on the current device up to date for work about to enter `stream`, and gives the variable.
  View refresh(cudaStream_t stream, Site site) const;
  /// A quick test that `refresh` would have nothing to do, for `constant` data.
  bool holds_current_constant(Site site) const;
  static void refresh_all(cudaStream_t stream, Site site);

  Kind kind() const { return kind_; }

 private:
  struct Copies;

  const void* symbol_;
  size_t bytes_;
  Kind kind_;
  Describe describe_;
  int which_;
  Copies* copies_;
};

/// Tells the runtime that kernels may take memory from the device heap. Must have static storage.
struct HeapUser {
  HeapUser();
};

/// One launch. Add the kernel's parameters in order, then `run()` once. Views and values are held by address, so
/// they must outlive `run()`. A null address (an absent optional) is passed on as a null pointer.
class Call {
 public:
  Call(const Launch& launch, const Kernel& kernel) : launch_(launch), kernel_(kernel) {}
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Adds `T*` and `Shape<rank>`.
  void shaped(const View& view, Access access);
  /// As `shaped` with kReads, but the kernel gets a copy if a written argument overlaps it other than element for
  /// element.
  void snapshot(const View& view);
  /// Adds `T*`. A section that is not contiguous is packed, and unpacked if written, in stream order.
  void sequence(const View& view, Access access);
  /// As `sequence`, for a dummy with elements of this size that the fast variant takes to be narrow.
  void narrow_sequence(const View& view, Access access, size_t element_bytes);
  /// Adds `Descriptor<rank>`.
  void descriptor(const View& view, Access access);
  /// Adds `T`.
  template <typename T>
  void value(const T& x) {
    add_parameter(&x);
  }
  template <typename T>
  void value(const T&&) = delete;

  /// Makes this a failed launch if `view` has no address.
  void require(const View& view, const char* name);
  void uses(const Mirror& mirror, Access access = kReads);
  /// Refreshes every mirror in the process, and rules out the fast variant.
  void uses_everything();
  /// Keeps the kernel's output in order with the program's.
  void prints();
  /// Asks for a cooperative launch, in which a `*` grid is as many blocks as can be resident.
  void cooperative() { cooperative_ = true; }

  const Launch& launch() const { return launch_; }
  const Kernel& kernel() const { return kernel_; }
  cudaStream_t stream() const { return launch_.stream; }
  /// Whether `run` will pick the fast variant. Ask after the last array is added; values may still follow.
  bool is_fast();
  /// The variant that `run` will pick.
  const Entry& variant() { return is_fast() ? kernel_.fast : kernel_.general; }

  /// Both return whether a kernel was started: false for an empty grid and for a failed launch.
  bool run();
  bool run(dim3 grid, dim3 block) { return run(grid, block, static_cast<size_t>(launch_.shared_bytes)); }
  bool run(dim3 grid, dim3 block, size_t shared_bytes);
  /// After `run`: whether the call is complete only once its stream is, because it prints or has data to unpack.
  bool needs_synchronization() const { return needs_synchronization_; }

 private:
  enum Form { kShaped, kSnapshot, kSequence, kByDescriptor, kMirrored };
  enum { kMaxParameters = 512, kMaxOperands = 256, kStorageWords = 2560 };

  /// Memory that the kernel can reach.
  struct Operand {
    const View* view;
    char* passed;  ///< The pointer parameter: the view's address, or a packed copy.
    index_t* shape;
    const char* begin;
    const char* end;
    Form form;
    Access access;
  };

  void add_parameter(const void* address);
  Operand& add_operand(const View& view, Form form, Access access);
  void add_shaped(const View& view, Form form, Access access);
  index_t* reserve(int words);
  void pack(Operand& operand);
  void take_snapshots();
  bool has_aliases() const;
  void finish(bool started);

  const Launch& launch_;
  const Kernel& kernel_;
  const char* missing_ = nullptr;
  bool cooperative_ = false;
  bool fast_ = true;
  bool decided_ = false;
  bool has_snapshots_ = false;
  bool needs_synchronization_ = false;
  int parameter_count_ = 0;
  int operand_count_ = 0;
  int words_used_ = 0;
  void* parameters_[kMaxParameters];
  Operand operands_[kMaxOperands];
  index_t storage_[kStorageWords];
};

// Services for the rest of the runtime.

struct DeviceLimits {
  int device;
  int capability;  ///< 53 for 5.3.
  int multiprocessors;
  int threads_per_multiprocessor;
  int max_grid[3];
  bool shares_host_memory;
};

/// Of the current device; cached. Stops the program if there is no usable GPU.
const DeviceLimits& device_limits(Site site);

/// The stream tied to this array by `cudaforSetDefaultStream`, or else the thread's default stream.
cudaStream_t default_stream(const View& view);

/// Device memory for work in `stream`. It may be freed as soon as the last work that uses it has been queued.
void* allocate_scratch(size_t bytes, cudaStream_t stream, Site site);
void free_scratch(void* address, cudaStream_t stream);

/// The stream that a Fortran integer stands for.
cudaStream_t numbered_stream(index_t number);

/// Prints `site: error: ...` on stderr, flushes the program's output and exits with status 1.
[[noreturn]] void stop(Site site, const char* format, ...) __attribute__((format(printf, 2, 3)));
/// Stops the program, with the cause and the cure, unless `status` is success.
void check(cudaError_t status, Site site);
/// Waits for `stream` before the host reads results. Stops the program on a kernel fault or an unread failed launch.
void wait_for_results(cudaStream_t stream, Site site);

}  // namespace cuf

#endif
