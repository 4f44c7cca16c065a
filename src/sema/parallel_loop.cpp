#include "sema/parallel_loop.h"

#include <algorithm>
#include <array>

namespace cuf2cu::sema {
namespace {

std::string name_for(const Expr& actual) {
  if (actual.is(Expr::Kind::Variable)) return actual.symbol->name;
  if (actual.is(Expr::Kind::Component)) return name_for(actual.item(0)) + "_" + actual.symbol->name;
  return actual.is(Expr::Kind::Subscripted) ? name_for(actual.item(0)) : "value";
}

}  // namespace

std::string_view spelling(Reducer reducer) {
  constexpr std::array<std::string_view, 11> kNames{"Sum", "Product", "Max",    "Min",    "And",  "Or",
                                                    "Xor", "Eqv",     "MaxLoc", "MinLoc", "Hypot"};
  return kNames.at(static_cast<std::size_t>(reducer));
}

std::optional<Reducer> reducer_named(std::string_view name) {
  static const std::map<std::string_view, Reducer> reducers = {
      {"+", Reducer::Sum},     {"sum", Reducer::Sum},       {"*", Reducer::Product},     {"product", Reducer::Product},
      {"max", Reducer::Max},   {"maxval", Reducer::Max},    {"min", Reducer::Min},       {"minval", Reducer::Min},
      {"iand", Reducer::And},  {".and.", Reducer::And},     {"iall", Reducer::And},      {"all", Reducer::And},
      {"ior", Reducer::Or},    {".or.", Reducer::Or},       {"iany", Reducer::Or},       {"any", Reducer::Or},
      {"ieor", Reducer::Xor},  {".neqv.", Reducer::Xor},    {"iparity", Reducer::Xor},   {"parity", Reducer::Xor},
      {".eqv.", Reducer::Eqv}, {"maxloc", Reducer::MaxLoc}, {"minloc", Reducer::MinLoc}, {"norm2", Reducer::Hypot},
      {"-", Reducer::Sum}};
  const auto found = reducers.find(name);
  if (found == reducers.end()) return std::nullopt;
  return found->second;
}

bool ParallelLoop::Capture::takes_bounds() const {
  return std::any_of(dummy->bounds.begin(), dummy->bounds.end(),
                     [](const Bounds& bounds) { return bounds.lower == nullptr; });
}

std::string describe(const ParallelLoop& loop) {
  std::vector<std::string> indices;
  std::vector<std::string> reductions;
  std::vector<std::string> privates;
  for (const auto& level : loop.levels) indices.push_back(level.index->name);
  for (const auto& r : loop.reductions) {
    const char* side = on_device(space_of(*r.variable)) ? " on the device" : loop.mapped ? "" : " on the host";
    reductions.push_back(fmt::format("{} of {}{}", spelling(r.reducer), r.variable->spelled, side));
  }
  for (const auto& variable : loop.privates) privates.push_back(variable.first->name);
  for (const auto& capture : loop.captures) {
    if (capture.per_thread) privates.push_back(capture.dummy->name);
  }
  const auto list = [](const std::vector<std::string>& items) {
    return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ", "));
  };
  return fmt::format("over {} (innermost first), {}\n  reductions: {}\n  private: {}", list(indices),
                     loop.explicit_shape ? "mapped to x, y and z of the given launch shape"
                                         : "flattened over a launch shape chosen at run time",
                     list(reductions), list(privates));
}

KernelBuilder::KernelBuilder(Program& program, Scope& scope, Location where) : program_(program) {
  Procedure& kernel = *(loop.kernel = &program.new_procedure());
  kernel.side = Side::Kernel;
  kernel.where = where;
  kernel.progress = Progress::Done;
  kernel.scope = &program.new_scope(Scope::Kind::Procedure, &scope);
  kernel.scope->procedure = &kernel;
}

Symbol& KernelBuilder::local(std::string name, const Type& type) {
  Scope& scope = *loop.kernel->scope;
  // No Fortran name has a capital, so the suffix makes no new clash.
  if (scope.find(name) != nullptr) name += fmt::format("N{}", scope.ordered.size());
  Symbol& symbol = program_.declare(scope, name, loop.kernel->where);
  symbol.type = type;
  symbol.space = Space::Device;
  symbol.progress = Progress::Done;
  return symbol;
}

Symbol& KernelBuilder::capture(const Expr& actual, bool own_bounds, const std::vector<int>& levels) {
  for (const ParallelLoop::Capture& known : loop.captures) {
    if (same_expression(*known.actual, actual) && known.levels == levels && is_designator(actual) && !known.per_thread)
      return *known.dummy;
  }
  Symbol& dummy = local(name_for(actual), actual.type);
  dummy.dummy = true;
  dummy.type.polymorphic = false;
  dummy.value = actual.rank() == 0 && !on_device(space_of(actual));
  dummy.may_be_absent = dummy.value && actual.is(Expr::Kind::Variable) &&
                        (actual.symbol->optional || actual.symbol->indirect()) && actual.type.intrinsic() &&
                        !actual.type.is(Category::Character);
  dummy.shape = actual.shape;
  dummy.bounds.assign(actual.shape.size(), {&program_.integer(1), nullptr});
  if (actual.rank() > 0) dummy.form = ArrayForm::AssumedShape;
  if (const Symbol* whole = own_bounds ? whole_symbol(actual) : nullptr) {
    dummy.is_volatile = whole->is_volatile && !dummy.value;
    for (int d = 0; d < dummy.rank(); ++d) {
      const Expr* lower = whole->bounds[d].lower;
      dummy.bounds[d].lower = lower != nullptr && lower->is(Expr::Kind::Literal) ? lower : nullptr;
    }
    if (dummy.rank() > 0 && whole->form == ArrayForm::Explicit && element_count(whole->shape) != kUnknown) {
      dummy.form = ArrayForm::Explicit;
      dummy.bounds = whole->bounds;
    }
  }
  loop.kernel->dummies.push_back(&dummy);
  loop.captures.push_back({&dummy, &actual, levels});
  return dummy;
}

}  // namespace cuf2cu::sema
