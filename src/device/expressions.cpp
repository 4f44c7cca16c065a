// Operators, conversions and constructors.
#include <algorithm>

#include "device/function.h"
#include "device/identifiers.h"
#include "sema/constants.h"
#include "sema/effects.h"

namespace cuf2cu::device {
namespace {

using sema::Category;
using Kind = sema::Expr::Kind;

/// A constant array up to this long is built where it is used, and folds away.
constexpr std::size_t kSmallConstructor = 16;

std::string_view cpp_operator(const std::string& op) {
  if (op == ".and.") return "&&";
  if (op == ".or.") return "||";
  if (op == ".eqv.") return "==";
  return op == ".neqv." || op == "/=" ? "!=" : std::string_view(op);
}

/// C++ does arithmetic on these in `int`.
bool is_narrow(const sema::Type& type) { return type.is(Category::Integer) && type.kind < 4; }

}  // namespace

Value FunctionEmitter::single(const Code& code) {
  return {{}, [code](const Indices&) { return code; }, {}};
}

Value FunctionEmitter::value(const Expr& expr) {
  switch (expr.kind) {
    case Kind::Literal: return single(file_.literal(expr));
    case Kind::Constructor: return constructor(expr);
    case Kind::Structure: return single(structure(expr));
    case Kind::Call: return procedure_call(expr);
    case Kind::Intrinsic: return intrinsic(expr);
    case Kind::Parentheses:
      return elementwise(expr,
                         [](const auto& x) { return x[0].simple() ? x[0] : Code(x[0].within(Precedence::Primary)); });
    case Kind::Convert:
      if (const Expr* constant = expr.item(0).type.kind > 8 ? sema::fold(program_, expr) : nullptr)
        return value(*constant);
      return elementwise(expr, [this, &expr](const auto& x) { return converted(x[0], expr.item(0).type, expr.type); });
    case Kind::Unary:
      return elementwise(expr, [this, &expr](const auto& x) {
        if (x[0].constant && expr.type.kind == 4 && *x[0].constant > INT32_MIN) return Code::number(-*x[0].constant);
        const Code result = prefix(expr.text == "-" ? "-" : "!", x[0]);
        return is_narrow(expr.type) ? call(file_.type_name(expr.type), {result}) : result;
      });
    case Kind::Binary:
      if (expr.rank() == 0 && (expr.text == ".and." || expr.text == ".or.")) return short_circuit(expr);
      return elementwise(expr, [this, &expr](auto& x) { return operation(expr, std::move(x[0]), x[1]); });
    default: break;
  }
  const Symbol* root = sema::root_symbol(expr);
  const Expr* constant = root != nullptr && root->parameter && expr.rank() == 0 &&
                                 !(expr.is(Kind::Variable) && expr.type.numeric() && !expr.type.is(Category::Complex))
                             ? sema::fold(program_, expr)
                             : nullptr;
  if (constant != nullptr) return value(*constant);
  Value data = place(expr);
  data.at = [this, &expr, at = data.at](const Indices& indices) { return read(at(indices), expr.type, &expr); };
  return data;
}

Code FunctionEmitter::scalar(const Expr& expr) {
  // A Value would copy the text of a long sum at each of its terms.
  if (!expr.is(Kind::Binary) || !expr.type.numeric() || expr.type.kind > 8) return value(expr).at({});
  Code left = scalar(expr.item(0));
  return operation(expr, std::move(left), scalar(expr.item(1)));
}

Value FunctionEmitter::operand(const Expr& expr) {
  if (expr.rank() > 0) return value(expr);
  const Code code = scalar(expr);
  return single(is_stable(expr) ? code : saved(expr.type, code));
}

Value FunctionEmitter::elementwise(const Expr& expr, const std::function<Code(std::vector<Code>&)>& combine) {
  if (expr.type.kind > 8) unsupported(expr.where, "a value of " + sema::spelling(expr.type));
  if (expr.rank() == 0) {
    std::vector<Code> operands;
    for (const Expr* item : expr.items) operands.push_back(item->absent() ? Code() : scalar(*item));
    return single(combine(operands));
  }
  Value result;
  std::vector<Value> operands;
  for (const Expr* item : expr.items) {
    operands.push_back(item->absent() ? single({}) : operand(*item));
    agree(result.extents, operands.back().extents);
  }
  result.at = [operands = std::move(operands), combine](const Indices& indices) {
    std::vector<Code> elements;
    elements.reserve(operands.size());
    for (const Value& each : operands) elements.push_back(each.at(indices));
    return combine(elements);
  };
  return result;
}

void FunctionEmitter::agree(std::vector<Code>& extents, const std::vector<Code>& other) {
  if (extents.empty()) extents = other;
  for (std::size_t d = 0; d < other.size(); ++d) {
    if (file_.check_bounds && extents[d].text != other[d].text) {
      file_.include("check.h");
      out_->line("cuf::check_extents({}, {}, {});", extents[d], other[d], here());
    }
    if (other[d].constant) extents[d] = other[d];
  }
}

Code FunctionEmitter::converted(const Code& code, const Type& from, const Type& to) {
  if (to.is(Category::Logical)) return code;
  if (to.is(Category::Character)) return saved(to, code);
  const std::string type = file_.type_name(to);
  if (from.is(Category::Complex) && !to.is(Category::Complex)) return call(type, {member(code, "re")});
  if (from.is(Category::Complex) || !to.is(Category::Complex)) return call(type, {code});
  const Type part = sema::real_type(to.kind);
  return call(type, {from.same(part) ? code : converted(code, from, part), Code::number(0)});
}

Code FunctionEmitter::operation(const Expr& expr, Code left, const Code& right) {
  if (expr.text == "**") {
    file_.include(expr.type.is(Category::Complex) ? "complex.h" : "math.h");
    const bool widen = is_narrow(expr.item(1).type);
    return call("cuf::pow", {left, widen ? call("int", {right}) : right});
  }
  if (expr.text == "//") {
    const Code a = define("const cuf::Text", left);
    const Code b = define("const cuf::Text", right);
    const Code length =
        expr.type.length != sema::kUnknown ? Code::number(expr.type.length) : member(a, "length") + member(b, "length");
    return call("cuf::join", {letters(length), a, b});
  }
  if (expr.item(0).type.is(Category::Character)) {
    return binary(call("cuf::compare", {left, right}), cpp_operator(expr.text), Code::number(0));
  }
  Code result = binary(std::move(left), cpp_operator(expr.text), right);
  return is_narrow(expr.type) ? call(file_.type_name(expr.type), {result}) : std::move(result);
}

// Fortran does not promise to skip the second operand, but programs count on it, as in `i <= n .and. f(a(i))`.
Value FunctionEmitter::short_circuit(const Expr& expr) {
  const Code left = scalar(expr.item(0));
  Code right;
  const Writer needed = capture([&] { right = scalar(expr.item(1)); });
  if (needed.empty()) return single(binary(left, cpp_operator(expr.text), right));
  Code result = define("bool", left.tested());
  when(expr.text == ".or." ? prefix("!", result) : result, [&] {
    out_->append(needed);
    out_->line("{} = {};", result, right);
  });
  return single(result);
}

void FunctionEmitter::each_item(const Expr& item, const std::function<void(const Expr&)>& write) {
  if (!item.is(Kind::ImpliedDo)) return write(item);
  const auto scope = out_->block("");
  out_->line("{} {};", file_.type_name(item.symbol->type), name(*item.symbol));
  counted_loop(name(*item.symbol), item.symbol->type, {item.items[0], item.items[1], item.items[2]}, kIfShort, [&] {
    for (std::size_t i = 3; i < item.items.size(); ++i) each_item(item.item(i), write);
  });
}

Value FunctionEmitter::constructor(const Expr& expr) {
  std::vector<Code> extents;
  for (const std::int64_t extent : expr.shape) extents.push_back(Code::number(extent));
  const Expr* constant = sema::fold(program_, expr);
  if (constant != nullptr && (constant->items.size() > kSmallConstructor || expr.rank() > 1)) {
    if (expr.rank() == 1) extents = {Code::number(constant->shape.front())};
    return readable(contiguous(file_.table(nullptr, *constant), extents), expr.type);
  }
  const std::string type = file_.type_name(expr.type);
  const auto is_scalar = [](const Expr* item) { return item->rank() == 0 && !item->is(Kind::ImpliedDo); };
  if (!expr.items.empty() && std::all_of(expr.items.begin(), expr.items.end(), is_scalar) &&
      !expr.type.is(Category::Character)) {
    std::vector<Code> items;
    for (const Expr* item : expr.items) items.push_back(scalar(*item));
    const std::string storage = fresh("A");
    out_->line("const {} {}[] = {{{}}};", type, storage, joined(items));
    return readable(contiguous(storage, extents), expr.type);
  }
  if (expr.shape.front() == sema::kUnknown) {
    // Values of unknown size are worked out twice, the first time to be counted.
    const auto counted_twice = [&](const Expr& part) {
      return part.rank() > 0 && !sema::is_pure(program_, part) && &part != &expr;
    };
    if (sema::contains(expr, counted_twice))
      unsupported(expr.where, "a constructor of unknown size whose arrays have side effects");
    extents = {define("cuf::index_t", Code::number(0), "N")};
    for (const Expr* item : expr.items) {
      each_item(*item, [&](const Expr& e) {
        const std::int64_t known = sema::element_count(e.shape);
        out_->line("{} += {};", extents[0], known != sema::kUnknown ? Code::number(known) : count(value(e).extents));
      });
    }
  }
  const Value storage = temporary(type, extents);
  const Code next = define(extents[0].constant ? "int" : "cuf::index_t", Code::number(0), "N");
  for (const Expr* item : expr.items) {
    each_item(*item, [&](const Expr& e) {
      const Value values = value(e);
      for_each(values.extents,
               [&](const Indices& at) { store(storage.at({next.text + "++"}), expr.type, values.at(at)); });
    });
  }
  return readable(storage, expr.type);
}

Code FunctionEmitter::structure(const Expr& expr) {
  const std::string type = file_.type_name(expr.type);
  const auto& components = expr.type.derived->components;
  const auto is_plain = [](const Symbol* part) {
    return part->rank() == 0 && !part->indirect() && !part->type.is(Category::Character) && !is_empty(part->type) &&
           part->is(Symbol::Kind::Variable);
  };
  if (std::all_of(components.begin(), components.end(), is_plain)) {
    std::vector<Code> items;
    for (const Expr* item : expr.items) items.push_back(scalar(*item));
    return fmt::format("{}{{{}}}", type, joined(items));
  }
  Code result = define(type, Code("{}"));
  for (std::size_t i = 0; i < components.size(); ++i) {
    const Symbol& part = *components[i];
    if (expr.item(i).absent() || (!part.indirect() && is_empty(part.type))) continue;
    if (part.indirect()) unsupported(expr.item(i).where, "constructing an allocatable or pointer component");
    const Code storage = component_of(result, part);
    const Value target = part.rank() == 0 ? single(storage) : contiguous(storage, layout(part, storage).extents);
    const Value source = part.rank() == 0 ? value(expr.item(i)) : operand(expr.item(i));
    for_each(target.extents, [&](const Indices& at) { store(target.at(at), part.type, source.at(at)); });
  }
  return result;
}

}  // namespace cuf2cu::device
