// Calls of host procedures: which specific is meant, and how device data reaches it.
#include "host/generics.h"
#include "host/interfaces.h"
#include "host/plain_definitions.h"
#include "host/rewriter.h"
#include "sema/intrinsics.h"
#include "sema/messages.h"
#include "sema/names.h"
#include "sema/overloads.h"
#include "sema/resolve.h"

namespace cuf2cu::host {
namespace {

using sema::ArrayForm;
using sema::Expr;
using Kind = Expr::Kind;

/// gfortran refuses an element of a pointer or an assumed-shape array as the start of an array dummy.
bool starts_sequence_in_section(const sema::Symbol& dummy, const Expr& actual) {
  const bool sequence =
      (dummy.form == ArrayForm::Explicit || dummy.form == ArrayForm::AssumedSize) && !dummy.ignores('r');
  return sequence && actual.is(Kind::Subscripted) && actual.rank() == 0 && actual.type.same(dummy.type) &&
         !actual.type.is(sema::Category::Character) &&
         (actual.item(0).symbol->pointer || actual.item(0).symbol->form == ArrayForm::AssumedShape);
}

/// gfortran refuses an array that it can see to be smaller than its dummy, though the procedure may use only a part.
bool is_too_short(const sema::Symbol& dummy, const Expr& actual) {
  const std::int64_t given = sema::element_count(actual.shape);
  return dummy.form == ArrayForm::Explicit && dummy.ignored.empty() && actual.rank() > 0 && given != sema::kUnknown &&
         given < sema::element_count(dummy.shape) && sema::is_designator(actual) && sema::simply_contiguous(actual) &&
         actual.type.known() && !actual.type.polymorphic;
}

/// gfortran 12 copies such an argument even if it has no gaps, and OpenACC knows data only by its address.
bool is_copied_needlessly(const sema::Procedure& callee, const sema::Symbol& dummy, const Expr& actual) {
  if (!dummy.contiguous || dummy.indirect() || callee.has_device_side() || !sema::is_designator(actual)) return false;
  return actual.rank() > 0 && !sema::simply_contiguous(actual) && !sema::on_device(sema::space_of(actual)) &&
         !sema::has_vector_subscript(actual) && sema::parent_array(actual) == nullptr && actual.type.known() &&
         !dummy.type.polymorphic;
}

/// Whether only pure procedures may be called in some part of the routine.
bool may_need_purity(const sema::Scope& routine) {
  const auto first = routine.unit->statements.begin();
  return (routine.procedure != nullptr && (routine.procedure->pure || routine.procedure->elemental)) ||
         std::any_of(first + routine.first, first + routine.last, [](const syntax::Statement& statement) {
           return statement.kind == syntax::StatementKind::Do &&
                  statement.folded.find("concurrent") != std::string::npos;
         });
}

/// CUDA's libraries take a complex(8) to start at a multiple of 16 bytes, and gfortran gives it only 8.
bool needs_alignment(const sema::Procedure& callee, const sema::Symbol& dummy, const Expr& actual) {
  return callee.interface_only && callee.binding_label && dummy.type.is(sema::Category::Complex) &&
         dummy.type.kind == 8 && dummy.rank() == 0 && !dummy.value && !dummy.optional && !dummy.indirect() &&
         actual.rank() == 0 && actual.type.same(dummy.type) && !sema::on_device(sema::space_of(actual)) &&
         !sema::on_device(dummy.space);
}

/// Of any gfortran's `random_seed`.
constexpr int kLongestSeed = 33;

/// NVIDIA's compiler takes a seed of any size and kind.
bool is_foreign_seed(const Expr& seed, const sema::Dialect& dialect) {
  const std::int64_t count = sema::element_count(seed.shape);
  return seed.type.is(sema::Category::Integer) && seed.type.known() && seed.rank() == 1 &&
         (seed.type.kind != dialect.integer_kind || (count != sema::kUnknown && count < kLongestSeed));
}

bool starts_with(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

}  // namespace

std::string Rewriter::specific_name(const Expr& call) {
  sema::Symbol* named_by = call.symbol;
  if (named_by == nullptr || named_by->is(sema::Symbol::Kind::Procedure)) return "";
  if (!named_by->is(sema::Symbol::Kind::Binding)) {
    return is_split(program, *named_by, *call.procedure)
               ? import_from(*named_by->scope, split_name(*named_by, *call.procedure))
               : "";
  }
  for (sema::Symbol* generic : named_by->scope->ordered) {
    const bool lists = generic->is(sema::Symbol::Kind::Generic) &&
                       std::count(generic->specifics.begin(), generic->specifics.end(), named_by->name) != 0;
    if (!lists || !is_split(program, *generic, *call.procedure)) continue;
    if (call.name_span.empty())
      program.diagnostics.report(msg::kUnsupported, call.where,
                                 "a type-bound operator whose specifics differ only in where their data lives");
    return named_by->name;
  }
  return "";
}

void Rewriter::edit_call(const Expr& call, Edits& edits) {
  const std::string name = call.name_span.empty() ? "" : specific_name(call);
  if (!name.empty()) edits.push_back({call.name_span, name});
  for (std::size_t i = 0; i < call.items.size(); ++i) edit_argument(call, i, edits);
}

void Rewriter::edit_argument(const Expr& call, std::size_t index, Edits& edits) {
  const Expr& actual = call.item(index);
  const sema::Symbol& dummy = *call.procedure->dummies[index];
  if (dummy.value) refuse_hidden_copy(actual);
  if (dummy.value && dummy.ignores('k') && dummy.type.is(sema::Category::Integer) && !actual.absent() &&
      !actual.type.same(dummy.type)) {
    return edits.push_back({actual.span, fmt::format("{}({}, {})", intrinsic("int"), value(actual), dummy.type.kind)});
  }
  // A C pointer that ignores the type of its argument takes the address of any data or procedure.
  if (dummy.value && dummy.ignores('t') && actual.is(Kind::Procedure))
    return edits.push_back({actual.span, procedure_address(address(actual))});
  if (dummy.value && dummy.ignores('t') && sema::is_built_in(dummy.type, "c_ptr") && sema::is_designator(actual) &&
      actual.type.derived != dummy.type.derived && !sema::is_built_in(actual.type, "c_devptr")) {
    return edits.push_back({actual.span, c_address(address(actual))});
  }
  if (needs_alignment(*call.procedure, dummy, actual)) {
    if (const auto text = aligned(actual, dummy.intent != sema::Intent::In))
      return edits.push_back({actual.span, *text});
  }
  if (sema::passes_device_copy(*call.procedure, dummy, actual)) {
    const bool reshaped = dummy.form != ArrayForm::AssumedShape && dummy.form != ArrayForm::AssumedRank &&
                          dummy.type.known() && !call.procedure->elemental;
    return edits.push_back(
        {actual.span, packed(actual, reshaped ? &dummy : nullptr, dummy.intent != sema::Intent::In, true)});
  }
  const bool loses_copy = scope.unit->dialect.openacc && is_copied_needlessly(*call.procedure, dummy, actual) &&
                          !(call.procedure->pure && (wrapping_ == nullptr || may_need_purity(scope.routine())));
  if (loses_copy && actual.type.polymorphic) {
    program.diagnostics.report(
        msg::kUnsupported, actual.where,
        "under OpenACC, a polymorphic array that may have gaps for a contiguous dummy of one type");
  }
  if (loses_copy || (is_too_short(dummy, actual) && wrapping_ != nullptr))
    return edits.push_back({actual.span, packed(actual, nullptr, dummy.intent != sema::Intent::In)});
  if (!call.procedure->is_only_declared() && dummy.ignores('r') && dummy.rank_known && dummy.rank() == 0 &&
      actual.rank() > 0 && dummy.type.is(sema::Category::Any) &&
      (actual.is(Kind::Subscripted) || sema::whole_symbol(actual) != nullptr)) {
    return edits.push_back({actual.span, first_element(actual)});
  }
  const bool retyped =
      !call.procedure->is_only_declared() && sema::is_designator(actual) && actual.type.known() && dummy.type.known() &&
      ((!dummy.type.same(actual.type) && (dummy.ignores('t') || dummy.ignores('k')) && !dummy.type.polymorphic) ||
       (dummy.ignores('r') && dummy.rank() != actual.rank() &&
        (dummy.rank() == 0 || actual.rank() == 0 || call.symbol != nullptr)));
  // A pure caller could not aim a pointer, and newer gfortran takes an element of a contiguous array.
  const bool may_be_pure = call.procedure->pure && !sema::on_device(sema::space_of(actual));
  const bool fits_by_sequence = call.symbol != nullptr && call.symbol->is(sema::Symbol::Kind::Generic) &&
                                !dummy.ignores('r') && dummy.rank() > 0 && dummy.rank_known && actual.rank_known &&
                                dummy.rank() != actual.rank() && sema::is_designator(actual);
  if (retyped || fits_by_sequence || (!may_be_pure && starts_sequence_in_section(dummy, actual)))
    return edits.push_back({actual.span, packed(actual, &dummy, dummy.intent != sema::Intent::In)});
  if (actual.rank() > 0 && !sema::names_data(actual) && sema::on_device(dummy.space) && !dummy.ignores('d')) {
    const std::string name = temporary(type_text({"", actual.type}) + ", allocatable", actual.rank(), actual);
    const Expr& copy = named(name, actual, dummy.space);
    copy.symbol->allocatable = true;
    if (wrapping_ != nullptr) append(wrapping_->before, assign_on_device(copy, actual, true));
    return edits.push_back({actual.span, name});
  }
  if (dummy.value || !sema::names_data(actual) || !sema::on_device(sema::space_of(actual)))
    return edit_value(actual, edits);
  const bool takes_strides =
      dummy.rank() == 0 ? !call.procedure->elemental || actual.rank() == 0 || sema::parent_array(actual) == nullptr
                        : dummy.indirect() || (dummy.form == ArrayForm::AssumedShape && !dummy.contiguous);
  const bool gathered = sema::parent_array(actual) != nullptr || sema::has_vector_subscript(actual);
  const bool to_device = sema::device_only(sema::space_of(actual)) || sema::on_device(dummy.space);
  if (!to_device || sema::simply_contiguous(actual) ||
      ((takes_strides || dummy.form == ArrayForm::AssumedRank) && !gathered)) {
    return edit_address(actual, edits);
  }
  edits.push_back({actual.span, packed(actual, nullptr, dummy.intent != sema::Intent::In)});
}

void Rewriter::edit_unknown_call(const Expr& call, Edits& edits) {
  // The routines of cudafor take any section as it is, and need a c_ptr as an array to know it from other data.
  const bool runtime = starts_with(call.text, "cuda");
  const bool counts_bytes = starts_with(call.text, "cudamem") && !starts_with(call.text, "cudamemget");
  for (const Expr* actual : call.items) {
    if (counts_bytes && actual->rank() == 0 && sema::is_built_in(actual->type, "c_ptr")) {
      edits.push_back({actual->span, "[" + value(*actual) + "]"});
    } else if (!sema::device_only(sema::space_of(*actual))) {
      edit_value(*actual, edits);
    } else if (sema::simply_contiguous(*actual) ||
               (runtime && sema::parent_array(*actual) == nullptr && !sema::has_vector_subscript(*actual))) {
      edit_address(*actual, edits);
    } else {
      edits.push_back({actual->span, packed(*actual, nullptr, true)});
    }
  }
}

std::optional<std::string> Rewriter::aligned(const Expr& scalar, bool may_change) {
  if (scalar.is(Kind::Subscripted)) return std::nullopt;
  if (!may_change || !sema::is_designator(scalar) || sema::root_symbol(scalar)->parameter)
    return fmt::format("cuf_aligned({})", value(scalar));
  if (wrapping_ == nullptr) return std::nullopt;
  const std::string copy = temporary("complex(8), allocatable", 0, scalar);
  wrapping_->before.push_back(fmt::format("{} = {}", copy, address(scalar)));
  wrapping_->after.push_back(fmt::format("call cuf_write_back({}, {})", address(scalar), copy));
  return copy;
}

std::string Rewriter::device_copy(const std::string& view, const Expr& designator) {
  return fmt::format("cuf_acc_lend({}, {})", view, site(address(designator)));
}

std::string Rewriter::packed(const Expr& actual, const sema::Symbol* dummy, bool written, bool copied) {
  const Data source = data(actual);
  // No pointer can be declared for it. If it has gaps and gfortran packs it, the program faults.
  if (actual.type.is(sema::Category::Any) || (actual.type.polymorphic && dummy == nullptr)) {
    if (copied) program.diagnostics.report(msg::kUnsupported, actual.where, "passing the device's copy of this type");
    return source.text;
  }
  const std::string view = copied ? device_copy(view_of(actual), actual) : view_of(actual);
  const int rank = dummy != nullptr ? dummy->rank() : actual.rank();
  const std::string type = type_text({source.text, dummy != nullptr ? dummy->type : actual.type});
  std::string packing = temporary("type(cuf_data)", 0, actual);
  if (wrapping_ == nullptr) return packing;
  std::string pointer = temporary(type + (rank > 0 ? ", pointer, contiguous" : ", pointer"), rank, actual);
  std::string shape;
  if (rank > 0)
    shape = rank == actual.rank() ? fmt::format(", {}%extent(:{})", packing, rank)
                                  : fmt::format(", [{}]", fmt::join(std::vector<int>(rank, 1), ", "));
  if (dummy != nullptr && dummy->form == ArrayForm::AssumedShape) {
    program.diagnostics.report(msg::kUnsupported, actual.where,
                               "'ignore_tkr' on an assumed-shape dummy of another type or rank");
  }
  const bool on_device = copied || sema::on_device(source.space);
  const bool may_pack = on_device || !sema::simply_contiguous(actual);
  const char* side = on_device ? "" : "_on_host";
  // The call may change the variables in the subscripts, so the section is kept as it was.
  const std::string section = temporary("type(cuf_data)", 0, actual);
  append(wrapping_->before,
         {fmt::format("{} = {}", section, view),
          fmt::format("{} = {}", packing,
                      may_pack ? fmt::format("cuf_pack{}({}, {})", side, section, site(source.text)) : section),
          fmt::format("call {}(cuf_pointer({}), {}{})", intrinsic("c_f_pointer"), packing, pointer, shape)});
  if (may_pack)
    wrapping_->after.push_back(
        fmt::format("call cuf_unpack{}({}, {}, .{}., {})", side, section, packing, written, site(source.text)));
  return pointer;
}

std::optional<Lines> Rewriter::c_f_pointer(const Expr& call) {
  if (call.items.size() < 2 || !sema::is_designator(call.item(1))) return std::nullopt;
  const Expr& source = call.item(0);
  const Expr& pointer = call.item(1);
  std::string from = value(source);
  if (source.is(Kind::Intrinsic) && source.intrinsic->name == "c_devloc") {
    from = fmt::format("cuf_pointer({})", view_of(source.item(0)));
  } else if (sema::is_built_in(source.type, "c_devptr") ||
             (sema::unknown(source) && sema::on_device(sema::space_of(pointer)))) {
    from = fmt::format("{}({}, cuf_pointer(cuf_no_data()))", intrinsic("transfer"), from);
  }
  const Data target = data(pointer);
  const std::string shape = call.items.size() > 2 ? "[" + value(call.item(2)) + "]" : "";
  const sema::Symbol* whole = sema::whole_symbol(pointer);
  if (whole == nullptr || !whole->allocatable) {
    return Lines{fmt::format("call {}({}, {}{})", intrinsic("c_f_pointer"), from, target.text,
                             shape.empty() ? "" : ", " + shape)};
  }
  if (sema::has_default_values(program, target.type)) {
    program.diagnostics.report(msg::kUnsupported, pointer.where, "aiming an allocatable whose type has default values");
  }
  std::vector<std::string> extents;
  for (int d = 1; d <= target.rank; ++d) extents.push_back(fmt::format("cuf_extents({})", d));
  const Lines body{
      deallocate_if_allocated(target.text), "call cuf_next_alias(cuf_address)",
      fmt::format("allocate({}{})", target.text, extents.empty() ? "" : "(" + comma_separated(extents) + ")"),
      fmt::format("call cuf_made({})", view(target))};
  return enclose(
      fmt::format("associate (cuf_address => ({}){})", from, shape.empty() ? "" : ", cuf_extents => " + shape), body,
      "end associate");
}

// A call through a pointer is one that gfortran cannot check against the definition.
void Rewriter::hide_definition(const syntax::Call& syntax, Edits& edits) {
  const std::string& name = syntax.callee.text;
  const sema::Symbol* global = scope.unit->file_scope->find(name);
  if (syntax.callee.kind != syntax::Expr::Kind::Name || global == nullptr || global->procedure == nullptr ||
      !wants_needless_interface(*global->procedure) || syntax.arguments.size() != global->procedure->dummies.size()) {
    return;
  }
  const sema::Symbol* local = sema::lookup(program, scope, name);
  const bool implicit =
      local == nullptr ? sema::unknown_module(program, scope, name) == nullptr : local->external && !local->dummy;
  if (implicit && global->procedure != scope.routine().procedure) call_through_pointer(name, syntax, edits);
}

void Rewriter::call_through_pointer(const std::string& name, const syntax::Call& syntax, Edits& edits) {
  append(wrapping_->declarations, {"external :: " + name, "procedure(), pointer :: cuf_callee"});
  wrapping_->before.push_back("cuf_callee => " + name);
  edits.push_back({syntax.callee.span, "cuf_callee"});
}

Lines Rewriter::call_either_way(const std::string& flag, const Expr& call, const syntax::Call& syntax,
                                syntax::Span span) {
  const auto version = [&](bool plain) {
    return wrapped([&] {
      Edits edits;
      if (plain) call_through_pointer(call.procedure->name, syntax, edits);
      plain ? edit_unknown_call(call, edits) : edit_call(call, edits);
      return Lines{edited(statement_, span, edits)};
    });
  };
  Lines lines = enclose(fmt::format("if ({}) then", flag), version(true), "end if");
  lines.pop_back();
  append(lines, enclose("else", version(false), "end if"));
  return lines;
}

Lines Rewriter::call_statement(const syntax::Call& syntax, syntax::Span span) {
  const Expr& call = analyser().subroutine_call(syntax);
  if (syntax.launch)
    return call.is(Kind::Call) && call.procedure->side == sema::Side::Kernel ? launch(call, syntax) : Lines{};
  if (scope.in_device_code()) device_only_value(call);
  if (const auto flag = call.is(Kind::Call) ? plain_definition_flag(shim, scope, call, syntax) : std::nullopt)
    return call_either_way(*flag, call, syntax, span);
  Edits edits;
  if (call.intrinsic == nullptr) {
    hide_definition(syntax, edits);
    if (call.is(Kind::Call)) edit_call(call, edits);
    if (!call.is(Kind::Call)) edit_unknown_call(call, edits);
    return {edited(statement_, span, edits)};
  }
  if (call.intrinsic->name == "c_f_pointer") {
    if (auto lines = c_f_pointer(call)) return *lines;
  }
  const bool moves = call.intrinsic->name == "move_alloc";
  if (moves && call.items.size() == 2 && sema::is_designator(call.item(0)) && sema::is_designator(call.item(1)) &&
      sema::on_device(sema::space_of(call.item(0))) != sema::on_device(sema::space_of(call.item(1)))) {
    program.diagnostics.report(msg::kBadCall, call.where, "move_alloc",
                               "one array is on the device and the other on the host");
  }
  for (std::size_t i = 0; call.intrinsic->name == "random_seed" && i < call.items.size(); ++i) {
    if (syntax.arguments[i].text == "put" && is_foreign_seed(call.item(i), scope.unit->dialect)) {
      edits.push_back({call.item(i).span, fmt::format("{0}({1}({2}), [{3}], {1}({2}))", intrinsic("reshape"),
                                                      intrinsic("int"), value(call.item(i)), kLongestSeed)});
      return {edited(statement_, span, edits)};
    }
  }
  for (const Expr* actual : call.items) {
    if (!moves) refuse_device_data(*actual, "pass to an intrinsic subroutine");
    edit_address(*actual, edits);
  }
  return {edited(statement_, span, edits)};
}

}  // namespace cuf2cu::host
