// What the routines of module cudafor share. Their names are gfortran's: lower case, with a trailing underscore.
#ifndef CUF_HOST_CUDAFOR_H
#define CUF_HOST_CUDAFOR_H

#include <cstring>

#include "blocks.h"
#include "devices.h"
#include "failures.h"

namespace cuf {

/// An integer argument as whichever integer or enumeration the CUDA routine takes.
struct In {
  explicit In(Any number) : value(integer_of(number)) {}

  template <typename T>
  operator T() const {
    return static_cast<T>(value);
  }

  index_t value;
};

/// Lends a `T*` to a CUDA routine, and stores the result in an integer of any kind when the statement ends.
template <typename T>
class Out {
 public:
  explicit Out(Any number) : number_(number) {}
  Out(const Out&) = delete;
  Out& operator=(const Out&) = delete;
  ~Out() { store_integer(number_, static_cast<index_t>(value_)); }

  operator T*() { return &value_; }

 private:
  Any number_;
  T value_ = T();
};

inline Site site_named(const char* routine) { return Site{routine, static_cast<index_t>(std::strlen(routine))}; }

/// A DATA argument.
struct Buffer {
  View element;  ///< The first one. For a pointer it is a byte.
  bool is_pointer;
  index_t adjacent_bytes;  ///< From the first element to the first gap of a section; negative if there is no gap.
  index_t elements;        ///< Negative unless it is an array of known size.
};

Buffer buffer_of(Any data, const char* routine);

}  // namespace cuf

/// Defines a routine that only hands its arguments to CUDA.
#define CUF_FORWARD(name, parameters, call) \
  int name parameters { return returned(call); }

#endif
