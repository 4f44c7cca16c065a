#include "sema/region_loops.h"

#include <algorithm>

#include "sema/acc_structure.h"
#include "sema/common_writes.h"
#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/intrinsics.h"
#include "sema/loop_scalars.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;
using Order = LoopClauses::Order;

/// What the iterations of a loop do with a scalar that they assign.
struct Role {
  enum class Is : std::uint8_t { Private, Reduced, Shared, Obstacle };
  Is is;
  Reducer reducer = Reducer::Sum;
  bool starts = false;
  const char* obstacle = "";
};

/// One DO loop, as seen from the nest that it may join.
struct Candidate {
  const Stmt* loop;
  const syntax::Statement* source;
  Scope* indices;  ///< For a level of a `do concurrent`: holds its indices and its local variables.
  int id;          ///< That of its directive.
  bool declared;   ///< The program says that its iterations are independent.
};

const Block& body_of(const Stmt& loop) { return loop.branches.front().body; }

bool has_id(const Block& block, int id) {
  bool found = false;
  for_each_statement(block, [&](const Stmt& statement) { found |= statement.id == id; });
  return found;
}

bool is_set_by(const Stmt& statement, const Expr& variable) {
  return (statement.kind == Stmt::Kind::Assign || statement.kind == Stmt::Kind::CountedLoop) &&
         same_expression(*statement.exprs[0], variable);
}

bool is_always_set(const Block& block, const Expr& variable) {
  return std::any_of(block.begin(), block.end(), [&](const Stmt& statement) {
    const auto sets = [&](const Branch& branch) { return is_always_set(branch.body, variable); };
    return is_set_by(statement, variable) || (!statement.branches.empty() && statement.branches.back().tests.empty() &&
                                              std::all_of(statement.branches.begin(), statement.branches.end(), sets));
  });
}

class NestBuilder {
 public:
  NestBuilder(Program& program, const Region& region, const RegionVariables& variables, const Stmt& loop, bool nested)
      : program_(program),
        region_(region),
        variables_(variables),
        top_(loop),
        whole_(program, Block{loop}),
        statements_(statements_of(*region.scope->unit, loop, loop)),
        named_(region.clauses.reductions),
        nested_(nested) {}

  Verdict run() {
    Verdict verdict;
    ParallelNest parallel;
    Block between;
    for (const Stmt* next = &top_; next != nullptr && levels_.size() < kMaxLevels;) {
      const std::size_t named_so_far = named_.size();
      const Candidate level = candidate(*next);
      verdict.obstacle = obstacle(level);
      verdict.where = level.loop->where;
      if (!verdict.obstacle.empty()) {
        named_.resize(named_so_far);
        break;
      }
      parallel.nest.between.insert(parallel.nest.between.end(), between.begin(), between.end());
      levels_.push_back(level);
      parallel.takes_lanes |= clauses_ != nullptr && (clauses_->names_lanes || (nested_ && clauses_->names_workers));
      between.clear();
      next = inner_loop(body_of(*level.loop), between);
    }
    if (levels_.empty()) return verdict;
    build(parallel);
    verdict.parallel = std::move(parallel);
    return verdict;
  }

 private:
  Candidate candidate(const Stmt& statement) {
    const Stmt& loop = *as_counted_loop(statement);
    if (const auto found = region_.loops.find(statement.id); found != region_.loops.end()) {
      clauses_ = &found->second;
      covered_ = clauses_->loops;
      named_.insert(named_.end(), clauses_->reductions.begin(), clauses_->reductions.end());
    } else if (statement.source != nullptr && --covered_ <= 0) {
      clauses_ = nullptr;
    }
    const Order order = clauses_ != nullptr ? clauses_->order : Order::Automatic;
    // NVIDIA's compiler may run a nested loop in order unless it is given a level, and programs come to rely on that.
    const bool implied =
        order == Order::Unstated && region_.kind != Region::Kind::Kernels && (!nested_ || clauses_->within_gang);
    const bool declared = loop.text == "concurrent" || order == Order::Independent || implied;
    return {&loop, statement.source != nullptr ? statement.source : levels_.back().source,
            loop.text != "concurrent" ? nullptr
            : &loop != &statement     ? statement.scope
                                      : levels_.back().indices,
            statement.id, declared};
  }

  /// The loop that is all of `body`, apart from assignments before it that every iteration may repeat.
  const Stmt* inner_loop(const Block& body, Block& between) const {
    const Stmt* loop = nullptr;
    for (const Stmt& statement : body) {
      if (statement.kind == Stmt::Kind::Continue) continue;
      if (loop != nullptr) return nullptr;
      if (as_counted_loop(statement) != nullptr) {
        loop = &statement;
      } else if (is_repeatable(statement, between)) {
        between.push_back(statement);
      } else {
        return nullptr;
      }
    }
    return loop;
  }

  [[nodiscard]] bool is_repeatable(const Stmt& statement, const Block& earlier) const {
    if (statement.kind != Stmt::Kind::Assign || !statement.exprs[0]->is(Kind::Variable)) return false;
    const Expr& target = *statement.exprs[0];
    const auto role = std::find_if(roles_.begin(), roles_.end(),
                                   [&](const auto& entry) { return same_expression(*entry.first, target); });
    const auto writes_it = [&](const Accesses::Access& access) {
      return access.written && root_symbol(*access.designator) == target.symbol;
    };
    const auto changes = [&](const Expr& part) {
      const auto is_index = [&](const Candidate& level) { return level.loop->exprs[0]->symbol == part.symbol; };
      const auto sets_it = [&](const Stmt& other) { return is_set_by(other, part); };
      return part.is(Kind::Variable) && !part.symbol->parameter && whole_.writes(part) &&
             std::none_of(levels_.begin(), levels_.end(), is_index) &&
             std::none_of(earlier.begin(), earlier.end(), sets_it);
    };
    return role != roles_.end() && role->second.is == Role::Is::Private && is_pure(program_, *statement.exprs[1]) &&
           std::count_if(whole_.all().begin(), whole_.all().end(), writes_it) == 1 &&
           !contains(*statement.exprs[1], changes);
  }

  std::string obstacle(const Candidate& level) {
    const Stmt& loop = *level.loop;
    if (clauses_ != nullptr && clauses_->order == Order::Sequential) return "it is marked 'seq'";
    bool exits = jumps_out(loop);
    for_each_statement(body_of(loop),
                       [&](const Stmt& inner) { exits |= inner.kind == Stmt::Kind::Exit && inner.target == loop.id; });
    if (exits) return "it can end early";
    for (std::size_t i = 1; i < loop.exprs.size(); ++i) {
      if (!host_can_evaluate(*loop.exprs[i])) return "only the device can work out its bounds";
      if (!levels_.empty() && whole_.varies(*loop.exprs[i])) return "its bounds change within the nest";
    }
    const Accesses body(program_, body_of(loop));
    if (std::string reason = scalar_obstacle(level, body); !reason.empty()) return reason;
    if (std::string reason = reduced_array_obstacle(body); !reason.empty()) return reason;
    const auto is_common = [&](const Expr& target) {
      return !is_private_in(level, *root_symbol(target)) && named(*root_symbol(target)) == nullptr;
    };
    if (level.declared) return clash_obstacle(loop, body, is_common);
    const Expr* array = body.carried_array(*loop.exprs[0]->symbol, is_common);
    if (array == nullptr) return body.side_effect();
    return fmt::format("its iterations may depend on each other through '{}'", last_symbol(*array)->name);
  }

  /// `do concurrent` may use a work array without naming it local, and programs forget `private` and `reduction`.
  std::string clash_obstacle(const Stmt& loop, const Accesses& body,
                             const std::function<bool(const Expr&)>& is_common) {
    const std::vector<CommonWrite> writes = common_writes(program_, body_of(loop), *loop.exprs[0]->symbol);
    for (const CommonWrite& write : writes) {
      const Symbol& array = *root_symbol(*write.target);
      // An array that is private to the region is one for each of these iterations.
      const bool is_own = variables_.region_private(array) != nullptr && !nested_;
      if (!write.clashes || is_own || !is_common(*write.target) || !body.reads(*write.target)) continue;
      const auto is_elsewhere = [&](const Accesses::Access& access) {
        const auto is_it = [&](const CommonWrite& other) { return other.target == access.designator; };
        return access.written && root_symbol(*access.designator) == &array &&
               std::none_of(writes.begin(), writes.end(), is_it);
      };
      const bool is_all_common = std::none_of(body.all().begin(), body.all().end(), is_elsewhere);
      if (!nested_ && is_all_common && is_work_array(*region_.scope->unit, array, statements_)) {
        work_arrays_.push_back(&root_of(*write.target));
      } else if (write.certain || (loop.text == "concurrent" && is_all_common && !write.updates)) {
        return fmt::format("its iterations meet in the same element of '{}'", last_symbol(*write.target)->name);
      }
    }
    return {};
  }

  [[nodiscard]] bool is_private_in(const Candidate& level, const Symbol& variable) const {
    const int owner = variables_.loop_of(variable);
    return variable.scope == level.indices ||
           (owner != 0 && (owner == level.id || has_id(body_of(*level.loop), owner)));
  }

  [[nodiscard]] const NamedReduction* named(const Symbol& variable) const {
    const auto found = std::find_if(named_.begin(), named_.end(), [&](const NamedReduction& reduction) {
      return reduction.variable->symbol == &variable;
    });
    return found != named_.end() ? &*found : nullptr;
  }

  /// The scalar that a write belongs to: a component by itself, unless the loop also uses all of the object.
  static const Expr& unit_of(const Expr& target, const Accesses& body) {
    const Expr* unit = &target;
    while (!unit->is(Kind::Variable) && !unit->is(Kind::Component)) unit = unit->items.front();
    for (const Expr* outer = unit; outer->is(Kind::Component);) {
      outer = outer->items.front();
      const auto is_whole = [&](const Accesses::Access& access) { return same_expression(*access.designator, *outer); };
      if (std::any_of(body.all().begin(), body.all().end(), is_whole)) unit = outer;
    }
    return *unit;
  }

  std::string scalar_obstacle(const Candidate& level, const Accesses& body) {
    std::vector<std::pair<const Expr*, Role>> roles;
    for (const Accesses::Access& access : body.all()) {
      if (!access.written || !is_plain_scalar(*access.designator) ||
          is_private_in(level, *root_symbol(*access.designator)))
        continue;
      const Expr& variable = unit_of(*access.designator, body);
      const auto is_it = [&](const auto& entry) { return same_expression(*entry.first, variable); };
      if (std::any_of(roles.begin(), roles.end(), is_it)) continue;
      const Role role = role_of(level, body, variable);
      const std::string& name = last_symbol(variable)->name;
      if (role.is == Role::Is::Obstacle) return fmt::format("'{}' {}", name, role.obstacle);
      const auto outer = std::find_if(roles_.begin(), roles_.end(), is_it);
      if (!levels_.empty() && role.is != (outer != roles_.end() ? outer->second.is : Role::Is::Private))
        return fmt::format("'{}' belongs to the loop around it", name);
      roles.emplace_back(&variable, role);
    }
    if (levels_.empty()) roles_ = std::move(roles);
    return {};
  }

  Role role_of(const Candidate& level, const Accesses& body, const Expr& variable) const {
    const Block& statements = body_of(*level.loop);
    const Symbol& root = *root_symbol(variable);
    const auto is_atomic = [&](const Accesses::Access& access) {
      return access.atomic && on_same_path(*access.designator, variable);
    };
    if (std::any_of(body.all().begin(), body.all().end(), is_atomic)) {
      return level.declared ? Role{Role::Is::Shared} : carried();
    }
    if (const NamedReduction* reduction = variable.is(Kind::Variable) ? named(root) : nullptr) {
      if (reduction->reducer == Reducer::Sum && !body.reads(variable))
        return {Role::Is::Obstacle, Reducer::Sum, false,
                "is set but never added to, so its sum would count the threads"};
      return {Role::Is::Reduced, reduction->reducer};
    }
    if (const auto reducer = variable.type.intrinsic() ? find_reduction(statements, variable) : std::nullopt)
      return {Role::Is::Reduced, *reducer};

    bool is_index = false;
    std::vector<const Expr*> values;
    for_each_statement(statements, [&](const Stmt& statement) {
      is_index |= statement.kind == Stmt::Kind::CountedLoop && is_set_by(statement, variable);
      if (statement.kind == Stmt::Kind::Assign && is_set_by(statement, variable)) values.push_back(statement.exprs[1]);
    });
    const bool needed = !is_index && variables_.loop_of(root) == 0 && variables_.is_needed_after(root, statements_);
    if (!body.reads(variable) && !is_index) {
      const bool is_flag = !values.empty() && std::all_of(values.begin(), values.end(), [&](const Expr* value) {
        return value->is(Kind::Literal) && same_expression(*value, *values.front());
      });
      return !needed ? Role{Role::Is::Private} : level.declared || is_flag ? Role{Role::Is::Shared} : last_value();
    }
    const ScalarFlow flow = trace_scalar(program_, statements, variable, [&](const Expr& expr) {
      return body.varies(expr) ||
             contains(expr, [&](const Expr& part) { return part.symbol == level.loop->exprs[0]->symbol; });
    });
    if (flow.carried != nullptr || (!level.declared && !is_set_before_use(statements, variable))) return carried();
    // A program cannot rely on the value of a scalar that independent iterations all set.
    if (needed && !(level.declared && is_always_set(statements, variable))) return last_value();
    return {Role::Is::Private, Reducer::Sum, !is_set_before_use(statements, variable)};
  }

  static Role carried() {
    return {Role::Is::Obstacle, Reducer::Sum, false, "carries a value from one iteration to the next"};
  }
  static Role last_value() {
    return {Role::Is::Obstacle, Reducer::Sum, false, "may be used after the loop; if it is not, make it private"};
  }

  /// Each update of a reduced array becomes atomic, so those must be all that the loop does with it.
  std::string reduced_array_obstacle(const Accesses& body) const {
    for (const NamedReduction& reduction : named_) {
      const Symbol& array = *reduction.variable->symbol;
      if (array.rank() == 0 || !body.mentions(array)) continue;
      if (nested_) return fmt::format("it reduces the array '{}'", array.name);
      std::ptrdiff_t updates = 0;
      for_each_statement(Block{top_},
                         [&](const Stmt& statement) { updates += is_update_of(statement, array) ? 1 : 0; });
      const auto uses = std::count_if(whole_.all().begin(), whole_.all().end(), [&](const Accesses::Access& access) {
        return root_symbol(*access.designator) == &array;
      });
      if (uses != 2 * updates || variables_.loop_of(array) != 0)
        return fmt::format("the reduction of '{}' is not made of single updates of its elements", array.name);
    }
    return {};
  }

  [[nodiscard]] bool is_update_of(const Stmt& statement, const Symbol& array) const {
    const Expr* target = statement.kind == Stmt::Kind::Assign ? statement.exprs[0] : nullptr;
    return target != nullptr && root_symbol(*target) == &array && target->rank() == 0 && suits_atomic(target->type) &&
           is_pure(program_, *statement.exprs[1]) && find_reduction({statement}, *target);
  }

  void make_updates_atomic(Block& block) const {
    for (Stmt& statement : block) {
      for (Branch& branch : statement.branches) make_updates_atomic(branch.body);
      const Symbol* root = statement.kind == Stmt::Kind::Assign ? root_symbol(*statement.exprs[0]) : nullptr;
      if (root != nullptr && root->rank() > 0 && named(*root) != nullptr)
        statement = atomic_update(program_, *region_.scope, statement);
    }
  }

  /// Threads that are neighbours should take the index that runs along memory, whatever the order of the loops.
  [[nodiscard]] std::vector<Candidate> innermost_first() const {
    std::vector<Candidate> order(levels_.rbegin(), levels_.rend());
    const auto best = std::max_element(order.begin(), order.end(), [&](const Candidate& a, const Candidate& b) {
      return whole_.leading_uses(*a.loop->exprs[0]->symbol) < whole_.leading_uses(*b.loop->exprs[0]->symbol);
    });
    std::rotate(order.begin(), best, best + 1);
    return order;
  }

  void build(ParallelNest& parallel) const {
    LoopNest& nest = parallel.nest;
    nest.scope = region_.scope;
    nest.id = levels_.back().loop->id;
    nest.body = std::move(nest.between);
    nest.between.clear();
    const Block& innermost = body_of(*levels_.back().loop);
    nest.body.insert(nest.body.end(), innermost.begin(), innermost.end());
    make_updates_atomic(nest.body);
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
      if (level->indices == nullptr || (!nest.body.empty() && nest.body.front().scope == level->indices)) continue;
      Stmt scoped;
      scoped.kind = Stmt::Kind::Scoped;
      scoped.scope = level->indices;
      scoped.where = level->loop->where;
      scoped.branches = {{{}, std::move(nest.body), scoped.where}};
      nest.body = {std::move(scoped)};
    }
    for (const Candidate& level : innermost_first()) {
      const std::vector<const Expr*>& exprs = level.loop->exprs;
      nest.levels.push_back({exprs[0]->symbol, {exprs[1], exprs[2], exprs[3]}, level.source});
      for (std::size_t i = 1; i < exprs.size(); ++i) parallel.bounds.push_back({exprs[i], level.source});
    }
    for (const auto& [variable, role] : roles_) {
      const auto is_level = [&, symbol = variable->symbol](const LoopNest::Level& level) {
        return level.index == symbol;
      };
      if (std::any_of(nest.levels.begin(), nest.levels.end(), is_level)) continue;
      if (role.is == Role::Is::Reduced) parallel.sharing.reductions.push_back({variable, role.reducer});
      if (role.is == Role::Is::Private) parallel.sharing.privates.push_back({variable, role.starts});
    }
    for (const Expr* array : work_arrays_) parallel.sharing.privates.push_back({array, true});
    add_region_arrays(parallel.sharing);
  }

  /// A region's private array is one for each gang. Iterations that would meet in it count as different gangs.
  void add_region_arrays(Sharing& sharing) const {
    const auto clauses = region_.loops.find(top_.id);
    if (clauses != region_.loops.end() && clauses->second.within_gang) return;
    const Accesses body(program_, body_of(*levels_.front().loop));
    for (const PrivateVariable& listed : region_.clauses.privates) {
      const auto is_listed = [&](const Expr& target) { return root_symbol(target) == listed.variable->symbol; };
      if (body.reads(*listed.variable) &&
          body.carried_array(*levels_.front().loop->exprs[0]->symbol, is_listed) != nullptr) {
        const auto is_write = [&](const Accesses::Access& access) {
          return access.written && is_listed(*access.designator);
        };
        const std::vector<Accesses::Access>& all = variables_.accesses().all();
        const bool written_elsewhere = std::count_if(all.begin(), all.end(), is_write) >
                                       std::count_if(body.all().begin(), body.all().end(), is_write);
        sharing.privates.push_back({listed.variable, listed.starts || written_elsewhere});
      }
    }
  }

  Program& program_;
  const Region& region_;
  const RegionVariables& variables_;
  const Stmt& top_;
  const Accesses whole_;
  const Statements statements_;
  std::vector<NamedReduction> named_;
  const bool nested_;
  std::vector<const Expr*> work_arrays_;
  std::vector<Candidate> levels_;                    ///< Outermost first.
  std::vector<std::pair<const Expr*, Role>> roles_;  ///< In the outermost loop.
  const LoopClauses* clauses_ = nullptr;             ///< Those that govern the latest candidate,
  int covered_ = 0;                                  ///< and how many loops, counting it, they still cover.
};

}  // namespace

bool host_can_evaluate(const Expr& expr, const std::function<bool(const Expr&)>& can_reduce) {
  const auto can = [&](const Expr* item) { return item->absent() || host_can_evaluate(*item, can_reduce); };
  if (expr.rank() > 0 || !(expr.type.numeric() || expr.type.is(Category::Logical))) return false;
  if (root_symbol(expr) != nullptr) {
    for (const Expr* part = &expr; !part->is(Kind::Variable); part = part->items.front()) {
      if (!std::all_of(part->items.begin() + 1, part->items.end(), can) || part->is(Kind::ComplexPart)) return false;
      if (part->is(Kind::Component) && device_only(space_of(part->item(0)))) return false;
    }
    return !expr.spelled.empty();
  }
  switch (expr.kind) {
    case Kind::Literal: return true;
    // These marks are left by a statement function, and by habits of NVIDIA's compiler that gfortran refuses.
    case Kind::Convert:
    case Kind::Parentheses:
    case Kind::Unary:
    case Kind::Binary:
      return expr.spelled.empty() && expr.integer == 0 && expr.name_span.empty() &&
             std::all_of(expr.items.begin(), expr.items.end(), can);
    case Kind::Intrinsic:
      if (expr.intrinsic->has(kReduction)) return can_reduce && can_reduce(expr);
      if (expr.spelled.empty() || find_intrinsics(expr.intrinsic->name, false).empty()) return false;
      if (expr.intrinsic->has(kInquiry))
        return !expr.items.empty() && whole_symbol(expr.item(0)) != nullptr &&
               std::all_of(expr.items.begin() + 1, expr.items.end(), can);
      return expr.intrinsic->has(kElemental) && std::all_of(expr.items.begin(), expr.items.end(), can);
    default: return false;
  }
}

bool jumps_out(const Stmt& statement) {
  std::set<int> ids{statement.id};
  std::set<int> labels;
  const Block whole{statement};
  for (const Branch& branch : statement.branches) {
    for_each_statement(branch.body, [&](const Stmt& inner) {
      ids.insert(inner.id);
      labels.insert(inner.label);
    });
  }
  bool jumps = false;
  for_each_statement(whole, [&](const Stmt& inner) {
    const bool leaves = inner.kind == Stmt::Kind::Exit || inner.kind == Stmt::Kind::Cycle;
    jumps |= leaves ? ids.count(inner.target) == 0 : inner.kind == Stmt::Kind::Goto && labels.count(inner.target) == 0;
  });
  return jumps;
}

bool is_short_loop(Program& program, const Expr& first, const Expr& last) {
  const auto from = constant_integer(program, first);
  const auto to = constant_integer(program, last);
  return from && to && -kLittleWork < *from && *to < kLittleWork;
}

const Stmt* as_counted_loop(const Stmt& statement) {
  if (statement.kind == Stmt::Kind::CountedLoop) return &statement;
  const Block* inner = statement.kind == Stmt::Kind::Scoped ? &body_of(statement) : nullptr;
  return inner != nullptr && inner->size() == 1 && inner->front().text == "concurrent" ? &inner->front() : nullptr;
}

Statements statements_of(const Unit& unit, const Stmt& first, const Stmt& last) {
  const auto index = [&](const Stmt& statement) { return static_cast<int>(statement.source - unit.statements.data()); };
  return {index(first), end_of_construct(unit, index(last))};
}

Verdict judge_loop(Program& program, const Region& region, const RegionVariables& variables, const Stmt& loop,
                   bool nested) {
  return NestBuilder(program, region, variables, loop, nested).run();
}

}  // namespace cuf2cu::sema
