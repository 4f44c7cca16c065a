#include "sema/types.h"

#include <fmt/core.h>

#include <algorithm>

#include "sema/symbols.h"

namespace cuf2cu::sema {

bool is_built_in(const Type& type, std::string_view name) {
  return type.derived != nullptr && type.derived->name == name && type.derived->scope->parent->built_in;
}

Type common_type(const Type& a, const Type& b) {
  if (!a.numeric() || !b.numeric()) return {};
  if (a.is(Category::Integer) != b.is(Category::Integer)) return a.is(Category::Integer) ? b : a;
  return {std::max(a.category, b.category), false, a.kind == 0 || b.kind == 0 ? 0 : std::max(a.kind, b.kind)};
}

std::int64_t size_in_bytes(const Type& type) {
  if (!type.intrinsic() || !type.known() || type.kind == 10) return kUnknown;
  if (type.is(Category::Character)) return type.length;
  return type.is(Category::Complex) ? 2 * type.kind : type.kind;
}

std::string spelling(const Type& type) {
  const auto with_kind = [&](const char* name) {
    return type.kind == 0 ? std::string(name) : fmt::format("{}({})", name, type.kind);
  };
  switch (type.category) {
    case Category::Integer: return with_kind("integer");
    case Category::Real: return with_kind("real");
    case Category::Complex: return with_kind("complex");
    case Category::Logical: return with_kind("logical");
    case Category::Character: return type.length == kUnknown ? "character" : fmt::format("character({})", type.length);
    case Category::Derived:
      if (type.derived == nullptr) return "a derived type";
      return fmt::format("{}({})", type.polymorphic ? "class" : "type", type.derived->name);
    case Category::Any: return type.polymorphic ? "class(*)" : "type(*)";
    case Category::Unknown: break;
  }
  return "an unknown type";
}

std::string_view spelling(Space space) {
  switch (space) {
    case Space::Device: return "device";
    case Space::Managed: return "managed";
    case Space::Constant: return "constant";
    case Space::Shared: return "shared";
    case Space::Pinned: return "pinned";
    case Space::Texture: return "texture";
    case Space::Host: break;
  }
  return "host";
}

}  // namespace cuf2cu::sema
