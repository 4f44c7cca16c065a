#include "sema/tree.h"

#include <algorithm>

#include "sema/intrinsics.h"
#include "sema/symbols.h"

namespace cuf2cu::sema {
namespace {

bool selects_part(const Expr& expr) {
  return expr.is(Expr::Kind::Component) || expr.is(Expr::Kind::Subscripted) || expr.is(Expr::Kind::Substring) ||
         expr.is(Expr::Kind::ComplexPart);
}

bool contiguous_subscripts(const Expr& section) {
  bool partial = false;
  for (std::size_t i = 1; i < section.items.size(); ++i) {
    const Expr& subscript = section.item(i);
    if (!subscript.is(Expr::Kind::Range)) {
      if (subscript.rank() > 0) return false;
      partial = true;
      continue;
    }
    if (partial || !subscript.item(2).absent()) return false;
    partial = !subscript.item(0).absent() || !subscript.item(1).absent();
  }
  return true;
}

}  // namespace

std::int64_t element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    if (extent == kUnknown || __builtin_mul_overflow(count, extent, &count)) return kUnknown;
  }
  return count;
}

bool is_designator(const Expr& expr) {
  const Symbol* root = root_symbol(expr);
  return root != nullptr && !root->parameter;
}

bool is_pointer_result(const Expr& expr) {
  return expr.is(Expr::Kind::Call) && expr.procedure->function && expr.procedure->result->pointer;
}

Symbol* root_symbol(const Expr& expr) {
  if (selects_part(expr)) return root_symbol(expr.item(0));
  return expr.is(Expr::Kind::Variable) ? expr.symbol : nullptr;
}

const Expr& root_of(const Expr& designator) {
  return selects_part(designator) ? root_of(designator.item(0)) : designator;
}

Symbol* whole_symbol(const Expr& expr) {
  if (expr.is(Expr::Kind::Component)) return expr.item(0).rank() == 0 ? expr.symbol : nullptr;
  return expr.is(Expr::Kind::Variable) ? expr.symbol : nullptr;
}

Symbol* last_symbol(const Expr& expr) {
  if (expr.is(Expr::Kind::Variable) || expr.is(Expr::Kind::Component)) return expr.symbol;
  return selects_part(expr) ? last_symbol(expr.item(0)) : nullptr;
}

Space space_of(const Expr& expr) {
  if (expr.is(Expr::Kind::Variable)) return expr.symbol->space;
  if (is_pointer_result(expr)) return expr.procedure->result->space;
  if (expr.is(Expr::Kind::Component) && expr.symbol->space != Space::Host) return expr.symbol->space;
  return selects_part(expr) ? space_of(expr.item(0)) : Space::Host;
}

bool simply_contiguous(const Expr& expr) {
  if (expr.rank() == 0) return true;
  if (parent_array(expr) != nullptr) return false;
  if (is_pointer_result(expr)) return expr.procedure->result->contiguous;
  if (expr.is(Expr::Kind::Subscripted)) return simply_contiguous(expr.item(0)) && contiguous_subscripts(expr);
  const Symbol* symbol = whole_symbol(expr);
  if (symbol == nullptr) return true;
  if (symbol->selector != nullptr && !symbol->lent) return simply_contiguous(*symbol->selector);
  return symbol->contiguous || !(symbol->pointer || symbol->form == ArrayForm::AssumedShape);
}

bool is_elementwise(const Expr& expr) {
  return expr.is(Expr::Kind::Convert) || expr.is(Expr::Kind::Parentheses) || expr.is(Expr::Kind::Unary) ||
         expr.is(Expr::Kind::Binary) || (expr.is(Expr::Kind::Intrinsic) && expr.intrinsic->has(kElemental));
}

bool has_vector_subscript(const Expr& expr) {
  if (!selects_part(expr)) return false;
  const auto is_vector = [](const Expr* item) { return !item->is(Expr::Kind::Range) && item->rank() > 0; };
  return (expr.is(Expr::Kind::Subscripted) && std::any_of(expr.items.begin() + 1, expr.items.end(), is_vector)) ||
         has_vector_subscript(expr.item(0));
}

const Expr* parent_array(const Expr& expr) {
  if (!selects_part(expr)) return nullptr;
  const Expr& base = expr.item(0);
  if (const Expr* outer = parent_array(base)) return outer;
  return !expr.is(Expr::Kind::Subscripted) && base.rank() > 0 ? &base : nullptr;
}

bool same_expression(const Expr& a, const Expr& b) {
  return a.kind == b.kind && a.type.same(b.type) && a.symbol == b.symbol && a.procedure == b.procedure &&
         a.intrinsic == b.intrinsic && a.integer == b.integer && a.number == b.number && a.text == b.text &&
         std::equal(a.items.begin(), a.items.end(), b.items.begin(), b.items.end(),
                    [](const Expr* x, const Expr* y) { return same_expression(*x, *y); });
}

bool contains(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) ||
         std::any_of(expr.items.begin(), expr.items.end(), [&](const Expr* item) { return contains(*item, test); });
}

void for_each_statement(const Block& block, const std::function<void(const Stmt&)>& visit) {
  for (const Stmt& statement : block) {
    visit(statement);
    for (const Branch& branch : statement.branches) for_each_statement(branch.body, visit);
  }
}

void for_each_expression(const Stmt& statement, const std::function<void(const Expr&)>& visit) {
  for (const Expr* expr : statement.exprs) visit(*expr);
  for (const Branch& branch : statement.branches) {
    for (const Expr* test : branch.tests) visit(*test);
  }
}

}  // namespace cuf2cu::sema
