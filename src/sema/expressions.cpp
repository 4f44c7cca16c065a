// Literals, operators and array constructors.
#include <algorithm>
#include <charconv>

#include "sema/analyser.h"
#include "sema/constants.h"
#include "sema/messages.h"
#include "sema/resolve.h"
#include "sema/scalar_arithmetic.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;
using SyntaxKind = syntax::Expr::Kind;

constexpr int kMaxExpandedNodes = 100000;

bool is_relational(const std::string& op) { return op[0] == '<' || op[0] == '>' || op == "==" || op == "/="; }
bool is_logical(const std::string& op) { return op == ".and." || op == ".or." || op == ".eqv." || op == ".neqv."; }
bool is_truth_value(const Type& type) { return type.is(Category::Logical) || type.is(Category::Integer); }

/// Whether the standard gives the operator a meaning for these types; if so no generic can change it.
bool standard_operands(const std::string& op, const Type& a, const Type& b) {
  const bool characters = a.is(Category::Character) && b.is(Category::Character);
  if (op == "//") return characters;
  if (is_logical(op)) return a.is(Category::Logical) && b.is(Category::Logical);
  if (op[0] == '.') return false;
  if (!is_relational(op)) return a.numeric() && b.numeric();
  const bool ordered = !a.is(Category::Complex) && !b.is(Category::Complex);
  return characters || (a.numeric() && b.numeric() && (ordered || op == "==" || op == "/="));
}

const Expr& first_value(const Expr& item) { return item.is(Kind::ImpliedDo) ? first_value(item.item(3)) : item; }

std::int64_t value_count(Program& program, const std::vector<const Expr*>& items, std::size_t first) {
  std::int64_t total = 0;
  for (std::size_t i = first; i < items.size(); ++i) {
    const Expr& item = *items[i];
    std::int64_t count = item.rank_known ? element_count(item.shape) : kUnknown;
    if (item.is(Kind::ImpliedDo)) {
      const auto from = constant_integer(program, item.item(0));
      const auto to = constant_integer(program, item.item(1));
      const auto step = constant_integer(program, item.item(2));
      if (!from || !to || !step) return kUnknown;
      count = element_count({trip_count(*from, *to, *step), value_count(program, item.items, 3)});
    }
    if (count == kUnknown || __builtin_add_overflow(total, count, &total)) return kUnknown;
  }
  return total;
}

}  // namespace

Expr& Analyser::opaque(Location where, std::vector<const Expr*> items) {
  Expr& expr = program_.new_expr(Kind::Opaque, {}, where);
  expr.items = std::move(items);
  expr.rank_known = false;
  return expr;
}

const Expr& Analyser::analyse(const syntax::Expr& syntax) {
  if (statement_function_depth_ > 0 && ++expanded_nodes_ > kMaxExpandedNodes) {
    return fail(msg::kUnsupported, syntax.where, "a statement function that calls itself, or expands this far,");
  }
  const Program::Descent descent(program_, syntax.where);
  const std::uint64_t serial = program_.next_serial();
  return descent ? located(dispatch(syntax), syntax, serial) : opaque(syntax.where);
}

const Expr& Analyser::located(const Expr& expr, const syntax::Expr& syntax, std::uint64_t serial) {
  // Only host code is edited by span, and only there can a node lack one.
  if (mode_ == Mode::Device && expr.where.file != 0) return expr;
  Expr& placed = program_.changeable(expr, serial);
  placed.span = syntax.span;
  if (mode_ == Mode::Loop && syntax.kind == SyntaxKind::Name && placed.spelled.empty()) {
    placed.spelled = syntax.text;
  } else if (mode_ == Mode::Loop && statement_ != nullptr && statement_function_depth_ == 0 &&
             (syntax.kind == SyntaxKind::Apply || syntax.kind == SyntaxKind::Component)) {
    placed.spelled = statement_->spelling(syntax.span);
  }
  if (placed.where.file == 0) placed.where = syntax.where;
  return placed;
}

const Expr& Analyser::dispatch(const syntax::Expr& syntax) {
  switch (syntax.kind) {
    case SyntaxKind::Absent: return program_.absent();
    case SyntaxKind::Name: return name(syntax);
    case SyntaxKind::Integer:
    case SyntaxKind::Real:
    case SyntaxKind::Logical:
    case SyntaxKind::Boz:
    case SyntaxKind::String: return literal(syntax);
    case SyntaxKind::Complex: return complex_literal(syntax);
    case SyntaxKind::Unary: return unary(syntax);
    case SyntaxKind::Binary: return binary(syntax);
    case SyntaxKind::Apply: return apply(syntax);
    case SyntaxKind::Component: return component(analyse(syntax.items[0]), syntax);
    case SyntaxKind::Constructor: return array_constructor(syntax);
    case SyntaxKind::Parentheses: {
      const Expr& operand = analyse(syntax.items[0]);
      Expr& result = program_.new_expr(Kind::Parentheses, operand.type, syntax.where);
      result.items = {&operand};
      conform(result, result.items);
      return result;
    }
    default: break;
  }
  Expr& result = fail(msg::kNotAValue, syntax.where);
  for (const syntax::Expr& item : syntax.items) {
    if (on_host()) result.items.push_back(&list_item(item));
  }
  return result;
}

int Analyser::literal_kind(const syntax::Expr& syntax, int fallback) {
  if (syntax.items.empty()) return fallback;
  const auto kind = constant_integer(program_, analyse(syntax.items[0]));
  return kind && *kind > 0 && *kind <= 16 ? static_cast<int>(*kind) : 0;
}

const Expr& Analyser::literal(const syntax::Expr& syntax) {
  const std::size_t errors = program_.diagnostics.errors().size();
  Expr& result = program_.new_expr(Kind::Literal, {}, syntax.where);
  std::string text = syntax.text;
  if (syntax.kind == SyntaxKind::String) {
    result.type = character_type(static_cast<std::int64_t>(text.size()));
    result.text = text;
  } else if (syntax.kind == SyntaxKind::Logical) {
    result.type = logical_type(literal_kind(syntax, dialect().integer_kind));
    result.integer = text == "true" ? 1 : 0;
  } else if (syntax.kind == SyntaxKind::Real) {
    const std::size_t letter = text.find_first_of("dDqQ");
    const bool is_double = letter != std::string::npos && (text[letter] == 'd' || text[letter] == 'D');
    result.type = real_type(literal_kind(syntax, letter == std::string::npos ? dialect().real_kind
                                                 : is_double                 ? 8
                                                                             : 16));
    if (letter != std::string::npos) text[letter] = 'e';
    result.number = result.type.kind == 4 ? std::strtof(text.c_str(), nullptr) : std::strtod(text.c_str(), nullptr);
  } else {
    const bool boz = syntax.kind == SyntaxKind::Boz;
    const int base = !boz ? 10 : text[0] == 'b' ? 2 : text[0] == 'o' ? 8 : 16;
    std::uint64_t value = 0;
    const auto parsed = std::from_chars(text.data() + (boz ? 1 : 0), text.data() + text.size(), value, base);
    if (parsed.ec != std::errc()) return fail(msg::kLiteralOutOfRange, syntax.where, text);
    const bool wide = value > (boz ? UINT32_MAX : INT32_MAX);
    result.type = integer_type(literal_kind(syntax, wide ? 8 : dialect().integer_kind));
    result.integer = static_cast<std::int64_t>(value);
    if (boz) result.text = kBoz;
  }
  if (result.type.known() || on_host()) return result;
  return errors == program_.diagnostics.errors().size()
             ? fail(msg::kExpected, syntax.where, "a named constant that is a kind after '_'")
             : opaque(syntax.where);
}

const Expr& Analyser::complex_literal(const syntax::Expr& syntax) {
  const Expr& real = analyse(syntax.items[0]);
  const Expr& imaginary = analyse(syntax.items[1]);
  const Type common = common_type(real.type, imaginary.type);
  const int kind = common.is(Category::Real) ? common.kind : dialect().real_kind;
  return intrinsic_call("cmplx", {{"", &real}, {"", &imaginary}, {"", &program_.integer(kind)}}, syntax.where);
}

const Expr& Analyser::convert(const Expr& value, const Type& type) {
  const bool boz = value.is(Kind::Literal) && value.type.is(Category::Integer) && value.text == kBoz;
  const bool same_length = !type.is(Category::Character) || type.length == kUnknown || type.length == value.type.length;
  if (unknown(value) || !type.intrinsic() || (value.type.same(type) && same_length && !boz)) return value;
  Expr& result = program_.new_expr(Kind::Convert, type, value.where);
  result.items = {&value};
  result.span = value.span;
  conform(result, result.items);
  const bool simple = value.is(Kind::Literal) || (value.is(Kind::Unary) && value.item(0).is(Kind::Literal));
  const Expr* folded = simple && !on_host() ? fold(program_, result) : nullptr;
  return folded != nullptr ? *folded : result;
}

const Expr& Analyser::truth(const Expr& value) {
  if (!value.type.is(Category::Integer)) return value;
  Expr& test = program_.copy(operation("/=", value, program_.integer(0, value.type.kind), value.where));
  test.span = value.span;
  test.integer = 1;
  return test;
}

const Expr& Analyser::assigned(const Expr& value, const Type& type) {
  if (unknown(value) || type.is(Category::Unknown)) return value;
  if (type.is(Category::Logical) && is_truth_value(value.type)) return convert(truth(value), type);
  const bool compatible = (type.numeric() && value.type.numeric()) ||
                          (type.is(Category::Integer) && value.type.is(Category::Logical)) ||
                          (type.category == value.type.category && type.derived == value.type.derived);
  if (compatible) return convert(value, type);
  return on_host() ? value : fail(msg::kCannotAssign, value.where, spelling(value.type), spelling(type));
}

const Expr& Analyser::integer_scalar(const syntax::Expr& syntax) {
  const Expr& value = analyse(syntax);
  if (unknown(value) || on_host() || (value.type.is(Category::Integer) && value.rank() == 0)) return value;
  return fail(msg::kExpected, value.where, "an integer scalar");
}

const Expr& Analyser::condition(const syntax::Expr& syntax) {
  const Expr& value = truth(analyse(syntax));
  if (unknown(value) || on_host() || value.type.is(Category::Logical)) return value;
  return fail(msg::kExpected, value.where, "a logical value");
}

bool Analyser::conform(Expr& result, const std::vector<const Expr*>& operands) {
  for (const Expr* operand : operands) {
    if (operand->rank() == 0) continue;
    if (result.rank() == 0) result.shape = operand->shape;
    bool fits = result.rank() == operand->rank();
    for (int d = 0; fits && d < result.rank(); ++d) {
      if (result.shape[d] == kUnknown) result.shape[d] = operand->shape[d];
      fits = operand->shape[d] == kUnknown || operand->shape[d] == result.shape[d];
    }
    if (fits) continue;
    fail(msg::kShapesDiffer, result.where);
    return false;
  }
  result.rank_known =
      result.rank() > 0 || std::all_of(operands.begin(), operands.end(), [](const Expr* e) { return e->rank_known; });
  return true;
}

const Expr& Analyser::unary(const syntax::Expr& syntax) {
  const Expr* operand = &analyse(syntax.items[0]);
  const std::string& op = syntax.text;
  if (!(op == ".not." ? operand->type.is(Category::Logical) : op[0] != '.' && operand->type.numeric())) {
    if (const Expr* call = defined_operation("operator(" + op + ")", {{"", operand}}, syntax.where)) return *call;
    if (unknown(*operand) || (on_host() && !operand->type.is(Category::Integer)))
      return opaque(syntax.where, {operand});
    if (op != ".not." || !operand->type.is(Category::Integer)) {
      return fail(msg::kNoSuchOperation, syntax.where, op, spelling(operand->type));
    }
    operand = &truth(*operand);
  }
  Expr& result = program_.new_expr(op == "+" ? Kind::Parentheses : Kind::Unary, operand->type, syntax.where);
  result.text = op;
  result.items = {operand};
  conform(result, result.items);
  return result;
}

const Expr& Analyser::binary(const syntax::Expr& syntax) {
  const Expr& left = analyse(syntax.items[0]);
  const Expr& right = analyse(syntax.items[1]);
  const std::string& op = syntax.text;
  if (standard_operands(op, left.type, right.type)) return operation(op, left, right, syntax.where);
  if (const Expr* call = defined_operation("operator(" + op + ")", {{"", &left}, {"", &right}}, syntax.where))
    return *call;
  // NVIDIA's compiler compares logicals with == and takes integers in logical operations.
  if ((op == "==" || op == "/=") && left.type.is(Category::Logical) && right.type.is(Category::Logical)) {
    Expr& result = program_.copy(operation(op == "==" ? ".eqv." : ".neqv.", left, right, syntax.where));
    result.name_span = {left.span.end, right.span.begin};
    return result;
  }
  if (is_logical(op) && left.type.is(Category::Integer) && right.type.is(Category::Integer) && op != ".eqv." &&
      !on_host()) {
    return intrinsic_call(op == ".and."  ? "iand"
                          : op == ".or." ? "ior"
                                         : "ieor",
                          {{"", &left}, {"", &right}}, syntax.where);
  }
  if (is_logical(op) && is_truth_value(left.type) && is_truth_value(right.type) &&
      left.type.category != right.type.category) {
    return operation(op, truth(left), truth(right), syntax.where);
  }
  if (!unknown(left) && !unknown(right)) {
    fail(msg::kNoSuchOperation, syntax.where, op, spelling(left.type) + " and " + spelling(right.type));
  }
  Expr& result = opaque(syntax.where, {&left, &right});
  if (op == "==" || op == "/=") result.name_span = {left.span.end, right.span.begin};
  return result;
}

const Expr& Analyser::operation(const std::string& op, const Expr& left, const Expr& right, Location where) {
  Expr& result = program_.new_expr(Kind::Binary, {}, where);
  result.text = op;
  result.items = {&left, &right};
  if (left.type.numeric()) {
    result.type = common_type(left.type, right.type);
    const bool whole_power = op == "**" && right.type.is(Category::Integer) && !left.type.is(Category::Integer);
    // A real factor or term stays real beside a complex one: that is faster, and keeps infinities and signed zeros.
    const auto operand = [&](const Expr& side) {
      const bool stays_real = result.type.is(Category::Complex) && !side.type.is(Category::Complex) && op != "**";
      return &convert(side, stays_real ? real_type(result.type.kind) : result.type);
    };
    result.items = {operand(left), whole_power ? &right : operand(right)};
  } else if (op == "//") {
    const std::int64_t length = wrapping_sum(left.type.length, right.type.length);
    result.type = character_type(std::min({left.type.length, right.type.length, length}) < 0 ? kUnknown : length);
  }
  if (is_relational(op)) result.type = logical_type(dialect().integer_kind);
  if (is_logical(op)) result.type = logical_type(std::max(left.type.kind, right.type.kind));
  return conform(result, result.items) ? result : opaque(where, {&left, &right});
}

const Expr& Analyser::list_item(const syntax::Expr& syntax) {
  if (syntax.kind != SyntaxKind::ImpliedDo) return analyse(syntax);
  Expr& loop = program_.new_expr(Kind::ImpliedDo, {}, syntax.where);
  loop.span = syntax.span;
  const Expr& outer_index = analyse(syntax.items[0]);
  const Type type = outer_index.type.is(Category::Integer) ? outer_index.type : integer_type(4);
  for (std::size_t i = 1; i <= 3; ++i) {
    loop.items.push_back(
        &convert(syntax.items[i].absent() ? program_.integer(1) : integer_scalar(syntax.items[i]), type));
  }
  // The index hides the variable of that name, whose value is not disturbed.
  Scope& inner = program_.new_scope(Scope::Kind::Construct, scope_);
  loop.symbol = &program_.declare(inner, syntax.items[0].text, syntax.where);
  loop.symbol->type = type;
  loop.symbol->progress = Progress::Done;
  Scope* outer = std::exchange(scope_, &inner);
  for (std::size_t i = 4; i < syntax.items.size(); ++i) loop.items.push_back(&list_item(syntax.items[i]));
  scope_ = outer;
  loop.type = first_value(loop).type;
  return loop;
}

const Expr& Analyser::convert_item(const Expr& item, const Type& type) {
  if (!item.is(Kind::ImpliedDo)) return assigned(item, type);
  Expr& loop = program_.copy(item);
  for (std::size_t i = 3; i < loop.items.size(); ++i) loop.items[i] = &convert_item(loop.item(i), type);
  return loop;
}

const Expr& Analyser::array_constructor(const syntax::Expr& syntax) {
  Expr& result = program_.new_expr(Kind::Constructor, {}, syntax.where);
  for (const syntax::Expr& item : syntax.items) result.items.push_back(&list_item(item));
  if (syntax.type != nullptr) {
    result.type = resolve(program_, *scope_, *syntax.type);
  } else if (!result.items.empty()) {
    result.type = result.item(0).type;
    for (const Expr* item : result.items) {
      if (result.type.numeric() && item->type.numeric()) result.type = common_type(result.type, item->type);
      if (result.type.length != kUnknown) result.type.length = std::max(result.type.length, item->type.length);
    }
    // NVIDIA's compiler takes values of mixed kinds and lengths.
    const auto differs = [&](const Expr* item) {
      return item->type.known() && (!item->type.same(result.type) ||
                                    (item->type.length != kUnknown && item->type.length != result.type.length));
    };
    if (result.type.intrinsic() && std::any_of(result.items.begin(), result.items.end(), differs))
      result.text = "mixed";
  }
  for (const Expr*& item : result.items) item = &convert_item(*item, result.type);
  result.shape = {value_count(program_, result.items, 0)};
  return result;
}

}  // namespace cuf2cu::sema
