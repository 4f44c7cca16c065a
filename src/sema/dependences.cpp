#include "sema/dependences.h"

#include <algorithm>

#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/intrinsics.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;

/// A variable or a component, with its subscripts if it has any.
struct PathPart {
  const Symbol* symbol;
  const Expr* subscripted;
};

std::vector<PathPart> path_of(const Expr& designator) {
  if (designator.is(Kind::Variable)) return {{designator.symbol, nullptr}};
  std::vector<PathPart> path = path_of(designator.item(0));
  if (designator.is(Kind::Component)) path.push_back({designator.symbol, nullptr});
  if (designator.is(Kind::Subscripted)) path.back().subscripted = &designator;
  return path;
}

/// Whether other names may lead to the same memory.
bool may_be_alias(const Expr& designator) {
  const std::vector<PathPart> path = path_of(designator);
  return std::any_of(path.begin(), path.end(), [](const PathPart& part) {
    const Symbol& symbol = *part.symbol;
    return symbol.pointer || symbol.selector != nullptr || symbol.cray_pointer != nullptr ||
           (symbol.target && symbol.dummy && symbol.form == ArrayForm::AssumedShape);
  });
}

bool may_share_memory(const Expr& a, const Expr& b) {
  const Symbol& x = *root_symbol(a);
  const Symbol& y = *root_symbol(b);
  if (x.selector != nullptr && is_designator(*x.selector))
    return on_same_path(*x.selector, b) || may_share_memory(*x.selector, b);
  if (y.selector != nullptr && is_designator(*y.selector)) return may_share_memory(b, a);
  const auto is_open = [](const Expr& e) { return root_symbol(e)->target || may_be_alias(e); };
  const auto may_equal = [](const Symbol& symbol) {
    return symbol.storage_associated && symbol.scope->has_equivalence;
  };
  if (x.cray_pointer != nullptr || y.cray_pointer != nullptr || (may_equal(x) && may_equal(y))) return true;
  return (may_be_alias(a) || may_be_alias(b)) && is_open(a) && is_open(b) &&
         (a.type.same(b.type) || !a.type.intrinsic() || !b.type.intrinsic());
}

/// `coefficient*index + constant`, plus multiples of terms that the loop does not change.
struct Affine {
  std::int64_t coefficient = 0;
  std::int64_t constant = 0;
  std::vector<std::pair<const Expr*, std::int64_t>> terms;
  bool known = true;
};

class AffineReader {
 public:
  AffineReader(Program& program, const Accesses& body, const Symbol& index)
      : program_(program), body_(body), index_(index) {}

  /// Adds `factor` times the expression.
  void add(const Expr& expr, std::int64_t factor, Affine& sum) const {
    constexpr std::int64_t kLargest = 1 << 30;
    const auto small = [&](const Expr& given) {
      const auto value = constant_integer(program_, given);
      return value && *value > -kLargest && *value < kLargest ? value : std::nullopt;
    };
    const bool wraps =
        expr.is(Kind::Parentheses) || (expr.is(Kind::Convert) && expr.item(0).type.is(Category::Integer));
    const auto op = [&](const char* text) { return expr.is(Kind::Binary) && expr.text == text; };
    if (std::abs(factor) > kLargest || expr.rank() > 0 || expr.is(Kind::Range)) {
      sum.known = false;
    } else if (const auto value = small(expr)) {
      sum.constant += factor * *value;
    } else if (expr.is(Kind::Variable) && expr.symbol == &index_) {
      sum.coefficient += factor;
    } else if (wraps || (expr.is(Kind::Unary) && expr.text == "-")) {
      add(expr.item(0), wraps ? factor : -factor, sum);
    } else if (op("+") || op("-")) {
      add(expr.item(0), factor, sum);
      add(expr.item(1), op("+") ? factor : -factor, sum);
    } else if (op("*") && (small(expr.item(0)) || small(expr.item(1)))) {
      const std::size_t side = small(expr.item(0)) ? 0 : 1;
      add(expr.item(1 - side), factor * *small(expr.item(side)), sum);
    } else {
      add_term(expr, factor, sum);
    }
  }

 private:
  void add_term(const Expr& expr, std::int64_t factor, Affine& sum) const {
    sum.known &= !body_.varies(expr) && !contains(expr, [&](const Expr& part) { return part.symbol == &index_; });
    const auto same = std::find_if(sum.terms.begin(), sum.terms.end(),
                                   [&](const auto& term) { return same_expression(*term.first, expr); });
    if (same == sum.terms.end()) return sum.terms.push_back({&expr, factor});
    same->second += factor;
    if (same->second == 0) sum.terms.erase(same);
  }

  Program& program_;
  const Accesses& body_;
  const Symbol& index_;
};

}  // namespace

bool on_same_path(const Expr& a, const Expr& b) {
  if (root_symbol(a) != root_symbol(b)) return false;
  const std::vector<PathPart> x = path_of(a);
  const std::vector<PathPart> y = path_of(b);
  const auto [at_x, at_y] = std::mismatch(x.begin(), x.end(), y.begin(), y.end(),
                                          [](const PathPart& p, const PathPart& q) { return p.symbol == q.symbol; });
  return at_x == x.end() || at_y == y.end();
}

bool is_plain_scalar(const Expr& designator) {
  const std::vector<PathPart> path = path_of(designator);
  return std::all_of(path.begin(), path.end(), [](const PathPart& part) { return part.symbol->rank() == 0; });
}

Accesses::Accesses(Program& program, const Block& block) : program_(program) {
  for_each_statement(block, [&](const Stmt& statement) { add_statement(statement); });
  // Writing through an associate name writes its selector.
  for (std::size_t i = 0; i < accesses_.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    const Access access = accesses_[i];
    const Symbol* root = root_symbol(*access.designator);
    if (access.written && locals_.count(root) != 0 && root->selector != nullptr && is_designator(*root->selector))
      accesses_.push_back({root->selector, true, access.atomic});
  }
  const auto is_local = [&](const Access& access) { return locals_.count(root_symbol(*access.designator)) != 0; };
  accesses_.erase(std::remove_if(accesses_.begin(), accesses_.end(), is_local), accesses_.end());
}

void Accesses::add_statement(const Stmt& statement) {
  if (statement.scope != nullptr) locals_.insert(statement.scope->ordered.begin(), statement.scope->ordered.end());
  if (statement.kind == Stmt::Kind::Print) side_effect_ = "it prints";
  if (statement.kind == Stmt::Kind::PointerAssign) side_effect_ = "it sets a pointer";
  std::set<const Expr*> written;
  for_each_write(program_, statement, [&](const Expr& target) { written.insert(&target); });
  for_each_expression(statement, [&](const Expr& expr) {
    add(expr, written, statement.kind == Stmt::Kind::Atomic && &expr == statement.exprs[0]);
  });
}

void Accesses::add(const Expr& expr, const std::set<const Expr*>& written, bool atomic) {
  if (expr.is(Kind::Call)) return add_call(expr, written);
  if (expr.is(Kind::ImpliedDo)) locals_.insert(expr.symbol);
  if (expr.is(Kind::Intrinsic) && expr.intrinsic->has(kEffect | kCommunicates))
    side_effect_ = fmt::format("it calls '{}'", expr.intrinsic->name);
  if (!is_designator(expr)) {
    const bool asks = expr.is(Kind::Intrinsic) && expr.intrinsic->has(kInquiry);
    for (const Expr* item : expr.items) {
      if (!asks || whole_symbol(*item) == nullptr || item != expr.items.front()) add(*item, written, false);
    }
    return;
  }
  accesses_.push_back({&expr, written.count(&expr) != 0, atomic});
  for (const Expr* part = &expr; !part->is(Kind::Variable); part = part->items.front()) {
    for (std::size_t i = 1; i < part->items.size(); ++i) add(part->item(i), written, false);
  }
}

void Accesses::add_call(const Expr& call, const std::set<const Expr*>& written) {
  calls_ = true;
  const Effects& effects = effects_of(program_, *call.procedure);
  const auto lasts = [](const Symbol* symbol) { return symbol->scope->is_module() || symbol->saved; };
  if (effects.communicates || effects.aliases || std::any_of(effects.written.begin(), effects.written.end(), lasts))
    side_effect_ = fmt::format("'{}' may change data other than its arguments", call.procedure->name);
  for (std::size_t i = 0; i < call.items.size(); ++i) {
    const Expr& actual = call.item(i);
    add(actual, written, false);
    if (!is_designator(actual)) continue;
    const bool changed = written.count(&actual) != 0;
    if (changed && call.procedure->dummies[i]->intent != Intent::Out) accesses_.push_back({&actual, false, false});
    // An element that starts a sequence stands for the rest of the array.
    if (actual.is(Kind::Subscripted) && actual.rank() == 0 && call.procedure->dummies[i]->rank() > 0)
      accesses_.push_back({actual.items.front(), changed, false});
  }
}

bool Accesses::writes(const Expr& designator) const {
  return std::any_of(accesses_.begin(), accesses_.end(), [&](const Access& access) {
    return access.written && on_same_path(*access.designator, designator);
  });
}

bool Accesses::reads(const Expr& designator) const {
  return std::any_of(accesses_.begin(), accesses_.end(), [&](const Access& access) {
    return !access.written && on_same_path(*access.designator, designator);
  });
}

bool Accesses::mentions(const Symbol& variable) const {
  return std::any_of(accesses_.begin(), accesses_.end(),
                     [&](const Access& access) { return root_symbol(*access.designator) == &variable; });
}

std::ptrdiff_t Accesses::leading_uses(const Symbol& index) const {
  return std::count_if(accesses_.begin(), accesses_.end(), [&](const Access& access) {
    return access.designator->is(Kind::Subscripted) &&
           contains(access.designator->item(1), [&](const Expr& part) { return part.symbol == &index; });
  });
}

bool Accesses::varies(const Expr& expr) const {
  if (expr.is(Kind::Call) || (expr.is(Kind::Intrinsic) && expr.intrinsic->has(kEffect | kCommunicates))) return true;
  const bool asks = expr.is(Kind::Intrinsic) && expr.intrinsic->has(kInquiry) && !expr.items.empty() &&
                    expr.item(0).is(Kind::Variable) && !expr.item(0).symbol->pointer &&
                    locals_.count(expr.item(0).symbol) == 0;
  const auto changes = [&](const Expr* item) { return varies(*item); };
  if (!is_designator(expr)) return std::any_of(expr.items.begin() + (asks ? 1 : 0), expr.items.end(), changes);
  for (const Expr* part = &expr; !part->is(Kind::Variable); part = part->items.front()) {
    if (std::any_of(part->items.begin() + 1, part->items.end(), changes)) return true;
  }
  return locals_.count(root_symbol(expr)) != 0 || writes(expr);
}

/// Whether the two can be the same element only within one iteration.
bool Accesses::keep_apart(const Expr& a, const Expr& b, const Symbol& index) const {
  const AffineReader reader(program_, *this, index);
  const std::vector<PathPart> x = path_of(a);
  const std::vector<PathPart> y = path_of(b);
  for (std::size_t p = 0; p < std::min(x.size(), y.size()); ++p) {
    const bool leads_anywhere = std::any_of(x.begin() + static_cast<std::ptrdiff_t>(p) + 1, x.end(),
                                            [](const PathPart& part) { return part.symbol->pointer; });
    if (x[p].subscripted == nullptr || y[p].subscripted == nullptr || leads_anywhere) continue;
    for (std::size_t d = 1; d < x[p].subscripted->items.size(); ++d) {
      Affine own;
      reader.add(x[p].subscripted->item(d), 1, own);
      Affine difference = own;
      reader.add(y[p].subscripted->item(d), -1, difference);
      if (!difference.known || difference.coefficient != 0 || !difference.terms.empty()) continue;
      const bool apart = own.coefficient == 0 ? difference.constant != 0
                                              : difference.constant == 0 || difference.constant % own.coefficient != 0;
      if (apart) return true;
    }
  }
  return false;
}

const Expr* Accesses::carried_array(const Symbol& index, const std::function<bool(const Expr&)>& counts) const {
  for (const Access& write : accesses_) {
    const Expr& target = *write.designator;
    if (!write.written || is_plain_scalar(target) || !counts(target)) continue;
    const auto meets = [&](const Access& other) {
      return on_same_path(target, *other.designator) ? !keep_apart(target, *other.designator, index)
                                                     : may_share_memory(target, *other.designator);
    };
    // A routine can read module data with no mention of it here.
    if ((calls_ && root_symbol(target)->scope->is_module() && is_seen_by_routines(*root_symbol(target))) ||
        std::any_of(accesses_.begin(), accesses_.end(), meets)) {
      return &target;
    }
  }
  return nullptr;
}

}  // namespace cuf2cu::sema
