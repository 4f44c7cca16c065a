// What the C++ half of every library module starts with.
#ifndef CUF_MODULES_BINDING_H
#define CUF_MODULES_BINDING_H

#include <cstdint>
#include <cstring>

#include "cuf/launch.h"

// Every object that uses a module holds a copy of it, and the linker keeps one of each routine that is called.
#define CUF_BINDING extern "C" __attribute__((weak, visibility("hidden")))

inline int narrowed(long long value, const char* argument, const char* routine) {
  if (value == static_cast<int>(value)) return static_cast<int>(value);
  cuf::stop(cuf::Site(), "%s takes 32 bits for %s, which is %lld", routine, argument, value);
}

inline void* stream_of(void* number) { return cuf::numbered_stream(reinterpret_cast<intptr_t>(number)); }

/// Stands for a scalar on the host during one call. The libraries take a complex(8) to start at a multiple of 16 bytes,
/// and gfortran gives it only 8.
class AlignedScalar {
 public:
  explicit AlignedScalar(void* given, int data_type = kDoubleComplex)
      : given_(given), moved_(data_type == kDoubleComplex && reinterpret_cast<uintptr_t>(given) % sizeof copy_ != 0) {
    if (moved_) std::memcpy(copy_, given, sizeof copy_);
  }
  AlignedScalar(const AlignedScalar&) = delete;
  AlignedScalar& operator=(const AlignedScalar&) = delete;
  // A constant must not be written to.
  ~AlignedScalar() {
    if (moved_ && std::memcmp(given_, copy_, sizeof copy_) != 0) std::memcpy(given_, copy_, sizeof copy_);
  }

  template <class T>
  operator T*() {
    return static_cast<T*>(moved_ ? copy_ : given_);
  }

 private:
  enum { kDoubleComplex = 5 };  // CUDA_C_64F

  alignas(16) char copy_[16] = {};
  void* given_;
  bool moved_;
};

enum Place { kOnHost, kOnDevice };

/// For one call, tells cuBLAS or cuSPARSE where the scalars are, whatever mode the program has set.
template <int (*Get)(void*, int*), int (*Set)(void*, int)>
class ScopedPointerMode {
 public:
  ScopedPointerMode(void* handle, Place wanted) : handle_(handle), previous_(wanted) {
    Get(handle, &previous_);
    changed_ = previous_ != wanted;
    if (changed_) Set(handle, wanted);
  }
  ScopedPointerMode(const ScopedPointerMode&) = delete;
  ScopedPointerMode& operator=(const ScopedPointerMode&) = delete;
  ~ScopedPointerMode() {
    if (changed_) Set(handle_, previous_);
  }

 private:
  void* handle_;
  int previous_;
  bool changed_;
};

#endif
