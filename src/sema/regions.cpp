#include "sema/regions.h"

#include <algorithm>

#include "sema/constants.h"
#include "sema/effects.h"
#include "sema/intrinsics.h"
#include "sema/loop_scalars.h"
#include "sema/region_loops.h"
#include "sema/teams.h"

namespace cuf2cu::sema {
namespace {

using Kind = Expr::Kind;
using Steps = std::vector<Step>;

bool is_little(std::int64_t count) { return count != kUnknown && count < kLittleWork; }

/// A statement that stands for part of another has no source of its own.
void inherit_sources(Block& block, const syntax::Statement* source) {
  for (Stmt& statement : block) {
    if (statement.source == nullptr && statement.text != "concurrent") statement.source = source;
    if (statement.source != nullptr) source = statement.source;
    for (Branch& branch : statement.branches) inherit_sources(branch.body, source);
  }
}

bool steers(const Stmt& statement) {
  return statement.kind == Stmt::Kind::If || statement.kind == Stmt::Kind::WhileLoop ||
         statement.kind == Stmt::Kind::CountedLoop;
}

bool reduces(const Expr& expr) {
  return contains(expr, [](const Expr& part) { return part.is(Kind::Intrinsic) && part.intrinsic->has(kReduction); });
}

/// The assignment, if the statement is one to an array, or a `where` that holds nothing else.
const Stmt* array_assignment(const Stmt& statement) {
  const bool masks = statement.kind == Stmt::Kind::Where && statement.branches.size() == 1 &&
                     statement.branches.front().body.size() == 1 &&
                     statement.branches.front().body.front().source == statement.source;
  const Stmt& inner = masks ? statement.branches.front().body.front() : statement;
  return inner.kind == Stmt::Kind::Assign && inner.exprs[0]->rank() > 0 ? &inner : nullptr;
}

class Planner {
 public:
  Planner(Program& program, Region& region) : program_(program), region_(region), variables_(program, region) {}

  RegionPlan run() {
    if (is_redundant()) {
      plan_.steps.push_back(in_every_gang());
    } else if (region_.kind != Region::Kind::Serial && can_split(region_.body)) {
      plan_.steps = split(region_.body);
    } else {
      add_serial(region_.body, plan_.steps);
    }
    gather(plan_.steps);
    for (const auto& [expr, loop] : plan_.reductions) gather(loop, reduced_in_.at(expr));
    finish_variables();
    return std::move(plan_);
  }

 private:
  void report(Location where, const std::string& text) {
    plan_.info += fmt::format("{}:{}: {}\n", program_.sources.path(where.file), where.line, text);
  }

  const Verdict& verdict_on(const Stmt& loop) {
    const auto known = verdicts_.find(loop.id);
    return known != verdicts_.end() ? known->second
                                    : verdicts_[loop.id] = judge_loop(program_, region_, variables_, loop);
  }

  /// Adds what is the same for every kernel of the region.
  void complete(Sharing& sharing, const Block& body) {
    sharing.mapped = true;
    sharing.is_fixed = [this](const Expr& expr) {
      return host_can_evaluate(expr) && !variables_.accesses().varies(expr);
    };
    sharing.stays_on_device = [this](const Symbol& symbol) { return stays_on_device(symbol); };
    std::set<const Symbol*> seen;
    const Accesses accesses(program_, body);
    for (const Accesses::Access& access : accesses.all()) {
      const Expr* whole = &root_of(*access.designator);
      if (variables_.loop_of(*whole->symbol) != 0 && seen.insert(whole->symbol).second)
        sharing.privates.push_back({whole, false});
    }
  }

  [[nodiscard]] bool stays_on_device(const Symbol& symbol) const {
    return on_device_.count(&symbol) != 0 ||
           (variables_.is_shared(symbol) && (region_.named.count(&symbol) != 0 || symbol.declared != Declared::No));
  }

  bool evaluable(const Expr& expr) {
    return host_can_evaluate(expr, [&](const Expr& reduction) {
      const bool locates = reduction.intrinsic->name == "maxloc" || reduction.intrinsic->name == "minloc";
      return !locates && has_fixed_items(reduction) && outline_reduction(program_, *region_.scope, reduction, true);
    });
  }

  /// Whether the host can find each array of an array expression before the region starts, and its section later.
  bool has_fixed_operands(const Expr& expr) {
    if (expr.absent() || (expr.rank() == 0 && is_constant(expr))) return true;
    if (expr.rank() == 0) return evaluable(expr) || (is_elementwise(expr) && has_fixed_items(expr));
    if (!is_designator(expr)) return has_fixed_items(expr);
    for (const Expr* part = &expr; !part->is(Kind::Variable); part = part->items.front()) {
      const auto is_fixed = [&](const Expr* subscript) {
        const auto is_known = [&](const Expr* value) {
          return value->absent() ||
                 (host_can_evaluate(*value) && (part == &expr || !variables_.accesses().varies(*value)));
        };
        return subscript->is(Kind::Range) ? std::all_of(subscript->items.begin(), subscript->items.end(), is_known)
                                          : is_known(subscript);
      };
      if (!std::all_of(part->items.begin() + 1, part->items.end(), is_fixed)) return false;
    }
    return !expr.spelled.empty() && variables_.loop_of(*root_symbol(expr)) == 0;
  }

  bool has_fixed_items(const Expr& expr) {
    return std::all_of(expr.items.begin(), expr.items.end(),
                       [&](const Expr* item) { return has_fixed_operands(*item); });
  }

  /// Outlines the reductions in an expression that the host will work out.
  void take_reductions(const Expr& expr, const syntax::Statement* source) {
    if (expr.is(Kind::Intrinsic) && expr.intrinsic->has(kReduction) && expr.rank() == 0) {
      const ParallelLoop& loop = plan_.reductions[&expr] = *outline_reduction(program_, *region_.scope, expr, true);
      reduced_in_[&expr] = source;
      report(expr.where, fmt::format("'{}' runs as one kernel", expr.intrinsic->name));
      for (const ParallelLoop::Capture& capture : loop.captures) take_reductions(*capture.actual, source);
      return;
    }
    for (const Expr* item : expr.items) take_reductions(*item, source);
  }

  bool tests_are_evaluable(const Stmt& statement) {
    bool all = true;
    for_each_expression(statement, [&](const Expr& expr) { all = all && evaluable(expr); });
    return all;
  }

  bool can_control(const Stmt& statement) {
    return steers(statement) && tests_are_evaluable(statement) && variables_.are_only_in(statement) &&
           std::all_of(statement.branches.begin(), statement.branches.end(),
                       [&](const Branch& branch) { return can_split(branch.body); });
  }

  /// No jump can lead from one kernel to another.
  bool can_split(const Block& block) {
    return std::all_of(block.begin(), block.end(), [&](const Stmt& statement) {
      return statement.kind == Stmt::Kind::Exit || statement.kind == Stmt::Kind::Cycle || !jumps_out(statement) ||
             can_control(statement);
    });
  }

  bool has_parallel_work(const Block& block) {
    return std::any_of(block.begin(), block.end(), [&](const Stmt& statement) {
      if (const Stmt* assignment = array_assignment(statement))
        return !is_little(element_count(assignment->exprs[0]->shape));
      if (as_counted_loop(statement) != nullptr && verdict_on(statement).parallel)
        return region_.loops.count(statement.id) != 0 || !is_short(*verdict_on(statement).parallel);
      return holds_parallel_work(statement);
    });
  }

  bool holds_parallel_work(const Stmt& statement) {
    return steers(statement) && std::any_of(statement.branches.begin(), statement.branches.end(),
                                            [&](const Branch& branch) { return has_parallel_work(branch.body); });
  }

  bool is_short(const ParallelNest& parallel) {
    return std::all_of(parallel.nest.levels.begin(), parallel.nest.levels.end(), [&](const LoopNest::Level& level) {
      return is_short_loop(program_, *level.bounds[0], *level.bounds[1]);
    });
  }

  /// A scalar that lives on the device is assigned there, so that the host need not wait.
  bool suits_host(const Stmt& statement) {
    if (statement.kind != Stmt::Kind::Assign || !statement.exprs[0]->is(Kind::Variable) ||
        !tests_are_evaluable(statement))
      return false;
    const auto is_there = [&](const Expr& part) {
      return part.is(Kind::Variable) && part.rank() == 0 &&
             (on_device(part.symbol->space) || stays_on_device(*part.symbol));
    };
    return reduces(*statement.exprs[1]) || (!is_there(*statement.exprs[0]) && !contains(*statement.exprs[1], is_there));
  }

  Steps split(const Block& block) {
    Steps steps;
    Block serial;
    for (const Stmt& statement : block) {
      if (statement.kind == Stmt::Kind::Continue) continue;
      if (!stands_alone(statement, serial.empty())) {
        serial.push_back(statement);
        continue;
      }
      add_serial(serial, steps);
      serial.clear();
      if (!add_step(statement, steps)) serial.push_back(statement);
    }
    add_serial(serial, steps);
    return steps;
  }

  bool stands_alone(const Stmt& statement, bool after_step) {
    if (jumps_out(statement) || array_assignment(statement) != nullptr) return true;
    if (as_counted_loop(statement) != nullptr && verdict_on(statement).parallel) return true;
    if (suits_host(statement)) return after_step || reduces(*statement.exprs[1]);
    return holds_parallel_work(statement) && can_control(statement);
  }

  /// False if the statement must run on one thread after all.
  bool add_step(const Stmt& statement, Steps& steps) {
    Step step;
    step.source = statement.source;
    if (const Stmt* assignment = array_assignment(statement)) {
      const Expr* mask = assignment != &statement ? statement.branches.front().tests.front() : nullptr;
      const bool fixed = has_fixed_operands(*assignment->exprs[0]) && has_fixed_operands(*assignment->exprs[1]) &&
                         (mask == nullptr || has_fixed_operands(*mask));
      auto loop =
          fixed ? outline_assignment(program_, *region_.scope, *assignment->exprs[0], *assignment->exprs[1], mask, true)
                : std::nullopt;
      if (!loop) return false;
      for (const ParallelLoop::Capture& capture : loop->captures) take_reductions(*capture.actual, statement.source);
      step.kernel = std::move(*loop);
      report(statement.where, "array assignment runs as one kernel");
    } else if (as_counted_loop(statement) != nullptr && verdict_on(statement).parallel) {
      add_nest(verdict_on(statement), statement.where, step);
    } else {
      add_control(statement, step);
    }
    steps.push_back(std::move(step));
    return true;
  }

  void add_nest(const Verdict& verdict, Location where, Step& step) {
    ParallelNest parallel = *verdict.parallel;
    for (const NamedReduction& reduction : parallel.sharing.reductions)
      variables_.share(*root_symbol(*reduction.variable));
    complete(parallel.sharing, parallel.nest.body);
    const std::vector<Location> shared = form_teams(program_, region_, variables_, parallel);
    step.bounds = parallel.bounds;
    outline_complete(std::move(parallel.nest), parallel.sharing, where, step);
    if (step.kernel.kernel != nullptr) report(where, "parallel loop " + describe(step.kernel));
    for (const Location place : shared) report(place, "a team of threads shares this loop");
    if (shared.empty() && !verdict.obstacle.empty())
      report(verdict.where, "each thread runs this loop in order: " + verdict.obstacle);
  }

  void add_control(const Stmt& statement, Step& step) {
    step.statement = &statement;
    for (const Expr* expr : statement.exprs) take_reductions(*expr, statement.source);
    const bool loops = statement.kind == Stmt::Kind::CountedLoop || statement.kind == Stmt::Kind::WhileLoop;
    if (statement.kind == Stmt::Kind::CountedLoop) {
      report(statement.where, "the host runs this loop in order: " + verdict_on(statement).obstacle);
      variables_.widen(statement);
      host_indices_.insert(statement.exprs[0]->symbol);
      // The verdicts on the loops inside took its private variables for theirs.
      for_each_statement(statement.branches.front().body, [&](const Stmt& inner) { verdicts_.erase(inner.id); });
    }
    host_loops_ += loops ? 1 : 0;
    for (const Branch& branch : statement.branches) {
      for (const Expr* test : branch.tests)
        take_reductions(*test, branch.source != nullptr ? branch.source : statement.source);
      step.branches.push_back(split(branch.body));
    }
    host_loops_ -= loops ? 1 : 0;
  }

  void outline(LoopNest nest, Sharing sharing, Location where, Step& step) {
    complete(sharing, nest.body);
    outline_complete(std::move(nest), sharing, where, step);
  }

  void outline_complete(LoopNest nest, const Sharing& sharing, Location where, Step& step) {
    const Accesses accesses(program_, nest.body);
    if (auto loop = outline_nest(program_, std::move(nest), sharing, where)) step.kernel = std::move(*loop);
    for (const ParallelLoop::Capture& capture : step.kernel.captures) {
      if (!capture.dummy->value && capture.actual->is(Kind::Variable) && accesses.writes(*capture.actual))
        on_device_.insert(capture.actual->symbol);
    }
  }

  /// A nest of one level that no loop of the program stands for.
  LoopNest counting_to(const Expr& last, const Block& body, Step& step) {
    LoopNest nest;
    nest.scope = region_.scope;
    nest.body = body;
    nest.id = -1;
    Symbol& index = program_.new_symbol(*region_.scope, "Gang", region_.clauses.where);
    index.type = last.type;
    const Expr& one = program_.integer(1);
    step.source = &region_.scope->unit->statements[region_.statements.first - 1];
    nest.levels = {{&index, {&one, &last, &one}, step.source}};
    step.bounds = {{&one, step.source}, {&last, step.source}, {&one, step.source}};
    return nest;
  }

  /// The whole variables that a block assigns, each once.
  std::vector<const Expr*> assigned_in(const Block& block) {
    std::vector<const Expr*> list;
    std::set<const Symbol*> seen;
    const Accesses accesses(program_, block);
    for (const Accesses::Access& access : accesses.all()) {
      const Expr* whole = &root_of(*access.designator);
      if (access.written && variables_.loop_of(*whole->symbol) == 0 && seen.insert(whole->symbol).second)
        list.push_back(whole);
    }
    return list;
  }

  static bool counts_a_loop(const Block& block, const Symbol& variable) {
    bool found = false;
    for_each_statement(block, [&](const Stmt& statement) {
      found |= statement.kind == Stmt::Kind::CountedLoop && statement.exprs[0]->symbol == &variable;
    });
    return found;
  }

  void add_serial(const Block& block, Steps& steps) {
    if (std::all_of(block.begin(), block.end(), [](const Stmt& s) { return s.kind == Stmt::Kind::Continue; })) return;
    const Unit& unit = *region_.scope->unit;
    const Statements written = statements_of(unit, block.front(), block.back());
    Sharing sharing;
    for (const Expr* variable : assigned_in(block)) {
      const Symbol& symbol = *variable->symbol;
      if (symbol.rank() > 0 || !symbol.type.intrinsic()) continue;
      // What the block reads first, its own next run may read too.
      const bool reads_first = !is_set_before_use(block, *variable);
      const bool repeats = reads_first && (host_loops_ > 0 || variables_.is_shared(symbol));
      const bool needed = counts_a_loop(block, symbol) ? may_be_read_after(unit, symbol, written, region_.statements)
                                                       : repeats || variables_.is_needed_after(symbol, written);
      if (!needed) sharing.privates.push_back({variable, reads_first});
    }
    Step& step = steps.emplace_back();
    outline(counting_to(program_.integer(1), block, step), std::move(sharing), block.front().where, step);
    for (const Stmt& statement : block) {
      if (region_.kind == Region::Kind::Serial || statement.kind == Stmt::Kind::Continue) continue;
      const bool loops = as_counted_loop(statement) != nullptr && !verdict_on(statement).parallel;
      report(statement.where,
             loops ? "one thread runs this loop: " + verdict_on(statement).obstacle : "one thread runs this statement");
    }
  }

  /// Whether the program asks for several gangs, and shares no loop among them.
  bool is_redundant() {
    return region_.gangs != nullptr && constant_integer(program_, *region_.gangs) != 1 &&
           std::all_of(region_.loops.begin(), region_.loops.end(), [](const auto& loop) {
             return loop.second.within_gang || loop.second.order == LoopClauses::Order::Sequential;
           });
  }

  Step in_every_gang() {
    Sharing sharing;
    sharing.reductions = region_.clauses.reductions;
    for (const Expr* variable : assigned_in(region_.body)) {
      const PrivateVariable* listed = variables_.region_private(*variable->symbol);
      if (!variables_.is_shared(*variable->symbol))
        sharing.privates.push_back({variable, listed == nullptr || listed->starts});
    }
    Step step;
    outline(counting_to(*region_.gangs, region_.body, step), std::move(sharing), region_.clauses.where, step);
    report(region_.clauses.where, "each gang is one thread, and runs all of this region");
    return step;
  }

  void gather(const Steps& steps) {
    for (const Step& step : steps) {
      if (step.statement == nullptr) gather(step.kernel, step.source);
      if (step.statement != nullptr && step.statement->kind == Stmt::Kind::Assign) need_own(*step.statement->exprs[0]);
      for (const Steps& branch : step.branches) gather(branch);
    }
  }

  void gather(const ParallelLoop& loop, const syntax::Statement* source) {
    for (const ParallelLoop::Reduction& reduction : loop.reductions) {
      if (reduction.variable != nullptr) need_own(*reduction.variable);
    }
    for (const ParallelLoop::Capture& capture : loop.captures) {
      if (capture.dummy->value || capture.per_thread || need_own(*capture.actual) ||
          on_device(space_of(*capture.actual)))
        continue;
      const Expr* whole = capture.actual;
      if (const Expr* parent = parent_array(*whole)) whole = parent;
      if (whole->is(Kind::Subscripted)) whole = whole->items.front();
      // A kernel that sets pointers may write through them.
      const bool written = variables_.accesses().writes(*whole) || (may_write(program_, *loop.kernel, *capture.dummy) &&
                                                                    root_symbol(*whole)->intent != Intent::In);
      const auto known = std::find_if(plan_.shared.begin(), plan_.shared.end(), [&](const RegionPlan::Data& data) {
        return same_expression(*data.designator, *whole);
      });
      if (known == plan_.shared.end())
        plan_.shared.push_back({whole, source, written});
      else
        known->written |= written;
    }
  }

  /// False if the variable is shared.
  bool need_own(const Expr& designator) {
    const Expr* whole = &root_of(designator);
    if (variables_.is_shared(*whole->symbol)) return false;
    const PrivateVariable* listed = variables_.region_private(*whole->symbol);
    if (own_.insert(whole->symbol).second) plan_.own.push_back({whole, listed == nullptr || listed->starts});
    return true;
  }

  void finish_variables() {
    plan_.from_host = host_indices_;
    std::set<std::string> preserved;
    for (const Accesses::Access& access : variables_.accesses().all()) {
      const Expr* whole = &root_of(*access.designator);
      const Symbol& symbol = *whole->symbol;
      if (variables_.is_shared(symbol)) continue;
      if (own_.count(&symbol) == 0) plan_.from_host.insert(&symbol);
      if (access.written && !counts_a_loop(region_.body, symbol) && !symbol.indirect() && symbol.intent != Intent::In &&
          preserved.insert(symbol.name).second)
        plan_.preserved.push_back(whole);
    }
  }

  Program& program_;
  Region& region_;
  RegionVariables variables_;
  RegionPlan plan_;
  std::map<int, Verdict> verdicts_;
  std::map<const Expr*, const syntax::Statement*> reduced_in_;
  std::set<const Symbol*> on_device_;  ///< Scalars that some kernel has written.
  std::set<const Symbol*> own_;
  std::set<const Symbol*> host_indices_;
  int host_loops_ = 0;
};

}  // namespace

RegionPlan plan_region(Program& program, Region& region) {
  inherit_sources(region.body, &region.scope->unit->statements[region.statements.first]);
  return Planner(program, region).run();
}

}  // namespace cuf2cu::sema
