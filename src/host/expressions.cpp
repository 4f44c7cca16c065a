// Expressions: each use of device data becomes a copy to the host, or stays an address.
#include <algorithm>

#include "host/rewriter.h"
#include "sema/constants.h"
#include "sema/intrinsics.h"
#include "sema/messages.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using sema::Category;
using sema::Expr;
using Kind = Expr::Kind;

bool is_inquiry(const Expr& expr) {
  return expr.inquired != nullptr || (expr.intrinsic != nullptr && expr.intrinsic->has(sema::kInquiry));
}

bool is_cuda_intrinsic(const Expr& expr) {
  return expr.is(Kind::Intrinsic) &&
         (expr.intrinsic->result == "dim3" || sema::find_intrinsics(expr.intrinsic->name, false).empty());
}

std::string integer_constant(const Expr& constant) {
  const auto literal = [&](const Expr& value) {
    return fmt::format(value.integer < 0 ? "({}{})" : "{}{}", value.integer, fmt::format("_{}", value.type.kind));
  };
  if (constant.rank() == 0) return literal(constant);
  std::vector<std::string> items;
  for (const Expr* item : constant.items) items.push_back(literal(*item));
  return "[" + comma_separated(items) + "]";
}

/// NVIDIA's compiler has `==` and `/=` for C addresses.
bool compares_addresses(const Expr& expr) {
  const auto is_address = [](const Expr* side) {
    return side->rank() == 0 && (sema::is_built_in(side->type, "c_ptr") || sema::is_built_in(side->type, "c_devptr"));
  };
  return expr.is(Kind::Opaque) && expr.text.empty() && expr.items.size() == 2 && !expr.name_span.empty() &&
         std::any_of(expr.items.begin(), expr.items.end(), is_address) &&
         std::all_of(expr.items.begin(), expr.items.end(),
                     [&](const Expr* side) { return is_address(side) || sema::unknown(*side); });
}

}  // namespace

bool is_gathered(const Expr& designator) {
  return designator.is(Kind::Subscripted) && sema::device_only(sema::space_of(designator)) &&
         sema::has_vector_subscript(designator) && sema::whole_symbol(designator.item(0)) != nullptr &&
         designator.item(0).symbol->form != sema::ArrayForm::AssumedSize;
}

bool reads_device_array(const Expr& expr) {
  if (expr.rank() == 0 || is_inquiry(expr)) return false;
  if (sema::is_designator(expr)) return sema::device_only(sema::space_of(expr));
  return !(expr.is(Kind::Call) && !expr.procedure->elemental) &&
         std::any_of(expr.items.begin(), expr.items.end(), [](const Expr* item) { return reads_device_array(*item); });
}

std::string Rewriter::value(const Expr& expr) {
  if (!expr.spelled.empty()) return sema::device_only(sema::space_of(expr)) ? fetched(expr) : expr.spelled;
  Edits edits;
  edit_value(expr, edits);
  return edited(statement_, expr.span, edits);
}

std::string Rewriter::address(const Expr& expr) {
  if (!expr.spelled.empty()) return expr.spelled;
  Edits edits;
  edit_address(expr, edits);
  return edited(statement_, expr.span, edits);
}

void Rewriter::edit_address(const Expr& expr, Edits& edits) {
  if (sema::is_pointer_result(expr)) return edit_call(expr, edits);
  if (sema::root_symbol(expr) == nullptr && !sema::device_only(sema::space_of(expr))) return edit_value(expr, edits);
  if (expr.is(Kind::Variable)) {
    if (expr.symbol->lent && expr.symbol->selector->is(Kind::Component))
      edits.push_back({expr.span, expr.symbol->name});
    return;
  }
  edit_address(expr.item(0), edits);
  for (std::size_t i = 1; i < expr.items.size(); ++i) edit_value(expr.item(i), edits);
}

void Rewriter::edit_value(const Expr& expr, Edits& edits) {
  if (const std::optional<std::string> text = expr.span.empty() ? std::nullopt : replacement(expr)) {
    edits.push_back({expr.span, *text});
  } else if (is_inquiry(expr)) {
    for (const Expr* subject : expr.inquired != nullptr ? std::vector{expr.inquired} : expr.items)
      edit_address(*subject, edits);
  } else if (sema::root_symbol(expr) != nullptr) {
    edit_address(expr, edits);
  } else if (expr.is(Kind::Call)) {
    edit_call(expr, edits);
  } else if (expr.is(Kind::Opaque) && !expr.text.empty() && expr.intrinsic == nullptr) {
    edit_unknown_call(expr, edits);
  } else {
    if (expr.is(Kind::Constructor) && expr.text == "mixed" && expr.type.known() && !expr.span.empty()) {
      const std::uint32_t inside = expr.span.begin + (statement_.text[expr.span.begin] == '[' ? 1 : 2);
      edits.push_back({{inside, inside}, sema::spelling(expr.type) + " :: "});
    }
    const bool copies = expr.is(Kind::Constructor) || expr.is(Kind::ImpliedDo) || expr.is(Kind::Parentheses) ||
                        expr.intrinsic != nullptr;
    for (std::size_t i = 0; i < expr.items.size(); ++i) {
      const Expr& item = expr.item(i);
      const sema::Symbol* component = expr.is(Kind::Structure) ? expr.type.derived->components[i] : nullptr;
      // NVIDIA's compiler takes a real bound in an implied do.
      if (expr.is(Kind::ImpliedDo) && i < 3 && item.is(Kind::Convert) && item.item(0).type.is(Category::Real)) {
        edits.push_back({item.span, fmt::format("{}({})", intrinsic("int"), value(item))});
        continue;
      }
      if (component != nullptr && component->pointer) {
        edit_address(item, edits);
        continue;
      }
      if (component != nullptr && component->space != sema::Space::Host && !item.absent()) {
        program.diagnostics.report(msg::kUnsupported, item.where,
                                   "a structure constructor with a device component, unless it is assigned at once,");
      }
      if (copies || (component != nullptr && !item.is(Kind::Structure))) refuse_hidden_copy(item);
      if (component == nullptr || &item != component->initial) edit_value(item, edits);
    }
  }
}

void Rewriter::refuse_hidden_copy(const Expr& value) {
  if (value.is(Kind::ImpliedDo) || value.is(Kind::Structure) || !sema::owns_device_data(program, value.type)) return;
  program.diagnostics.report(msg::kHiddenCopy, value.where, sema::spelling(value.type));
}

std::optional<std::string> Rewriter::replacement(const Expr& expr) {
  if (is_inquiry(expr)) return inquiry(expr);
  if (sema::device_only(sema::space_of(expr))) return fetched(expr);
  if (sema::is_designator(expr)) return std::nullopt;
  if (expr.is(Kind::Procedure) && expr.procedure != nullptr && expr.procedure->side == sema::Side::Kernel)
    return kernel_handle(*expr.procedure);
  if (expr.is(Kind::Intrinsic) && expr.intrinsic->has(sema::kReduction)) return reduction(expr);
  // Habits of NVIDIA's compiler: not() of a logical, an integer as a condition, and == between logicals.
  if (expr.is(Kind::Opaque) && expr.text == "not" && expr.intrinsic != nullptr && expr.items.size() == 1 &&
      expr.item(0).type.is(Category::Logical)) {
    return fmt::format("(.not. ({}))", value(expr.item(0)));
  }
  if (expr.is(Kind::Binary) && expr.integer == 1) return fmt::format("(({}) /= 0)", value(expr.item(0)));
  if (expr.is(Kind::Binary) && !expr.name_span.empty())
    return fmt::format("(({}) {} ({}))", value(expr.item(0)), expr.text, value(expr.item(1)));
  if (compares_addresses(expr)) {
    return fmt::format("({0}({1}, 0_8){2}{0}({3}, 0_8))", intrinsic("transfer"), value(expr.item(0)),
                       statement_.spelling(expr.name_span), value(expr.item(1)));
  }
  if (expr.is(Kind::Call) && expr.name_span.empty() && expr.procedure->function) {
    const std::string name = specific_name(expr);
    std::vector<std::string> operands;
    for (std::size_t i = 0; !name.empty() && i < expr.items.size(); ++i) {
      Edits edits;
      edit_argument(expr, i, edits);
      operands.push_back(edited(statement_, expr.item(i).span, edits));
    }
    if (!name.empty()) return fmt::format("{}({})", name, comma_separated(operands));
  }
  return scope.in_device_code() ? device_only_value(expr) : std::nullopt;
}

// In the host's copy of a host,device procedure.
std::optional<std::string> Rewriter::device_only_value(const Expr& expr) {
  if (expr.is(Kind::Literal) &&
      statement_.folded.compare(expr.span.begin, expr.span.end - expr.span.begin, "warpsize") == 0)
    return "32";
  if (expr.is(Kind::Intrinsic) && expr.intrinsic->name == "on_device") return ".false.";
  const bool device_call = expr.is(Kind::Call) && !expr.procedure->has_host_side();
  stops_on_host_ |= device_call || is_cuda_intrinsic(expr);
  return std::nullopt;
}

std::optional<std::string> Rewriter::inquiry(const Expr& expr) {
  const Expr& subject = expr.inquired != nullptr ? *expr.inquired : expr.items.empty() ? expr : expr.item(0);
  if (expr.is(Kind::Intrinsic) && sema::on_device(sema::space_of(subject))) {
    const std::string_view name = expr.intrinsic->name;
    const bool gathered = !sema::simply_contiguous(subject);
    if (name == "c_loc") return fmt::format("cuf_pointer({})", view_of(subject));
    if (name == "loc" && gathered)
      return fmt::format("{}(cuf_pointer({}), 0_8)", intrinsic("transfer"), view_of(subject));
    if (name == "c_devloc" && subject.rank() > 0 && sema::parent_array(subject) != nullptr) {
      program.diagnostics.report(msg::kUnsupported, expr.where, "'c_devloc' of a component of every element");
    }
  }
  // NVIDIA's compiler takes `allocated` of a pointer.
  if (const sema::Symbol* whole = sema::whole_symbol(subject);
      whole != nullptr && whole->pointer && expr.intrinsic != nullptr && expr.intrinsic->name == "allocated") {
    return fmt::format("{}({})", intrinsic("associated"), address(subject));
  }
  // Nor does it ask that the argument of c_loc be a target.
  const auto is_target = [](const Expr& part) {
    return part.symbol != nullptr && (part.symbol->target || part.symbol->pointer);
  };
  if (expr.is(Kind::Intrinsic) && expr.intrinsic->name == "c_loc" && !sema::contains(subject, is_target) &&
      sema::simply_contiguous(subject)) {
    return c_address(address(subject));
  }
  const sema::Symbol* root = sema::root_symbol(subject);
  if (root == nullptr || !is_placed(*root)) return std::nullopt;
  // Its declaration no longer gives its shape.
  const Expr* constant = expr.type.is(Category::Integer) ? sema::fold(program, expr) : nullptr;
  if (constant != nullptr) return integer_constant(*constant);
  return specification_ && expr.type.is(Category::Integer) ? declared_inquiry(expr) : std::nullopt;
}

std::optional<std::string> Rewriter::declared_inquiry(const Expr& expr) {
  const sema::Symbol* array = expr.is(Kind::Intrinsic) ? sema::whole_symbol(expr.item(0)) : nullptr;
  const std::string_view name = array != nullptr ? expr.intrinsic->name : "";
  const bool whole_size = name == "size" && expr.item(1).absent();
  if ((name != "size" && name != "lbound" && name != "ubound") || !(whole_size || expr.item(1).is(Kind::Literal)) ||
      array->bounds_syntax == nullptr) {
    program.diagnostics.report(msg::kUnsupported, expr.where,
                               "this inquiry about an automatic device array in a declaration");
    return std::nullopt;
  }
  Rewriter declared(shim, *array->scope, imports, *array->bounds_statement);
  declared.in_specification();
  std::vector<std::string> factors;
  for (int d = 0; d < array->rank(); ++d) {
    if (!whole_size && d + 1 != expr.item(1).integer) continue;
    const syntax::Expr& given = (*array->bounds_syntax)[d];
    const bool range = given.kind == syntax::Expr::Kind::Range;
    const std::string lower = "(" + (range ? declared.value(given.items[0]) : "1") + ")";
    const std::string upper = "(" + declared.value(range ? given.items[1] : given) + ")";
    const std::string answer = name == "size"     ? fmt::format("{} - {} + 1", upper, lower)
                               : name == "lbound" ? lower
                                                  : upper;
    factors.push_back(fmt::format("{0}({1}({2}, {3}), {4}_{3}, {5} >= {6})", intrinsic("merge"), intrinsic("int"),
                                  answer, expr.type.kind, name == "lbound" ? 1 : 0, upper, lower));
  }
  return fmt::format("({})", fmt::join(factors, "*"));
}

// The subscripts are the host's, so they are applied to a copy of the whole array there.
std::string Rewriter::gathered(const Expr& section, bool written) {
  const Expr& array = section.item(0);
  const std::string copy = host_copy(array);
  if (written && wrapping_ != nullptr) {
    wrapping_->after.push_back(upload(view_of(array), {copy, array.type, array.rank()}, address(array)));
  }
  Edits edits{{array.span, copy}};
  for (std::size_t i = 1; i < section.items.size(); ++i) edit_value(section.item(i), edits);
  return edited(statement_, section.span, edits);
}

std::string Rewriter::fetched(const Expr& designator) {
  if (is_gathered(designator)) return gathered(designator, false);
  const bool plain = designator.type.numeric() || designator.type.is(Category::Logical);
  if (!plain || sema::parent_array(designator) != nullptr || sema::has_vector_subscript(designator))
    return host_copy(designator);
  const std::string text = address(designator);
  return fmt::format("cuf_fetch({}, {})", text, site(text));
}

std::string Rewriter::host_copy(const Expr& designator) {
  const Data source = data(designator);
  const sema::Type& type = designator.type;
  if (sema::any_component(program, type, [](const sema::Symbol& part) { return part.allocatable; })) {
    program.diagnostics.report(msg::kHiddenCopy, designator.where, sema::spelling(type));
  }
  const std::string from = view_of(designator);
  std::string copy = temporary(type_text(source) + ", allocatable", source.rank, designator);
  if (wrapping_ == nullptr) return copy;
  append(wrapping_->before, allocate({copy, type, source.rank}, bounds_like(source)));
  wrapping_->before.push_back(
      fmt::format("call cuf_download{}({}, {}, {})", objects_suffix(type), copy, from, site(source.text)));
  return copy;
}

std::string Rewriter::first_element(const Expr& array) {
  const bool subscripted = array.is(Kind::Subscripted);
  const std::string whole = address(subscripted ? array.item(0) : array);
  std::vector<std::string> subscripts;
  for (int d = 0; d < (subscripted ? static_cast<int>(array.items.size()) - 1 : array.rank()); ++d) {
    const Expr* given = subscripted ? array.items[d + 1] : nullptr;
    if (given != nullptr && given->is(Kind::Range)) given = given->item(0).absent() ? nullptr : given->items[0];
    subscripts.push_back(given != nullptr ? value(*given)
                                          : fmt::format("{}({}, {}, 8)", intrinsic("lbound"), whole, d + 1));
  }
  return fmt::format("{}({})", whole, comma_separated(subscripts));
}

std::string Rewriter::view_of(const Expr& designator, bool own_bounds) {
  if (sema::has_vector_subscript(designator) && sema::device_only(sema::space_of(designator))) {
    program.diagnostics.report(msg::kUnsupported, designator.where, "a vector subscript on device data in this place");
  }
  const Expr* parent = sema::parent_array(designator);
  if (parent == nullptr || sema::has_vector_subscript(designator)) return view(data(designator), own_bounds);
  // gfortran would gather `a%x` into a temporary, so the runtime is given the parent array and one element's part.
  Edits edits;
  edit_address(designator, edits);
  const std::string part = first_element(*parent) + edited(statement_, {parent->span.end, designator.span.end}, edits);
  return fmt::format("cuf_part({}, {})", view_of(*parent), view({part, designator.type}));
}

}  // namespace cuf2cu::host
