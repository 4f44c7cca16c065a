// Assignments: transfers, fills, fused array expressions, and copies of objects.
#include <algorithm>

#include "host/copies.h"
#include "host/rewriter.h"
#include "sema/intrinsics.h"
#include "sema/messages.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using sema::Expr;
using sema::Space;
using Kind = Expr::Kind;

bool is_whole_managed_array(const Expr& expr) {
  return expr.rank() > 0 && sema::whole_symbol(expr) != nullptr && sema::whole_symbol(expr)->space == Space::Managed;
}

bool reads_whole_managed_array(const Expr& expr) {
  if (expr.inquired != nullptr || sema::is_designator(expr) || expr.is(Kind::Call) || expr.is(Kind::Opaque))
    return is_whole_managed_array(expr);
  return std::any_of(expr.items.begin(), expr.items.end(),
                     [](const Expr* item) { return reads_whole_managed_array(*item); });
}

/// The different device arrays whose elements an elementwise expression combines.
void find_operands(const Expr& expr, std::set<const sema::Symbol*>& arrays) {
  if (!reads_device_array(expr) || (expr.is(Kind::Intrinsic) && !expr.intrinsic->has(sema::kElemental))) return;
  if (sema::is_designator(expr)) {
    if (sema::space_of(expr) != Space::Constant) arrays.insert(sema::last_symbol(expr));
    return;
  }
  for (const Expr* item : expr.items) find_operands(*item, arrays);
}

bool mentions_array(const Expr& expr, const Expr& array) {
  return sema::contains(expr, [&](const Expr& part) {
    const sema::Symbol* symbol = sema::whole_symbol(part);
    return symbol != nullptr && (symbol == sema::whole_symbol(array) ||
                                 ((symbol->pointer || symbol->selector != nullptr) && part.rank() > 0));
  });
}

}  // namespace

const Expr& Rewriter::named(const std::string& text, const Expr& like, Space space) {
  sema::Symbol& symbol = program.new_symbol(scope, text.substr(0, text.find('%')), where);
  symbol.type = like.type;
  symbol.shape.assign(like.shape.size(), sema::kUnknown);
  symbol.bounds.resize(like.shape.size());
  symbol.space = space;
  symbol.dummy = true;
  symbol.progress = sema::Progress::Done;
  Expr& variable = program.variable(symbol, where);
  variable.spelled = text;
  return variable;
}

// gfortran gives an associate name the wrong type for some expressions, so a variable is used where one can be
// declared.
Lines Rewriter::with_value(const std::string& name, const Expr& expr, const Lines& body) {
  const bool declarable =
      expr.type.known() && expr.rank_known && (expr.type.numeric() || expr.type.is(sema::Category::Logical));
  if (!declarable) return enclose(fmt::format("associate ({} => ({}))", name, value(expr)), body, "end associate");
  Lines lines{fmt::format("{}, allocatable :: {}{}", sema::spelling(expr.type), name, deferred_shape(expr.rank())),
              fmt::format("{} = {}", name, value(expr))};
  append(lines, body);
  return enclose("block", lines, "end block");
}

Lines Rewriter::assignment(const syntax::Assignment& syntax, syntax::Span span) {
  const Expr& target = analyse(syntax.target);
  const Expr& source = analyse(syntax.value);
  Edits edits;
  if (const Expr* call = analyser().defined_assignment(target, source); call != nullptr && call->is(Kind::Call)) {
    const std::string name = specific_name(*call);
    edit_call(*call, edits);
    if (name.empty()) return {edited(statement_, span, edits)};
    return {fmt::format("call {}({}, {})", name, edited(statement_, target.span, edits),
                        edited(statement_, source.span, edits))};
  }
  // NVIDIA's compiler assigns either kind of C address to the other.
  if (target.rank() == 0 && !sema::on_device(sema::space_of(target))) {
    const auto are = [&](const char* to, const char* from) {
      return sema::is_built_in(target.type, to) && sema::is_built_in(source.type, from);
    };
    if (are("c_devptr", "c_ptr") || are("c_ptr", "c_devptr"))
      return {fmt::format("{0} = {1}({2}, {0})", address(target), intrinsic("transfer"), value(source))};
  }
  if (auto lines = assign(target, source, true)) return *lines;
  if (sema::unknown(target) && !target.items.empty())
    refuse_device_data(target.item(0), "assign to an unknown part of");
  edit_address(target, edits);
  edit_value(source, edits);
  Lines lines;
  if (reads_whole_managed_array(source) || is_whole_managed_array(target))
    lines.push_back(fmt::format("call cuf_wait({})", site(address(target))));
  lines.push_back(edited(statement_, span, edits));
  return lines;
}

std::optional<Lines> Rewriter::assign(const Expr& target, const Expr& source, bool may_resize) {
  if (sema::is_pointer_result(target) && sema::device_only(sema::space_of(target)))
    return assign_through_host(target, source, false);
  // Only gfortran knows the target and its type.
  if (target.is(Kind::Opaque) && source.type.is(sema::Category::Derived) && sema::device_only(sema::space_of(source))) {
    return assign_on_host(target, source, false);
  }
  if (!sema::is_designator(target)) return std::nullopt;
  if (is_gathered(target)) return Lines{fmt::format("{} = {}", gathered(target, true), value(source))};
  const sema::Symbol* whole = sema::whole_symbol(target);
  const bool resizes =
      may_resize && whole != nullptr && whole->allocatable && (source.rank() == target.rank() || !source.rank_known);
  const Space space = sema::space_of(target);
  if (sema::owns_device_data(program, target.type)) return assign_owner(target, source, resizes);
  const bool deep =
      sema::any_component(program, target.type, [](const sema::Symbol& part) { return part.allocatable; });
  const bool device_value = reads_device_array(source) || sema::device_only(sema::space_of(source));
  if (deep && (sema::device_only(space) || device_value))
    program.diagnostics.report(msg::kHiddenCopy, target.where, sema::spelling(target.type));
  if (deep || target.type.polymorphic) return std::nullopt;
  if (sema::device_only(space) || (space == Space::Managed && target.rank() > 0 && device_value) ||
      is_whole_managed_array(target)) {
    const bool fits = !source.rank_known || source.rank() == 0 || source.rank() == target.rank();
    Expr both = target;
    if (!fits || !sema::Analyser(program, scope, sema::Mode::Host).conform(both, {&source})) {
      program.diagnostics.report(msg::kShapesDiffer, source.where);
    }
    if (source.type.known() && target.type.known() && source.type.category != target.type.category &&
        !(source.type.numeric() && target.type.numeric()) &&
        (source.type.derived != nullptr || target.type.derived != nullptr ||
         source.type.is(sema::Category::Character) || target.type.is(sema::Category::Character))) {
      program.diagnostics.report(msg::kCannotAssign, source.where, sema::spelling(source.type),
                                 sema::spelling(target.type));
    }
    return assign_on_device(target, source, resizes);
  }
  return assign_on_host(target, source, resizes);
}

Lines Rewriter::resize_for(const Data& target, const sema::ParallelLoop& loop) {
  const auto operand = std::find_if(loop.captures.begin() + 1, loop.captures.end(),
                                    [](const auto& capture) { return !capture.levels.empty(); });
  if (operand == loop.captures.end()) return {};
  std::vector<int> dimensions(target.rank);
  for (std::size_t d = 0; d < operand->levels.size(); ++d) {
    if (operand->levels[d] >= 0) dimensions[operand->levels[d]] = static_cast<int>(d) + 1;
  }
  return resize(target, data(*operand->actual), view_of(*operand->actual), dimensions);
}

Lines Rewriter::assign_on_device(const Expr& target, const Expr& source, bool resizes) {
  const bool copies =
      sema::is_designator(source) && sema::on_device(sema::space_of(source)) && !sema::has_vector_subscript(source);
  const bool converts =
      copies && target.rank() > 0 && target.type.known() && source.type.known() && !target.type.same(source.type);
  std::optional<sema::ParallelLoop> loop;
  if (converts || (!copies && reads_device_array(source)))
    loop = sema::outline_assignment(program, scope, target, source);
  if (!copies && !loop) return assign_through_host(target, source, resizes);

  const Data to = data(target);
  // The target is one of the operands, element for element, so it has the shape already.
  const auto is_target = [&](const Expr& part) { return part.symbol == loop->captures.front().dummy; };
  resizes = resizes && !(loop && sema::contains(*loop->kernel->body.front().exprs[1], is_target));
  const Lines resizing = !resizes          ? Lines{}
                         : loop && !copies ? resize_for(to, *loop)
                                           : resize(to, data(source), view_of(source));
  const Expr& stream =
      source.is(Kind::Intrinsic) && source.intrinsic->has(sema::kReduction) ? source.item(4) : program.absent();
  Lines lines{loop ? run_on_arrays(std::move(*loop), to.text, stream)
                   : fmt::format("call cuf_copy({}, {}, {})", view_of(target), view_of(source), site(to.text))};
  if (loop && to.space == Space::Managed) lines.push_back(fmt::format("call cuf_wait({})", site(to.text)));
  if (resizing.empty() || target.rank() == 0 || !mentions_array(source, target)) {
    lines.insert(lines.begin(), resizing.begin(), resizing.end());
    return lines;
  }
  // A new shape would lose the old values, which the right side needs; so in that case they go by way of the host.
  Lines both = enclose(resizing.front(), assign_through_host(target, source, true), "else");
  for (const std::string& line : lines) both.push_back("  " + line);
  both.emplace_back("end if");
  return both;
}

Lines Rewriter::assign_through_host(const Expr& target, const Expr& source, bool resizes) {
  const Data to = data(target);
  const bool plain = sema::is_designator(source) && !sema::on_device(sema::space_of(source));
  const bool needs_name = resizes && target.rank() > 0 && !plain;
  const Data from{needs_name ? "cuf_value" : value(source), source.type,
                  source.rank_known ? target.rank() : Data::kAnyRank};
  Lines lines;
  if (reads_whole_managed_array(source)) lines.push_back(fmt::format("call cuf_wait({})", site(to.text)));
  Lines body = resizes ? resize(to, from, view(from)) : Lines{};
  if (to.space == Space::Pinned) {
    body.push_back(fmt::format("{} = {}", to.text, from.text));
  } else {
    body.push_back(upload(
        view_of(target),
        {from.text, sema::unknown(source) ? to.type : source.type, source.rank_known ? source.rank() : Data::kAnyRank},
        to.text));
  }
  append(lines, needs_name ? with_value(from.text, source, body) : body);
  return lines;
}

std::optional<Lines> Rewriter::assign_on_host(const Expr& target, const Expr& source, bool resizes) {
  const bool downloads =
      sema::is_designator(source) && !sema::has_vector_subscript(target) && !sema::has_vector_subscript(source) &&
      (is_whole_managed_array(source) ||
       (sema::device_only(sema::space_of(source)) && (source.rank() > 0 || source.type.is(sema::Category::Derived))));
  if (downloads && (source.rank() == target.rank() || !target.rank_known)) {
    const Data to = data(target);
    Expr both = target;
    if (!analyser().conform(both, {&source})) program.diagnostics.report(msg::kShapesDiffer, source.where);
    Lines lines = resizes ? resize(to, data(source), view_of(source)) : Lines{};
    lines.push_back(fmt::format("call cuf_download{}({}, {}, {})", objects_suffix(source.type), to.text,
                                view_of(source), site(address(source))));
    return lines;
  }
  std::set<const sema::Symbol*> operands;
  find_operands(source, operands);
  if (operands.size() > 1) {
    program.diagnostics.report(msg::kSeveralDeviceArrays, source.where)
        .note(msg::kUseDeviceForm, target.where, statement_.spelling(source.span), address(target));
  }
  if (resizes && target.rank() > 0 && source.rank_known && sema::space_of(target) == Space::Pinned)
    return assign_through_host(target, source, true);
  return std::nullopt;
}

std::optional<Lines> Rewriter::assign_owner(const Expr& target, const Expr& source, bool resizes) {
  const Data to = data(target);
  Lines lines;
  if (sema::on_device(to.space)) lines.push_back(fmt::format("call cuf_wait({})", site(to.text)));
  // gfortran moves the components of a function's result, and does not copy them.
  if ((source.is(Kind::Call) || source.is(Kind::Opaque)) && !target.type.polymorphic) return std::nullopt;
  const bool shifts = target.rank() > 0 && sema::is_designator(source) &&
                      sema::last_symbol(source) == sema::last_symbol(target) &&
                      sema::root_symbol(source) == sema::root_symbol(target);
  const bool constructs = source.is(Kind::Structure) && target.rank() == 0;
  if (target.type.polymorphic || shifts || !(constructs || sema::is_designator(source))) {
    if (source.is(Kind::Structure)) return std::nullopt;
    program.diagnostics.report(msg::kHiddenCopy, source.where, sema::spelling(target.type));
    return lines;
  }
  if (resizes) append(lines, constructs ? resize(to, to, "") : resize(to, data(source), view_of(source)));
  if (!constructs) {
    append(lines, copy_owner(*this, to, data(source)));
    return lines;
  }
  if (sema::contains(source, [&](const Expr& part) {
        return part.is(Kind::Variable) && part.symbol == sema::root_symbol(target);
      })) {
    program.diagnostics.report(msg::kHiddenCopy, source.where, sema::spelling(target.type));
  }
  const std::function<void(const Expr&)> construct = [&](const Expr& structure) {
    const sema::DerivedType& type = *structure.type.derived;
    for (std::size_t i = 0; i < structure.items.size(); ++i) {
      sema::Symbol& component = *type.components[i];
      const Expr& given = structure.item(i);
      const std::string text = to.text + "%" + component.name;
      if (i == 0 && type.parent != nullptr) {
        construct(given);
      } else if (component.pointer) {
        lines.push_back(fmt::format("{} => {}", text, given.absent() ? intrinsic("null") + "()" : address(given)));
      } else if (given.absent()) {
        lines.push_back(deallocate_if_allocated(text));
      } else if (&given == component.initial) {
        lines.push_back(fmt::format("{} = cuf_defaults%{}", text, component.name));
      } else {
        const Expr& value_given = given.is(Kind::Convert) ? given.item(0) : given;
        const Expr& part = named(text, program.variable(component), component.space);
        part.symbol->allocatable = component.allocatable;
        if (component.allocatable) lines.push_back(deallocate_if_allocated(text));
        const std::optional<Lines> special = assign(part, value_given, true);
        append(lines, special ? *special : Lines{fmt::format("{} = {}", text, value(value_given))});
      }
    }
  };
  construct(source);
  const bool defaults = std::any_of(lines.begin(), lines.end(), [](const std::string& line) {
    return line.find("cuf_defaults%") != std::string::npos;
  });
  if (defaults) lines.insert(lines.begin(), type_text(to) + " :: cuf_defaults");
  return defaults ? enclose("block", lines, "end block") : lines;
}

std::optional<Lines> Rewriter::masked_assignment(const syntax::Guarded& syntax) {
  const auto* assignment = std::get_if<syntax::Assignment>(syntax.action.node.get());
  const Expr* target = assignment != nullptr ? &analyse(assignment->target) : nullptr;
  if (target == nullptr || !sema::device_only(sema::space_of(*target))) return std::nullopt;
  auto loop = sema::outline_assignment(program, scope, *target, analyse(assignment->value), &analyse(syntax.condition));
  if (loop) return Lines{run_on_arrays(std::move(*loop), address(*target), program.absent())};
  program.diagnostics.report(
      msg::kUnsupported, target->where,
      "a 'where' on a device array, unless all its arrays are on the device and are combined element by element,");
  return Lines{};
}

}  // namespace cuf2cu::host
