// Makes a loop nest into a kernel: sorts out the host variables that it names, and rewrites its body to use dummies.
#include <algorithm>

#include "sema/constants.h"
#include "sema/dependences.h"
#include "sema/device_rules.h"
#include "sema/effects.h"
#include "sema/intrinsics.h"
#include "sema/loop_scalars.h"
#include "sema/messages.h"
#include "sema/parallel_loop.h"
#include "sema/resolve.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;

/// A larger private array would not stay in registers, and CUDA would reserve it for every thread that a GPU can hold.
constexpr std::int64_t kMostLocalElements = 256;

class NestOutliner {
 public:
  NestOutliner(Program& program, LoopNest nest, const Sharing& sharing, Location where)
      : program_(program),
        nest_(std::move(nest)),
        sharing_(sharing),
        builder_(program, *nest_.scope, where),
        loop_(builder_.loop) {}

  ParallelLoop run() {
    if (nest_.levels.size() > kMaxLevels)
      program_.diagnostics.report(msg::kUnsupported, loop_.kernel->where, "mapping more than 7 loops");
    find_writes();
    for (const Stmt& statement : nest_.between) check_repeatable(statement);
    for (const LoopNest::Level& level : nest_.levels) add_level(level);
    for (const NamedReduction& reduction : sharing_.reductions) add_reduction(*reduction.variable, reduction.reducer);
    for (const PrivateVariable& variable : sharing_.privates) add_private(variable);
    for (std::size_t i = 0; !sharing_.mapped && i < targets_.size(); ++i) classify(*targets_[i]);
    rewrite(nest_.body);
    nest_.body.insert(nest_.body.begin(), starts_.begin(), starts_.end());
    loop_.mapped = sharing_.mapped;
    loop_.kernel->body = std::move(nest_.body);
    loop_.teams = nest_.teams;
    loop_.cycle_target = nest_.id;
    return std::move(loop_);
  }

 private:
  /// Declared by a `block`, an `associate` or an implied do inside the loop.
  [[nodiscard]] bool inside(const Symbol& symbol) const { return symbol.scope->lies_in(*nest_.scope); }

  [[nodiscard]] bool is_index(const Symbol* symbol) const {
    return std::any_of(nest_.levels.begin(), nest_.levels.end(),
                       [&](const auto& level) { return level.index == symbol; });
  }

  [[nodiscard]] bool varies(const Expr& expr) const {
    return contains(expr, [&](const Expr& part) {
      if (part.is(Kind::Intrinsic))
        return part.intrinsic->has(kEffect | kCommunicates) || part.intrinsic->result == "dim3";
      return part.is(Kind::Variable) && !part.symbol->parameter &&
             (inside(*part.symbol) || is_index(part.symbol) || written_.count(part.symbol) != 0);
    });
  }

  /// Whether the host can work out every subscript of a designator once, before the loop.
  [[nodiscard]] bool fixed_subscripts(const Expr& designator) const {
    if (designator.is(Kind::Variable)) return true;
    const auto on_host = [&](const Expr* subscript) {
      if (sharing_.mapped) return sharing_.is_fixed(*subscript);
      return !varies(*subscript) &&
             !contains(*subscript, [](const Expr& part) { return part.is(Kind::Call) || device_only(space_of(part)); });
    };
    return fixed_subscripts(designator.item(0)) &&
           std::all_of(designator.items.begin() + 1, designator.items.end(), on_host);
  }

  void find_writes() {
    const std::function<void(const Expr&)> note = [&](const Expr& target) {
      const Symbol* root = root_symbol(target);
      if (inside(*root) && root->selector != nullptr && is_designator(*root->selector)) return note(*root->selector);
      if (is_index(root))
        program_.diagnostics.report(msg::kNotDefinable, target.where, "it is the index of a parallel loop");
      if (inside(*root)) return;
      targets_.push_back(&target);
      // Writing a device component leaves the host object that holds it as it was.
      if (on_device(space_of(target)) == on_device(root->space)) written_.insert(root);
    };
    for_each_statement(nest_.body, [&](const Stmt& statement) { for_each_write(program_, statement, note); });
  }

  /// A statement from between the loops must give the same value however often it runs.
  void check_repeatable(const Stmt& statement) {
    const Expr* target = statement.kind == Stmt::Kind::Assign ? statement.exprs[0] : nullptr;
    const bool host_scalar =
        target != nullptr && target->is(Kind::Variable) && target->rank() == 0 && !on_device(space_of(*target));
    const auto is_target = [&](const Expr* other) { return root_symbol(*other) == target->symbol; };
    const auto changes = [&](const Expr& part) {
      return part.is(Kind::Variable) && written_.count(part.symbol) != 0 && settled_.count(part.symbol) == 0;
    };
    if (host_scalar && std::count_if(targets_.begin(), targets_.end(), is_target) == 1 &&
        !contains(*statement.exprs[1], changes) && is_pure(program_, *statement.exprs[1])) {
      settled_.insert(target->symbol);
    } else {
      program_.diagnostics.report(msg::kLoopsExpected, statement.where);
    }
  }

  void add_level(const LoopNest::Level& level) {
    const auto& [first, last, step] = level.bounds;
    for (const Expr* bound : level.bounds) {
      const auto names_index = [&](const Expr& part) {
        return part.is(Kind::Variable) &&
               ((part.symbol != level.index && is_index(part.symbol)) || settled_.count(part.symbol) != 0);
      };
      if (contains(*bound, names_index)) program_.diagnostics.report(msg::kBoundsVary, bound->where);
    }
    repeats_ |= !same_expression(*first, *last);
    Symbol& index = builder_.local(level.index->name, level.index->type);
    replacements_.emplace_back(&program_.variable(*level.index), &index);
    loop_.levels.push_back(
        {&index, constant_integer(program_, *first), step->absent() ? 1 : constant_integer(program_, *step)});
  }

  [[nodiscard]] Symbol* replacement(const Expr& expr) const {
    for (const auto& [original, symbol] : replacements_) {
      if (original->symbol == expr.symbol && same_expression(*original, expr)) return symbol;
    }
    return nullptr;
  }

  void add_reduction(const Expr& variable, Reducer reducer) {
    const Type& type = variable.type;
    const bool bitwise =
        reducer == Reducer::And || reducer == Reducer::Or || reducer == Reducer::Xor || reducer == Reducer::Eqv;
    const bool ordered = reducer == Reducer::Max || reducer == Reducer::Min;
    const bool fits = bitwise ? type.is(Category::Integer) || type.is(Category::Logical)
                              : type.numeric() && !(ordered && type.is(Category::Complex));
    if (!fits || variable.rank() > 0 || !is_designator(variable) || replacement(variable) != nullptr) {
      program_.diagnostics.report(msg::kExpected, variable.where,
                                  "a scalar variable of a type that the reduction takes");
      return;
    }
    Symbol& local = builder_.local(last_symbol(variable)->name, type);
    replacements_.emplace_back(&variable, &local);
    loop_.reductions.push_back({&local, reducer, &variable});
  }

  void classify(const Expr& target) {
    if (replacement(target) != nullptr) return;
    const bool single =
        target.rank() == 0 && target.type.intrinsic() && fixed_subscripts(target) && !target.spelled.empty();
    const bool host_element = !on_device(space_of(target)) && target.is(Kind::Subscripted);
    if (const auto reducer = single && !host_element ? find_reduction(nest_.body, target) : std::nullopt) {
      return add_reduction(target, *reducer);
    }
    const Expr* whole = &root_of(target);
    if ((on_device(space_of(target)) && !is_device_temporary(target)) || whole->rank() > 0 ||
        replacement(*whole) != nullptr)
      return;
    // Of a host object, only the part that is assigned is private, so that its device components stay shared.
    const Expr& variable =
        whole_symbol(target) != nullptr && target.rank() == 0 && holds_addresses(*whole) ? target : *whole;
    const ScalarFlow flow = trace_scalar(program_, nest_.body, variable, [this](const Expr& e) { return varies(e); });
    if (flow.carried != nullptr)
      program_.diagnostics.report(msg::kCarriedScalar, flow.carried->where, variable.spelled);
    add_private({&variable, flow.needs_start || variable.type.is(Category::Derived)});
  }

  void add_private(const PrivateVariable& listed) {
    const Expr& variable = *listed.variable;
    if (replacement(variable) != nullptr || !fits_device(variable)) return;
    const Symbol& original = *last_symbol(variable);
    const bool points = original.pointer && is_aimed(variable);
    const std::int64_t count = element_count(variable.shape);
    const bool is_small =
        count != kUnknown && count <= kMostLocalElements && original.form == ArrayForm::Explicit && !listed.per_team;
    Symbol& own =
        variable.rank() == 0 || is_small || points ? builder_.local(original.name, variable.type) : per_thread(listed);
    const Expr* start = listed.starts && !points ? &captured(variable, true) : nullptr;
    replacements_.emplace_back(&variable, &own);
    if (!own.dummy) {
      own.pointer = points;
      own.form = variable.rank() > 0 ? original.form : ArrayForm::Scalar;
      own.shape = variable.shape;
      own.bounds = original.bounds;
      loop_.privates.emplace_back(&own, variable.rank() == 0 ? start : nullptr);
    }
    if (start == nullptr || variable.rank() == 0) return;
    Stmt& copy = starts_.emplace_back();
    copy.kind = Stmt::Kind::Assign;
    copy.where = loop_.kernel->where;
    copy.exprs = {&program_.variable(own), start};
  }

  Symbol& per_thread(const PrivateVariable& array) {
    Symbol& dummy = builder_.capture(*array.variable, true);
    loop_.captures.back().per_team = array.per_team;
    loop_.captures.back().per_thread = true;
    dummy.form = ArrayForm::AssumedShape;
    for (Bounds& bounds : dummy.bounds) bounds.upper = nullptr;
    return dummy;
  }

  /// Whether the body makes this pointer point somewhere.
  [[nodiscard]] bool is_aimed(const Expr& pointer) const {
    bool found = false;
    for_each_statement(nest_.body, [&](const Stmt& statement) {
      found |= statement.kind == Stmt::Kind::PointerAssign && on_same_path(*statement.exprs[0], pointer);
    });
    return found;
  }

  /// A device scalar is one location for all iterations, so they would race if each set it and then used it.
  bool is_device_temporary(const Expr& target) {
    if (!target.is(Kind::Variable) || target.rank() > 0 || target.symbol->is_volatile || !repeats_ || nest_.one_thread)
      return false;
    bool assigned = false;
    bool used = false;
    for_each_statement(nest_.body, [&](const Stmt& statement) {
      const bool sets = (statement.kind == Stmt::Kind::Assign || statement.kind == Stmt::Kind::CountedLoop) &&
                        statement.exprs[0]->is(Kind::Variable) && statement.exprs[0]->symbol == target.symbol;
      assigned |= sets;
      for_each_expression(statement, [&](const Expr& expr) {
        used |= !(sets && &expr == statement.exprs[0]) &&
                contains(expr, [&](const Expr& part) { return part.symbol == target.symbol; });
      });
    });
    return assigned && used;
  }

  bool holds_addresses(const Expr& object) {
    return any_component(program_, object.type, [](const Symbol& component) { return component.indirect(); });
  }

  bool fits_device(const Expr& actual) {
    const std::size_t errors = program_.diagnostics.errors().size();
    if (actual.spelled.empty())
      program_.diagnostics.report(msg::kUnsupported, actual.where,
                                  "this host data in a statement function of a kernel loop");
    if (const auto reason = unfit_for_device(program_, actual.type)) {
      program_.diagnostics.report(msg::kTypeOnDevice, actual.where, actual.spelled, *reason);
    } else if (actual.type.is(Category::Character) && actual.type.length == kUnknown) {
      program_.diagnostics.report(msg::kUnsupported, actual.where,
                                  "a character length that is not a constant in a kernel loop");
    }
    return errors == program_.diagnostics.errors().size();
  }

  /// `only_starts` says that the body works on a private copy.
  const Expr& captured(const Expr& actual, bool only_starts = false) {
    fits_device(actual);
    Symbol& dummy = builder_.capture(actual, true);
    if (sharing_.mapped && dummy.value && is_designator(actual)) {
      const auto overlaps = [&](const Expr* target) { return on_same_path(*target, actual); };
      dummy.value = (actual.type.numeric() || actual.type.is(Category::Logical)) &&
                    !(actual.is(Kind::Variable) && sharing_.stays_on_device(*actual.symbol)) &&
                    (only_starts || std::none_of(targets_.begin(), targets_.end(), overlaps));
      dummy.may_be_absent = false;
    }
    return program_.variable(dummy, actual.where);
  }

  /// The part of a designator that the host finds for the kernel. It follows the pointers and allocatables that the
  /// loop does not choose, so that only their data need be on the device. Null if the designator starts in the kernel.
  [[nodiscard]] const Expr* mapped_part(const Expr& designator) const {
    if (replacement(designator) != nullptr) return nullptr;
    if (designator.is(Kind::Variable)) return &designator;
    const Expr& parent = designator.item(0);
    const Expr* outer = mapped_part(parent);
    const bool host_reaches = outer != nullptr && designator.is(Kind::Component) && parent.rank() == 0 &&
                              !device_only(space_of(parent)) && fixed_subscripts(parent);
    return host_reaches && (designator.symbol->indirect() || outer == &parent) ? &designator : outer;
  }

  [[nodiscard]] bool reachable(const Expr& designator) const {
    if (on_device(space_of(designator))) return true;
    const Symbol* whole = whole_symbol(designator);
    return nest_.scope->unit->dialect.managed && whole != nullptr && whole->rank() > 0 &&
           (whole->dummy || whole->pointer);
  }

  /// Whether the kernel takes this part of a designator from the host, and selects any further parts itself.
  bool is_capture_point(const Expr& designator) const {
    if (designator.is(Kind::Variable)) return reachable(designator);
    return designator.is(Kind::Component) && reachable(designator) && !leads_to_device(designator.item(0));
  }

  [[nodiscard]] bool leads_to_device(const Expr& designator) const {
    return reachable(designator) || replacement(designator) != nullptr ||
           (!designator.is(Kind::Variable) && leads_to_device(designator.item(0)));
  }

  /// Null when the designator's parts are to be rewritten one by one.
  const Expr* rewrite_designator(const Expr& expr) {
    if (sharing_.mapped) return mapped_part(expr) == &expr ? &captured(expr) : nullptr;
    if (is_capture_point(expr) && fixed_subscripts(expr)) return &captured(expr);
    if (leads_to_device(expr) && !is_capture_point(expr)) return nullptr;
    if (expr.is(Kind::Substring) || expr.is(Kind::ComplexPart)) return nullptr;
    for (const Expr* part = &expr;; part = part->items.front()) {
      if (part->rank() > 0 && whole_symbol(*part) != nullptr && !reachable(*part)) {
        program_.diagnostics.report(msg::kHostArrayInLoop, part->where, part->symbol->name)
            .note(msg::kNeedsDeviceAttribute, part->symbol->where, part->symbol->name);
        return &expr;
      }
      if (part->is(Kind::Variable)) return &captured(expr);
      // One object of a host array is as good as a scalar object, if the loop does not choose it.
      if (part->is(Kind::Component) && part->item(0).rank() == 0 && fixed_subscripts(*part)) return &captured(expr);
    }
  }

  const Expr& rewrite(const Expr& expr) {
    if (is_constant(expr)) return expr;
    if (Symbol* symbol = is_designator(expr) ? replacement(expr) : nullptr)
      return program_.variable(*symbol, expr.where);
    const bool asks_host = expr.is(Kind::Intrinsic) && expr.intrinsic->has(kInquiry) && !expr.items.empty() &&
                           is_designator(expr.item(0)) && !inside(*root_symbol(expr.item(0))) &&
                           !expr.spelled.empty() && fixed_subscripts(expr.item(0)) &&
                           (!sharing_.mapped || sharing_.is_fixed(expr)) &&
                           (expr.items.size() < 2 || !varies(expr.item(1)));
    if (asks_host) return captured(expr);
    if (is_designator(expr) && !inside(*root_symbol(expr))) {
      if (const Expr* rewritten = rewrite_designator(expr)) return *rewritten;
    }
    Expr& result = program_.copy(expr);
    for (const Expr*& item : result.items) item = &rewrite(*item);
    return result;
  }

  void rewrite(Block& block) {
    for (Stmt& statement : block) {
      for (const Expr*& expr : statement.exprs) expr = &rewrite(*expr);
      if (statement.kind == Stmt::Kind::PointerAssign && sharing_.mapped && last_symbol(*statement.exprs[0])->dummy)
        program_.diagnostics.report(msg::kUnsupported, statement.where,
                                    "setting a pointer that is not private in a compute region");
      if (statement.kind == Stmt::Kind::Scoped) rewrite_declarations(statement);
      for (Branch& branch : statement.branches) {
        for (const Expr*& test : branch.tests) test = &rewrite(*test);
        rewrite(branch.body);
      }
    }
  }

  void rewrite_declarations(const Stmt& construct) {
    auto selector = construct.exprs.begin();
    for (Symbol* symbol : construct.scope->ordered) {
      if (symbol->selector != nullptr) symbol->selector = *selector++;
      for (Bounds& bounds : symbol->bounds) {
        if (bounds.lower != nullptr) bounds.lower = &rewrite(*bounds.lower);
        if (bounds.upper != nullptr) bounds.upper = &rewrite(*bounds.upper);
      }
    }
  }

  Program& program_;
  LoopNest nest_;
  const Sharing& sharing_;
  KernelBuilder builder_;
  ParallelLoop& loop_;
  Block starts_;  ///< Gives the private arrays their first values.
  std::vector<const Expr*> targets_;
  std::set<const Symbol*> written_;
  bool repeats_ = false;             ///< There may be more than one iteration.
  std::set<const Symbol*> settled_;  ///< Set once, between the loops.
  std::vector<std::pair<const Expr*, Symbol*>> replacements_;
};

}  // namespace

std::optional<ParallelLoop> outline_nest(Program& program, LoopNest nest, const Sharing& sharing, Location where) {
  const std::size_t errors = program.diagnostics.errors().size();
  ParallelLoop loop = NestOutliner(program, std::move(nest), sharing, where).run();
  if (errors != program.diagnostics.errors().size()) return std::nullopt;
  return loop;
}

}  // namespace cuf2cu::sema
