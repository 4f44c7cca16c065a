#include "sema/teams.h"

#include <algorithm>

#include "sema/effects.h"
#include "sema/loop_scalars.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;

Stmt wrapped(Stmt::Kind kind, Stmt inner) {
  Stmt outer;
  outer.kind = kind;
  outer.where = inner.where;
  outer.branches.push_back({{}, {std::move(inner)}, outer.where});
  return outer;
}

bool holds(const Block& block, const std::function<bool(const Stmt&)>& test) {
  bool found = false;
  for_each_statement(block, [&](const Stmt& statement) { found = found || test(statement); });
  return found;
}

void spread(Stmt& statement, const Symbol& index) {
  statement.spread |= statement.kind == Stmt::Kind::CountedLoop && statement.exprs[0]->symbol == &index;
  for (Branch& branch : statement.branches) {
    for (Stmt& inner : branch.body) spread(inner, index);
  }
}

class TeamFormer {
 public:
  TeamFormer(Program& program, const Region& region, const RegionVariables& variables, ParallelNest& parallel)
      : program_(program),
        region_(region),
        variables_(variables),
        parallel_(parallel),
        whole_(program, parallel.nest.body) {}

  std::vector<Location> run() {
    Block body = parallel_.nest.body;
    if (parallel_.takes_lanes || !suits_teams(body)) return {};
    find_loops(body);
    const auto is_wanted = [](const auto& entry) { return entry.second.takes_lanes; };
    const bool is_asked_for = std::any_of(loops_.begin(), loops_.end(), is_wanted);
    if (loops_.empty() || !(is_asked_for || (along_memory_ && !has_long_serial_loop_)) || !arrange(body)) return {};

    parallel_.nest.body = std::move(body);
    parallel_.nest.teams = {along_memory_, trips_of(loops_.begin()->second)};
    for (PrivateVariable& variable : parallel_.sharing.privates)
      variable.per_team = team_arrays_.count(root_symbol(*variable.variable)) != 0;
    return places_;
  }

 private:
  [[nodiscard]] bool suits_teams(const Block& body) const {
    const auto is_only_updated = [&](const NamedReduction& reduction) {
      return find_reduction(body, *reduction.variable).has_value();
    };
    const auto is_tangled = [](const Stmt& statement) {
      return statement.kind == Stmt::Kind::Goto || statement.kind == Stmt::Kind::PointerAssign ||
             statement.kind == Stmt::Kind::Allocate;
    };
    const std::vector<NamedReduction>& reductions = parallel_.sharing.reductions;
    return std::all_of(reductions.begin(), reductions.end(), is_only_updated) && !holds(body, is_tangled);
  }

  /// Whether each thread has a copy of it.
  [[nodiscard]] bool is_own(const Expr& designator) const {
    const Symbol& root = *root_symbol(designator);
    if (root.scope->lies_in(*region_.scope))
      return root.selector == nullptr || !is_designator(*root.selector) || is_own(*root.selector);
    const std::vector<PrivateVariable>& privates = parallel_.sharing.privates;
    return team_arrays_.count(&root) == 0 &&
           std::any_of(privates.begin(), privates.end(),
                       [&](const PrivateVariable& listed) { return on_same_path(*listed.variable, designator); });
  }

  [[nodiscard]] bool is_reduced_by_nest(const Expr& variable) const {
    const std::vector<NamedReduction>& all = parallel_.sharing.reductions;
    return std::any_of(all.begin(), all.end(),
                       [&](const NamedReduction& each) { return same_expression(*each.variable, variable); });
  }

  void find_loops(const Block& block) {
    for (const Stmt& statement : block) {
      if (as_counted_loop(statement) != nullptr && statement.source != nullptr && take(statement)) continue;
      has_long_serial_loop_ |= statement.kind == Stmt::Kind::WhileLoop ||
                               (statement.kind == Stmt::Kind::CountedLoop &&
                                !is_short_loop(program_, *statement.exprs[1], *statement.exprs[2]) &&
                                !holds(statement.branches.front().body,
                                       [](const Stmt& inner) { return as_counted_loop(inner) != nullptr; }));
      for (const Branch& branch : statement.branches) find_loops(branch.body);
    }
  }

  bool take(const Stmt& loop) {
    std::optional<ParallelNest> inner = judge_loop(program_, region_, variables_, loop, true).parallel;
    if (!inner) return false;
    const LoopNest::Level& level = inner->nest.levels.front();
    if (!inner->takes_lanes && is_short_loop(program_, *level.bounds[0], *level.bounds[1])) return false;
    const auto is_totalled = [&](const NamedReduction& each) {
      return is_reduced_by_nest(*each.variable) || is_own(*each.variable);
    };
    if (!std::all_of(inner->sharing.reductions.begin(), inner->sharing.reductions.end(), is_totalled)) return false;
    const Accesses accesses(program_, {loop});
    std::set<const Symbol*> arrays;
    for (const Accesses::Access& access : accesses.all()) {
      if (access.written && is_own(*access.designator) && !can_write(loop, *inner, *access.designator, arrays))
        return false;
    }
    const Accesses body(program_, inner->nest.body);
    const auto is_shared = [&](const Expr& target) { return arrays.count(root_symbol(target)) != 0; };
    if (body.carried_array(*level.index, is_shared) != nullptr) return false;
    team_arrays_.insert(arrays.begin(), arrays.end());
    along_memory_ |= body.leading_uses(*level.index) > body.leading_uses(*parallel_.nest.levels.front().index);
    places_.push_back(loop.where);
    loops_.emplace(loop.id, std::move(*inner));
    return true;
  }

  /// The threads leave different values in their copies, so nothing may use those, or the team must share one copy.
  bool can_write(const Stmt& loop, const ParallelNest& inner, const Expr& target,
                 std::set<const Symbol*>& shared_arrays) const {
    const Symbol& root = *root_symbol(target);
    const auto is_it = [&](const NamedReduction& each) { return same_expression(*each.variable, target); };
    const int owner = variables_.loop_of(root);
    if (std::any_of(inner.sharing.reductions.begin(), inner.sharing.reductions.end(), is_it) ||
        (owner != 0 && holds({loop}, [&](const Stmt& statement) { return statement.id == owner; }))) {
      return true;
    }
    if (root.rank() > 0 && !root.scope->lies_in(*region_.scope)) {
      shared_arrays.insert(&root);
      return true;
    }
    const Unit& unit = *region_.scope->unit;
    return is_plain_scalar(target) && root.selector == nullptr &&
           !may_be_read_after(unit, root, statements_of(unit, loop, loop), region_.statements);
  }

  bool arrange(Block& block) {
    Block arranged;
    for (Stmt& statement : block) {
      if (!arrange(statement)) return false;
      const bool joins =
          statement.kind == Stmt::Kind::Leader && !arranged.empty() && arranged.back().kind == statement.kind;
      if (joins) {
        arranged.back().branches.front().body.push_back(std::move(statement.branches.front().body.front()));
      } else {
        arranged.push_back(std::move(statement));
      }
    }
    block = std::move(arranged);
    return true;
  }

  bool arrange(Stmt& statement) {
    if (const auto shared = loops_.find(statement.id); shared != loops_.end()) {
      share(statement, shared->second);
      return true;
    }
    if (!holds({statement}, [&](const Stmt& inner) { return loops_.count(inner.id) != 0; })) {
      const Accesses accesses(program_, {statement});
      bool writes_own = false;
      bool acts = !accesses.side_effect().empty();
      for (const Accesses::Access& access : accesses.all())
        (is_own(*access.designator) ? writes_own : acts) |= access.written;
      if (!acts) return true;
      if (!writes_own && !jumps_out(statement)) {
        statement = wrapped(Stmt::Kind::Leader, std::move(statement));
        return true;
      }
    }
    bool divides =
        statement.kind != Stmt::Kind::Where && statement.kind != Stmt::Kind::Forall && !statement.branches.empty();
    for_each_expression(statement, [&](const Expr& expr) { divides = divides && is_pure(program_, expr); });
    if (statement.kind == Stmt::Kind::CountedLoop) divides = divides && is_own(*statement.exprs[0]);
    return divides && std::all_of(statement.branches.begin(), statement.branches.end(),
                                  [&](Branch& branch) { return arrange(branch.body); });
  }

  void share(Stmt& loop, const ParallelNest& inner) const {
    spread(loop, *inner.nest.levels.front().index);
    for (const NamedReduction& reduction : inner.sharing.reductions) {
      if (is_reduced_by_nest(*reduction.variable)) continue;
      loop = wrapped(Stmt::Kind::TeamTotal, std::move(loop));
      loop.exprs = {reduction.variable};
      loop.text = spelling(reduction.reducer);
    }
    loop = wrapped(Stmt::Kind::Teamwork, std::move(loop));
  }

  /// Lets the host count the trips, if that costs it nothing and cannot fail.
  Teams::Trips trips_of(const ParallelNest& inner) {
    const auto any_bound_has = [&](const std::function<bool(const Expr&)>& test) {
      const auto& bounds = inner.nest.levels.front().bounds;
      return std::any_of(bounds.begin(), bounds.end(), [&](const Expr* bound) { return contains(*bound, test); });
    };
    const auto changes = [&](const Expr& part) {
      const auto is_index = [&](const LoopNest::Level& level) { return level.index == part.symbol; };
      return part.is(Kind::Variable) &&
             (whole_.varies(part) || part.symbol->scope->lies_in(*region_.scope) ||
              std::any_of(parallel_.nest.levels.begin(), parallel_.nest.levels.end(), is_index));
    };
    if (any_bound_has([&](const Expr& part) { return part.is(Kind::Subscripted) && contains(part, changes); }))
      return Teams::Trips::Listed;
    const auto is_awkward = [&](const Expr& part) {
      if (!part.is(Kind::Variable)) return is_designator(part) || part.text == "/";
      const Symbol& symbol = *part.symbol;
      return changes(part) || symbol.optional || symbol.indirect() || on_device(symbol.space) ||
             parallel_.sharing.stays_on_device(symbol);
    };
    if (any_bound_has(is_awkward) || !inner.nest.levels.front().bounds[2]->is(Kind::Literal))
      return Teams::Trips::Unknown;
    parallel_.bounds.insert(parallel_.bounds.end(), inner.bounds.begin(), inner.bounds.begin() + 3);
    return Teams::Trips::Counted;
  }

  Program& program_;
  const Region& region_;
  const RegionVariables& variables_;
  ParallelNest& parallel_;
  const Accesses whole_;
  std::map<int, ParallelNest> loops_;  ///< Those that the teams share, by their ids.
  std::vector<Location> places_;
  std::set<const Symbol*> team_arrays_;
  bool along_memory_ = false;
  bool has_long_serial_loop_ = false;
};

}  // namespace

std::vector<Location> form_teams(Program& program, const Region& region, const RegionVariables& variables,
                                 ParallelNest& parallel) {
  return TeamFormer(program, region, variables, parallel).run();
}

}  // namespace cuf2cu::sema
