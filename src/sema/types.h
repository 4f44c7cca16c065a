// Fortran types, and where data lives.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace cuf2cu::sema {

struct DerivedType;

/// A length or extent that is not known at translation.
inline constexpr std::int64_t kUnknown = -1;

/// `Unknown` comes from a module with no summary, or from an error already reported. `Any` is `type(*)` or `class(*)`.
enum class Category : std::uint8_t { Unknown, Integer, Real, Complex, Logical, Character, Derived, Any };

struct Type {
  Category category = Category::Unknown;
  bool polymorphic = false;
  int kind = 0;  ///< 0 when it is not known.
  std::int64_t length = kUnknown;
  DerivedType* derived = nullptr;  ///< Null when the definition is not known.

  [[nodiscard]] bool is(Category other) const { return category == other; }
  [[nodiscard]] bool numeric() const { return is(Category::Integer) || is(Category::Real) || is(Category::Complex); }
  [[nodiscard]] bool intrinsic() const { return numeric() || is(Category::Logical) || is(Category::Character); }
  [[nodiscard]] bool known() const { return intrinsic() ? kind != 0 : derived != nullptr; }
  /// The same type and kind, whatever the lengths.
  [[nodiscard]] bool same(const Type& other) const {
    return category == other.category && kind == other.kind && derived == other.derived;
  }
};

inline Type integer_type(int kind) { return {Category::Integer, false, kind}; }
inline Type real_type(int kind) { return {Category::Real, false, kind}; }
inline Type complex_type(int kind) { return {Category::Complex, false, kind}; }
inline Type logical_type(int kind) { return {Category::Logical, false, kind}; }
inline Type character_type(std::int64_t length) { return {Category::Character, false, 1, length}; }
inline Type derived_type(DerivedType* definition) { return {Category::Derived, false, 0, kUnknown, definition}; }

/// The type of `a + b`.
Type common_type(const Type& a, const Type& b);
/// Bytes in one value of an intrinsic type, or `kUnknown`.
std::int64_t size_in_bytes(const Type& type);
/// Whether it is the type of this name from `cudafor`, `iso_c_binding` or another module that cuf2cu supplies.
bool is_built_in(const Type& type, std::string_view name);
/// As in a declaration: `real(8)`, `type(point)`.
std::string spelling(const Type& type);

enum class Space : std::uint8_t { Host, Device, Managed, Constant, Shared, Pinned, Texture };

/// Host code cannot touch such data directly.
inline bool device_only(Space space) {
  return space == Space::Device || space == Space::Constant || space == Space::Shared || space == Space::Texture;
}
/// A kernel can reach such data.
inline bool on_device(Space space) { return device_only(space) || space == Space::Managed; }
std::string_view spelling(Space space);

}  // namespace cuf2cu::sema
