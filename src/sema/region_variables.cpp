#include <algorithm>

#include "sema/region_loops.h"
#include "sema/renaming.h"

namespace cuf2cu::sema {

RegionVariables::RegionVariables(Program& program, Region& region) : program_(program), region_(region) {
  rename_privates(region.body);
  accesses_.emplace(program, region.body);
  for (const NamedReduction& reduction : region.clauses.reductions) reduced_.insert(reduction.variable->symbol);
}

void RegionVariables::rename_privates(Block& block) {
  for (Stmt& statement : block) {
    const auto clauses = region_.loops.find(statement.id);
    const Stmt* loop = clauses != region_.loops.end() ? as_counted_loop(statement) : nullptr;
    for (std::size_t i = 0; loop != nullptr && i < clauses->second.privates.size(); ++i) {
      const Symbol& original = *clauses->second.privates[i].variable->symbol;
      // Programs list the index of an outer loop, or a value that is only read, and expect to see it.
      if (!Accesses(program_, statement.branches.front().body).writes(*clauses->second.privates[i].variable)) continue;
      if (&original == loop->exprs[0]->symbol || original.scope->lies_in(*region_.scope)) continue;
      Symbol& own = program_.new_symbol(*original.scope, original.name, original.where);
      own = original;
      own.declared = Declared::No;
      renamed_[&own] = {statement.id, &original};
      rename(program_, region_.loops, statement.branches.front().body, original, own);
    }
    for (Branch& branch : statement.branches) rename_privates(branch.body);
  }
}

const PrivateVariable* RegionVariables::region_private(const Symbol& variable) const {
  const std::vector<PrivateVariable>& list = region_.clauses.privates;
  const auto found = std::find_if(list.begin(), list.end(),
                                  [&](const PrivateVariable& listed) { return listed.variable->symbol == &variable; });
  return found != list.end() ? &*found : nullptr;
}

int RegionVariables::loop_of(const Symbol& variable) const {
  const auto found = renamed_.find(&variable);
  return found != renamed_.end() ? found->second.loop : 0;
}

bool RegionVariables::is_shared(const Symbol& variable) const {
  if (region_private(variable) != nullptr || renamed_.count(&variable) != 0) return false;
  return region_.kind == Region::Kind::Kernels || variable.rank() > 0 || !variable.type.intrinsic() ||
         on_device(variable.space) || variable.declared != Declared::No || region_.named.count(&variable) != 0 ||
         reduced_.count(&variable) != 0;
}

bool RegionVariables::is_needed_after(const Symbol& variable, Statements writers) const {
  const Unit& unit = *region_.scope->unit;
  if (!is_shared(variable)) return may_be_read_after(unit, variable, writers, region_.statements);
  return region_.named.count(&variable) != 0 || variable.declared != Declared::No ||
         may_be_read_after(unit, variable, writers);
}

bool RegionVariables::are_only_in(const Stmt& loop) const {
  return std::none_of(renamed_.begin(), renamed_.end(), [&](const auto& entry) {
    return entry.second.loop == loop.id && accesses_->mentions(*entry.second.original);
  });
}

void RegionVariables::widen(const Stmt& loop) {
  for (auto& entry : renamed_) {
    if (entry.second.loop == loop.id) entry.second.loop = 0;
  }
}

}  // namespace cuf2cu::sema
