// Names, components, subscripts and substrings.
#include <algorithm>

#include "sema/analyser.h"
#include "sema/constants.h"
#include "sema/intrinsics.h"
#include "sema/messages.h"
#include "sema/modules.h"
#include "sema/names.h"
#include "sema/resolve.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;
using SyntaxKind = syntax::Expr::Kind;

bool takes_subscripts(const Symbol& symbol, const syntax::Expr& apply) {
  if (!symbol.is(Symbol::Kind::Variable) || symbol.external || symbol.statement_function != nullptr) return false;
  const bool substring = apply.items.size() == 2 && apply.items[1].kind == SyntaxKind::Range;
  return symbol.bounds_syntax != nullptr || symbol.selector_syntax != nullptr || substring;
}

bool has_constant_bounds(const Symbol& symbol) {
  const auto varies = [](const Expr& part) {
    return unknown(part) || part.is(Kind::Call) || (part.is(Kind::Variable) && !part.symbol->parameter);
  };
  const auto constant = [&](const Expr* bound) { return bound != nullptr && !contains(*bound, varies); };
  return std::all_of(symbol.bounds.begin(), symbol.bounds.end(),
                     [&](const Bounds& bounds) { return constant(bounds.lower) && constant(bounds.upper); });
}

/// The variable that stands for a component within `host_data`, if there is one.
Symbol* loan_of(Program& program, const Scope& from, const Expr& component) {
  for (const Scope* scope = &from; scope != nullptr; scope = scope->parent) {
    for (std::size_t i = 0; scope->lends_components && i < scope->ordered.size(); ++i) {
      Symbol& loan = *scope->ordered[i];
      resolve(program, loan);
      if (loan.lent && loan.selector != nullptr && !on_device(space_of(component)) &&
          same_expression(*loan.selector, component))
        return &loan;
    }
  }
  return nullptr;
}

}  // namespace

const Expr& Analyser::name(const syntax::Expr& syntax) {
  Symbol* symbol = lookup(program_, *scope_, syntax.text);
  if (symbol == nullptr || (symbol->is(Symbol::Kind::Opaque) && symbol->scope->built_in)) {
    if (const Expr* built_in = built_in_variable(syntax)) return *built_in;
  }
  if (symbol == nullptr) return undeclared(syntax);
  if (symbol->is(Symbol::Kind::Opaque)) return unknown_name(syntax.text, symbol->specifics.front(), syntax.where);
  if (symbol->is(Symbol::Kind::Variable) && !symbol->external && !symbol->intrinsic)
    return variable(*symbol, syntax.where);
  if (!on_host()) return fail(msg::kUnsupported, syntax.where, "using '" + syntax.text + "' as a value in device code");
  Expr& procedure = program_.new_expr(Kind::Procedure, {}, syntax.where);
  procedure.symbol = lookup_specific(program_, *scope_, syntax.text);
  procedure.procedure = procedure.symbol != nullptr ? procedure.symbol->procedure : nullptr;
  return procedure;
}

const Expr* Analyser::built_in_variable(const syntax::Expr& syntax) {
  if (syntax.text == "warpsize" && (!on_host() || scope_->in_device_code())) return &program_.integer(32);
  if (on_host() && !scope_->in_device_code()) return nullptr;
  const auto rows = find_intrinsics(syntax.text, false);
  if (rows.empty() || rows.front()->result != "dim3") return nullptr;
  DerivedType* dim3 = built_in_module(program_, "cudafor").find("dim3")->derived;
  Expr& place = program_.new_expr(Kind::Intrinsic, derived_type(dim3), syntax.where);
  place.intrinsic = rows.front();
  return &place;
}

const Expr& Analyser::unknown_name(const std::string& name, const std::string& module, Location where) {
  if (find_module(program_, module, where) != nullptr) return fail(msg::kNotInModule, where, name, module);
  return fail(msg::kNoSummary, where, name, module);
}

const Expr& Analyser::undeclared(const syntax::Expr& syntax) {
  // Guessing a type for a name that some unread module may define could give a wrong result.
  if (const syntax::Use* use = unknown_module(program_, *scope_, syntax.text)) {
    return unknown_name(syntax.text, use->module.text, syntax.where);
  }
  if (implicit_rule(*scope_, syntax.text) == nullptr) return fail(msg::kUndeclaredName, syntax.where, syntax.text);
  Symbol& symbol = program_.declare(scope_->routine(), syntax.text, syntax.where);
  symbol.undeclared = true;
  return variable(symbol, syntax.where);
}

const Expr& Analyser::variable(Symbol& symbol, Location where) {
  if (symbol.alias != nullptr) return *symbol.alias;
  resolve(program_, symbol);
  if (!on_host() && !usable_on_device(symbol, where)) return opaque(where);
  return program_.variable(symbol, where);
}

bool Analyser::usable_on_device(Symbol& symbol, Location where) {
  const bool own = &symbol.scope->routine() == &scope_->routine();
  if (symbol.selector != nullptr && unknown(*symbol.selector) && mode_ == Mode::Device) return false;
  if (symbol.type.is(Category::Unknown) && symbol.type_syntax == nullptr && symbol.selector == nullptr) {
    fail(msg::kUndeclaredName, where, symbol.name);
    return false;
  }
  const bool lacks_value = symbol.parameter && symbol.progress == Progress::Done &&
                           (symbol.initial == nullptr || !has_constant_bounds(symbol) ||
                            (!is_constant(*symbol.initial) && contains(*symbol.initial, unknown)));
  if (!symbol.type.known() || lacks_value) {
    auto& error = program_.diagnostics.report(msg::kUnknownDeclaration, where, symbol.name);
    error.note(msg::kDeclaredHere, symbol.where, symbol.name);
    if (const syntax::Use* use = unreadable_module(program_, *symbol.scope)) {
      error.note(msg::kGiveModuleSource, use->module.where, use->module.text);
    }
    return false;
  }
  if (symbol.parameter && !has_finite_value(symbol)) {
    program_.diagnostics.report(msg::kEndlessValue, symbol.where, symbol.name);
    return false;
  }
  // An include file may bring a common block that device code does not use.
  if (mode_ != Mode::Loop && own && symbol.storage_associated) {
    fail(msg::kUnsupported, where, fmt::format("'common' or 'equivalence' in device code ('{}')", symbol.name));
    return false;
  }
  if (mode_ == Mode::Loop || own || symbol.parameter || is_seen_by_routines(symbol)) return true;
  program_.diagnostics.report(msg::kHostDataInDeviceCode, where, symbol.name)
      .note(msg::kNeedsDeviceAttribute, symbol.where, symbol.name);
  return false;
}

const Expr& Analyser::component(const Expr& parent, const syntax::Expr& syntax) {
  if (parent.type.is(Category::Complex) && (syntax.text == "re" || syntax.text == "im")) {
    Expr& part = program_.new_expr(Kind::ComplexPart, real_type(parent.type.kind), parent.where);
    part.text = syntax.text;
    part.items = {&parent};
    part.shape = parent.shape;
    return part;
  }
  const bool parameter = syntax.text == "kind" || (syntax.text == "len" && parent.type.is(Category::Character));
  if (parameter && parent.type.intrinsic() && !on_host())
    return intrinsic_call(syntax.text, {{"", &parent}}, syntax.where);
  Symbol* member = parent.type.derived != nullptr ? find_member(program_, *parent.type.derived, syntax.text) : nullptr;
  if (member == nullptr || !member->is(Symbol::Kind::Variable)) {
    if (!unknown(parent)) fail(msg::kNoSuchComponent, syntax.where, spelling(parent.type), syntax.text);
    return opaque(syntax.where, {&parent});
  }
  resolve(program_, *member);
  if (!on_host() && !member->type.known()) return fail(msg::kUnknownDeclaration, syntax.where, member->name);
  const auto select_from = [&](const Expr& base, Symbol& symbol) -> const Expr& {
    Expr& result = program_.new_expr(Kind::Component, symbol.type, parent.where);
    result.symbol = &symbol;
    result.items = {&base};
    result.shape = symbol.rank() > 0 ? symbol.shape : base.shape;
    result.rank_known = base.rank_known;
    result.span = parent.span;
    return result;
  };
  // An inherited component is reached through the components that stand for the parent types.
  const Expr* base = &parent;
  while (base->type.derived->scope != member->scope)
    base = &select_from(*base, *base->type.derived->components.front());
  const Expr& selected = select_from(*base, *member);
  Symbol* loan = on_host() ? loan_of(program_, *scope_, selected) : nullptr;
  if (loan == nullptr) return selected;
  Expr& lent = program_.copy(program_.variable(*loan, parent.where));
  lent.span = syntax.span;
  return lent;
}

const Expr& Analyser::apply(const syntax::Expr& syntax) {
  const syntax::Expr& base = syntax.items.front();
  const Callee callee{base, true, false};
  if (base.kind == SyntaxKind::Name) {
    Symbol* symbol = lookup(program_, *scope_, base.text);
    if (symbol != nullptr && takes_subscripts(*symbol, syntax)) return select(analyse(base), syntax);
    return named_call(callee, arguments(syntax.items, 1));
  }
  if (base.kind != SyntaxKind::Component) return select(analyse(base), syntax);
  const Expr& object = analyse(base.items.front());
  Symbol* member = object.type.derived != nullptr ? find_member(program_, *object.type.derived, base.text) : nullptr;
  if (member != nullptr && !member->is(Symbol::Kind::Variable)) {
    return bound_call(callee, object, *member, arguments(syntax.items, 1));
  }
  const std::uint64_t serial = program_.next_serial();
  const Expr& selected = located(component(object, base), base, serial);
  if (!selected.is(Kind::Opaque) || !on_host()) return select(selected, syntax);
  Expr& call = opaque_call(callee, arguments(syntax.items, 1));
  call.items.push_back(&object);
  return call;
}

const Expr& Analyser::subscript(const syntax::Expr& syntax) {
  if (syntax.kind != SyntaxKind::Range) {
    const Expr& value = analyse(syntax);
    if (on_host() || unknown(value) || (value.type.is(Category::Integer) && value.rank() <= 1)) return value;
    if (value.type.is(Category::Real) && value.rank() == 0) return convert(value, integer_type(4));
    return fail(msg::kExpected, value.where, "an integer subscript");
  }
  Expr& range = program_.new_expr(Kind::Range, integer_type(4), syntax.where);
  range.span = syntax.span;
  for (const syntax::Expr& part : syntax.items)
    range.items.push_back(part.absent() ? &program_.absent() : &integer_scalar(part));
  return range;
}

std::int64_t Analyser::range_extent(const Expr& range, const Bounds& bounds) {
  const Expr* lower = range.item(0).absent() ? bounds.lower : range.items[0];
  const Expr* upper = range.item(1).absent() ? bounds.upper : range.items[1];
  const auto step = range.item(2).absent() ? 1 : constant_integer(program_, range.item(2));
  if (lower == nullptr || upper == nullptr || !step || *step == 0) return kUnknown;
  // Splits `i + 2` into `i` and 2, so that `a(i - 1:i + 1)` has a known extent.
  const auto split = [&](const Expr* bound) -> std::pair<const Expr*, std::int64_t> {
    if (const auto value = constant_integer(program_, *bound)) return {nullptr, *value};
    const bool sum = bound->is(Kind::Binary) && (bound->text == "+" || bound->text == "-");
    const auto offset = sum ? constant_integer(program_, bound->item(1)) : std::nullopt;
    if (!offset || *offset == INT64_MIN) return {bound, 0};
    return {bound->items[0], bound->text == "+" ? *offset : -*offset};
  };
  const auto [from, from_offset] = split(lower);
  const auto [to, to_offset] = split(upper);
  const bool both_given = !range.item(0).absent() && !range.item(1).absent();
  const bool same_base = from == nullptr || to == nullptr ? from == to : both_given && same_expression(*from, *to);
  return same_base ? trip_count(from_offset, to_offset, *step) : kUnknown;
}

const Expr& Analyser::subscripted(const Expr& array, const syntax::Expr& syntax) {
  const Symbol& symbol = *array.symbol;
  Expr& result = program_.new_expr(Kind::Subscripted, array.type, array.where);
  result.items = {&array};
  for (std::size_t i = 1; i < syntax.items.size(); ++i) result.items.push_back(&subscript(syntax.items[i]));
  const int given = static_cast<int>(syntax.items.size()) - 1;
  if (symbol.rank_known && given != symbol.rank()) {
    fail(msg::kSubscriptCount, array.where, symbol.name, symbol.rank(), given);
    return opaque(array.where, result.items);
  }
  if (array.is(Kind::Component)) result.shape = array.item(0).shape;
  for (int d = 0; d < given; ++d) {
    const Expr& item = result.item(d + 1);
    if (item.is(Kind::Range)) {
      result.shape.push_back(range_extent(item, symbol.rank_known ? symbol.bounds[d] : Bounds{}));
    } else if (item.rank() > 0) {
      result.shape.push_back(item.shape.front());
    }
  }
  return result;
}

const Expr& Analyser::select(const Expr& base, const syntax::Expr& syntax) {
  const bool named = base.is(Kind::Variable) || base.is(Kind::Component);
  if (named && (base.symbol->rank() > 0 || !base.symbol->rank_known)) return subscripted(base, syntax);
  if (base.type.is(Category::Character) && syntax.items.size() == 2 && syntax.items[1].kind == SyntaxKind::Range) {
    const Expr& range = subscript(syntax.items[1]);
    const Bounds whole{&program_.integer(1),
                       base.type.length == kUnknown ? nullptr : &program_.integer(base.type.length)};
    Expr& result = program_.new_expr(Kind::Substring, character_type(range_extent(range, whole)), base.where);
    result.items = {&base, range.items[0], range.items[1]};
    result.shape = base.shape;
    return result;
  }
  if (!unknown(base)) fail(msg::kNotAnArray, base.where, named ? base.symbol->name : "this");
  Expr& result = opaque(base.where, {&base});
  for (const Argument& argument : on_host() ? arguments(syntax.items, 1) : Arguments{})
    result.items.push_back(argument.value);
  return result;
}

}  // namespace cuf2cu::sema
