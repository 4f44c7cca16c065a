// Gives each iteration of a parallel nest a team of threads, which share the parallel loops that lie deeper in it.
//
// Every thread of a team keeps its own copy of the iteration's private variables, and outside those loops they all do
// the same to them, so they take the same branches. Whatever else is written there, only the first thread writes.
#pragma once

#include "sema/region_loops.h"

namespace cuf2cu::sema {

/// Changes nothing unless it is both safe and likely to pay. The list of private variables must be complete.
/// Gives the places of the loops that the teams share.
std::vector<Location> form_teams(Program& program, const Region& region, const RegionVariables& variables,
                                 ParallelNest& parallel);

}  // namespace cuf2cu::sema
