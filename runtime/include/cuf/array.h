// Arrays in device code whose shape is not a constant. Each is a view that is indexed with Fortran's subscripts;
// dimensions count from 0. Arrays of constant shape are plain C arrays and pointers.
#ifndef CUF_ARRAY_H
#define CUF_ARRAY_H

#include "cuf/base.h"
#include "cuf/descriptor_layout.h"

namespace cuf {

/// The number of values from `first` to `last` in steps of `step`, without overflow.
template <class T>
CUF_DEVICE Bits<decltype(T() + 0)> trips(T first, Same<T> last, Same<T> step) {
  typedef Bits<decltype(T() + 0)> Count;
  if (step > 0) return last < first ? 0 : (Count(last) - Count(first)) / Count(step) + 1;
  return last > first ? 0 : (Count(first) - Count(last)) / (0 - Count(step)) + 1;
}

CUF_DEVICE index_t extent_of(index_t first, index_t last) { return last < first ? 0 : last - first + 1; }
CUF_DEVICE index_t extent_of(index_t first, index_t last, index_t step) {
  return static_cast<index_t>(trips(first, last, step));
}

/// An array of constant shape that is passed or returned by value.
template <class T, int Count>
struct Fixed {
  T elements[Count > 0 ? Count : 1];
  CUF_DEVICE T& operator[](index_t i) { return elements[i]; }
};

/// `subscript - lower`, where that and `lower` are known to fit in an `int`.
CUF_DEVICE int narrow_distance(int subscript, index_t lower) { return subscript - static_cast<int>(lower); }
template <class Wide>
CUF_DEVICE int narrow_distance(Wide subscript, index_t lower) {
  return static_cast<int>(subscript - lower);
}

CUF_DEVICE bool fits_in_int(index_t n) { return n == static_cast<int>(n); }

template <class T, int Rank>
struct Array {
  T* data;  ///< The first element; null for an absent argument.
  Shape<Rank> shape;
  /// Whether the lower bounds, and the distance between any two elements, fit in an `int`. Such offsets take half the
  /// instructions. Each variant of a kernel starts from a constant, so after inlining the test costs nothing.
  bool narrow;

  template <class... Subscripts>
  CUF_DEVICE T& operator()(Subscripts... subscripts) const {
    if (narrow) return data[narrow_position(0, subscripts...)];
    const index_t at[] = {subscripts...};
    index_t position = shape.offset;
    CUF_UNROLL
    for (int d = 0; d < Rank; ++d) position += at[d] * shape.stride[d];
    return data[position];
  }
  CUF_DEVICE index_t lower(int d) const { return shape.lower[d]; }
  CUF_DEVICE index_t extent(int d) const { return shape.extent[d]; }
  CUF_DEVICE index_t stride(int d) const { return shape.stride[d]; }

  CUF_DEVICE void set_lower(int d, index_t lower) {
    shape.offset += (shape.lower[d] - lower) * shape.stride[d];
    shape.lower[d] = lower;
    narrow = narrow && fits_in_int(lower);
  }

 private:
  CUF_DEVICE int narrow_position(int /*d*/) const { return 0; }
  template <class Subscript, class... Others>
  CUF_DEVICE int narrow_position(int d, Subscript subscript, Others... others) const {
    return narrow_distance(subscript, lower(d)) * static_cast<int>(stride(d)) + narrow_position(d + 1, others...);
  }
};

struct Bounds {
  index_t lower, upper;
};
struct Axis {
  index_t extent, stride;
};

/// A kernel's explicit-shape or assumed-size argument. It is narrow in the fast variant, where the launcher has checked
/// the size of the memory around it.
template <class T>
struct Sequence {
  T* data;
  bool narrow;
};

template <class T>
CUF_DEVICE Sequence<T> narrow(T* data) {
  return Sequence<T>{data, true};
}
template <class T>
CUF_DEVICE Sequence<T> wide(T* data) {
  return Sequence<T>{data, false};
}

/// Contiguous elements with these bounds.
template <class T, class... Dimensions>
CUF_DEVICE Array<T, sizeof...(Dimensions)> contiguous(Sequence<T> elements, Dimensions... dimensions) {
  const Bounds bounds[] = {dimensions...};
  Array<T, sizeof...(Dimensions)> array = {elements.data, {}, elements.narrow};
  index_t stride = 1;
  CUF_UNROLL
  for (int d = 0; d < int(sizeof...(Dimensions)); ++d) {
    array.shape.extent[d] = extent_of(bounds[d].lower, bounds[d].upper);
    array.shape.stride[d] = stride;
    array.set_lower(d, bounds[d].lower);
    // Nothing in an empty array is ever addressed, so the stride need not be kept from going negative.
    stride *= bounds[d].upper - bounds[d].lower + 1;
  }
  return array;
}

template <class T, class... Dimensions>
CUF_DEVICE Array<T, sizeof...(Dimensions)> contiguous(T* data, Dimensions... dimensions) {
  return contiguous(wide(data), dimensions...);
}

/// Elements at these strides, with lower bounds of 1.
template <class T, class... Dimensions>
CUF_DEVICE Array<T, sizeof...(Dimensions)> section(T* first, Dimensions... dimensions) {
  const Axis axes[] = {dimensions...};
  Array<T, sizeof...(Dimensions)> array = {first, {}, false};
  CUF_UNROLL
  for (int d = 0; d < int(sizeof...(Dimensions)); ++d) {
    array.shape.extent[d] = axes[d].extent;
    array.shape.stride[d] = axes[d].stride;
    array.set_lower(d, 1);
  }
  return array;
}

/// A kernel's argument in the variant that assumes nothing.
template <class T, int Rank>
CUF_DEVICE Array<T, Rank> strided(T* data, const Shape<Rank>& shape) {
  return Array<T, Rank>{data, shape, false};
}

/// A kernel's argument in the fast variant: the launcher has checked that it is narrow, and its first stride 1.
template <class T, int Rank>
CUF_DEVICE Array<T, Rank> dense_with_bounds(T* data, const Shape<Rank>& shape) {
  Array<T, Rank> array = {data, shape, true};
  CUF_UNROLL
  for (int d = 0; d < Rank; ++d) {
    array.shape.lower[d] = static_cast<int>(shape.lower[d]);
    array.shape.stride[d] = d == 0 ? 1 : static_cast<int>(shape.stride[d]);
  }
  return array;
}

/// The same where the lower bounds are 1, which the compiler can then fold.
template <class T, int Rank>
CUF_DEVICE Array<T, Rank> dense(T* data, const Shape<Rank>& shape) {
  Array<T, Rank> array = dense_with_bounds(data, shape);
  CUF_UNROLL
  for (int d = 0; d < Rank; ++d) array.set_lower(d, 1);
  return array;
}

template <class AnyArray>
CUF_DEVICE index_t size(const AnyArray& array, int rank) {
  index_t count = 1;
  for (int d = 0; d < rank; ++d) count *= array.extent(d);
  return count;
}

/// Moves on from the first thread's private array to this one's, or to that of its team.
template <class T, int Rank>
CUF_DEVICE void take_own(Array<T, Rank>& array, int team_shift = 0) {
  array.data += ((index_t{blockIdx.x} * blockDim.x + threadIdx.x) >> team_shift) * size(array, Rank);
}

template <class T, int Rank>
CUF_DEVICE bool is_contiguous(const Array<T, Rank>& array) {
  index_t expected = 1;
  bool packed = true;
  CUF_UNROLL
  for (int d = 0; d < Rank; ++d) {
    packed = packed && (array.extent(d) == 1 || array.stride(d) == expected);
    expected *= array.extent(d);
  }
  return packed;
}

/// A pointer or an allocatable, laid out as gfortran does, so that it can be a component that the host has set.
template <class T, int Rank, bool Dense>
struct Described {
  Descriptor<Rank> descriptor;

  CUF_DEVICE T* data() const { return static_cast<T*>(descriptor.base); }
  CUF_DEVICE index_t lower(int d) const { return descriptor.dim[d].lower; }
  CUF_DEVICE index_t extent(int d) const { return extent_of(descriptor.dim[d].lower, descriptor.dim[d].upper); }
  CUF_DEVICE index_t stride(int d) const { return Dense && d == 0 ? 1 : descriptor.dim[d].stride; }

  template <class... Subscripts>
  CUF_DEVICE T& operator()(Subscripts... subscripts) const {
    const index_t at[] = {subscripts...};
    index_t position = descriptor.offset;
    CUF_UNROLL
    for (int d = 0; d < Rank; ++d) position += at[d] * stride(d);
    return data()[position];
  }

  CUF_DEVICE void point_at(const Array<T, Rank>& target) {
    descriptor.base = target.data;
    descriptor.offset = target.shape.offset;
    descriptor.element_bytes = sizeof(T);
    descriptor.rank = Rank;
#if CUF_GFORTRAN_MAJOR >= 8
    descriptor.span = sizeof(T);
#endif
    CUF_UNROLL
    for (int d = 0; d < Rank; ++d) {
      descriptor.dim[d] = Dimension{target.stride(d), target.lower(d), target.lower(d) + target.extent(d) - 1};
    }
  }

  CUF_DEVICE void nullify() { descriptor.base = nullptr; }

  /// As `associated(pointer, target)`.
  CUF_DEVICE bool points_at(const Array<T, Rank>& target) const {
    bool same = data() != nullptr && data() == target.data;
    for (int d = 0; d < Rank; ++d) {
      same =
          same && extent(d) == target.extent(d) && extent(d) > 0 && (extent(d) == 1 || stride(d) == target.stride(d));
    }
    return same;
  }
};

template <class T, int Rank>
using Pointer = Described<T, Rank, false>;
template <class T, int Rank>
using Allocatable = Described<T, Rank, true>;

}  // namespace cuf

#endif
