// Makes an array assignment or a reduction on device arrays, written in host code, into one fused kernel.
#include <algorithm>

#include "sema/constants.h"
#include "sema/device_rules.h"
#include "sema/intrinsics.h"
#include "sema/parallel_loop.h"
#include "sema/region_loops.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;
using Levels = std::vector<int>;

class ArrayOutliner {
 public:
  ArrayOutliner(Program& program, Scope& scope, const Expr& model, bool mapped)
      : program_(program), builder_(program, scope, model.where) {
    builder_.loop.from_arrays = true;
    builder_.loop.mapped = mapped;
    for (int d = 0; d < model.rank(); ++d) {
      builder_.loop.levels.push_back({&builder_.local(fmt::format("I{}", d + 1), integer_type(8)), 1, 1});
      all_.push_back(d);
    }
  }

  /// The element of `expr` that one iteration works on; null if only the host can work it out.
  const Expr* element(const Expr& expr) { return element(expr, all_); }

  ParallelLoop& loop() { return builder_.loop; }
  Symbol& local(const Type& type) { return builder_.local("Result", type); }

 private:
  /// Dimension d follows level `levels[d]`, or is kept whole where that is -1.
  const Expr* element(const Expr& expr, const Levels& levels) {
    if (expr.absent()) return &expr;
    if (!expr.type.known() || !expr.rank_known || expr.type.is(Category::Character) ||
        unfit_for_device(program_, expr.type)) {
      return nullptr;
    }
    // The kernel works out a scalar that the host has no text for, such as a complex constant, from its operands.
    const auto can_reduce = [](const Expr& /*reduction*/) { return true; };
    if (expr.rank() == 0 && !(builder_.loop.mapped && is_elementwise(expr) && !host_can_evaluate(expr, can_reduce)))
      return scalar(expr);
    if (is_designator(expr)) return array(expr, levels);
    if (expr.is(Kind::Intrinsic) && !expr.intrinsic->has(kElemental)) return rearranged(expr, levels);
    const bool calls = expr.is(Kind::Call) && builder_.loop.mapped && expr.procedure->elemental && expr.procedure->pure;
    if (!is_elementwise(expr) && !calls) return nullptr;
    Expr& result = narrowed(expr, levels);
    for (const Expr*& item : result.items) {
      item = element(*item, levels);
      if (item == nullptr) return nullptr;
    }
    return &result;
  }

  Expr& narrowed(const Expr& expr, const Levels& levels) {
    Expr& result = program_.copy(expr);
    result.shape.assign(std::count(levels.begin(), levels.end(), -1), kUnknown);
    return result;
  }

  const Expr* scalar(const Expr& expr) {
    if (const Expr* constant = fold(program_, expr)) return constant;
    if (expr.is(Kind::Convert)) {
      Expr& converted = program_.copy(expr);
      converted.items = {scalar(expr.item(0))};
      return converted.items.front() != nullptr ? &converted : nullptr;
    }
    if (expr.span.empty() || !expr.type.known() || unfit_for_device(program_, expr.type)) return nullptr;
    Symbol& dummy = builder_.capture(expr, false);
    // An element could be part of the target, so the host reads it first.
    if (whole_symbol(expr) == nullptr || whole_symbol(expr)->pointer) dummy.value = true;
    return &program_.variable(dummy);
  }

  const Expr* array(const Expr& expr, const Levels& levels) {
    if (!(on_device(space_of(expr)) || builder_.loop.mapped) || has_vector_subscript(expr)) return nullptr;
    Expr& result = narrowed(program_.new_expr(Kind::Subscripted, expr.type), levels);
    result.items = {&program_.variable(builder_.capture(expr, false, levels))};
    for (const int level : levels) {
      Expr& subscript = level < 0 ? program_.new_expr(Kind::Range, integer_type(8))
                                  : program_.variable(*builder_.loop.levels[level].index);
      if (level < 0) subscript.items.assign(3, &program_.absent());
      result.items.push_back(&subscript);
    }
    return &result;
  }

  const Expr* rearranged(const Expr& expr, Levels levels) {
    if (std::count(levels.begin(), levels.end(), -1) != 0) return nullptr;
    if (expr.intrinsic->name == "transpose") return element(expr.item(0), {levels[1], levels[0]});
    if (!expr.intrinsic->has(kReduction) || expr.item(1).absent() || !expr.item(3).absent()) return nullptr;
    Expr& result = narrowed(expr, levels);
    levels.insert(levels.begin() + expr.item(1).integer - 1, -1);
    result.items = {element(expr.item(0), levels), &program_.integer(1), element(expr.item(2), levels), expr.items[3],
                    &program_.absent()};
    return result.items[0] != nullptr && result.items[2] != nullptr ? &result : nullptr;
  }

  Program& program_;
  KernelBuilder builder_;
  Levels all_;
};

}  // namespace

std::optional<ParallelLoop> outline_assignment(Program& program, Scope& scope, const Expr& target, const Expr& value,
                                               const Expr* mask, bool mapped) {
  if (target.rank() == 0 || (value.rank() != 0 && value.rank() != target.rank()) ||
      (mask != nullptr && mask->rank() != target.rank())) {
    return std::nullopt;
  }
  ArrayOutliner outliner(program, scope, target, mapped);
  Stmt assignment;
  assignment.kind = Stmt::Kind::Assign;
  assignment.where = target.where;
  assignment.exprs = {outliner.element(target),
                      outliner.element(Analyser(program, scope, Mode::Host).assigned(value, target.type))};
  const Expr* test = mask != nullptr ? outliner.element(*mask) : &program.absent();
  if (assignment.exprs[0] == nullptr || assignment.exprs[1] == nullptr || test == nullptr ||
      !assignment.exprs[0]->type.same(assignment.exprs[1]->type)) {
    return std::nullopt;
  }
  ParallelLoop& loop = outliner.loop();
  // The runtime copies a source that overlaps the target, unless it is laid out alike; then it must be read alike too.
  for (const ParallelLoop::Capture& source : loop.captures) {
    const auto may_be_shared = [](const Expr& e) {
      return last_symbol(e)->pointer || root_symbol(e)->selector != nullptr;
    };
    if (source.actual->rank() == 0 || source.levels == loop.captures.front().levels) continue;
    if (last_symbol(*source.actual) == last_symbol(target) || may_be_shared(*source.actual) || may_be_shared(target)) {
      return std::nullopt;
    }
  }
  loop.kernel->body = {assignment};
  if (mask != nullptr) {
    Stmt guarded;
    guarded.kind = Stmt::Kind::If;
    guarded.where = target.where;
    guarded.branches = {{{test}, {assignment}, target.where}};
    loop.kernel->body = {guarded};
  }
  return std::move(loop);
}

std::optional<ParallelLoop> outline_reduction(Program& program, Scope& scope, const Expr& reduction, bool mapped) {
  const Expr& array = reduction.item(0);
  if (!(reduction.item(1).absent() || array.rank() == 1) || !reduction.item(3).absent()) return std::nullopt;
  ArrayOutliner outliner(program, scope, array, mapped);
  const Expr* term = outliner.element(array);
  const Expr* mask = outliner.element(reduction.item(2));
  if (term == nullptr || mask == nullptr) return std::nullopt;
  outliner.loop().reductions = {{&outliner.local(array.type), *reducer_named(reduction.intrinsic->name), nullptr, term,
                                 mask->absent() ? nullptr : mask}};
  return std::move(outliner.loop());
}

}  // namespace cuf2cu::sema
