// Gives the statements of a loop their own variable in the place of one that others share.
#pragma once

#include "sema/statements.h"

namespace cuf2cu::sema {

/// Also in the clauses that `loops` holds for the loops of the block.
void rename(Program& program, std::map<int, LoopClauses>& loops, Block& block, const Symbol& from, Symbol& to);

/// For a loop in a routine, whose dummies and module variables other threads may have too. Encloses the loop in a scope
/// that declares the private variables which it writes.
void privatise(Program& program, Scope& routine, Stmt& loop, const std::vector<PrivateVariable>& privates);

}  // namespace cuf2cu::sema
