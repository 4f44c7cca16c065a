// Matches actual arguments to a procedure's dummies, by type, kind, rank and where the data lives.
#pragma once

#include "sema/analyser.h"

namespace cuf2cu::sema {

/// One procedure that a call might mean, with any passed object already among the arguments.
struct Candidate {
  Procedure* procedure = nullptr;
  Arguments arguments;
  Symbol* named_by = nullptr;  ///< The generic, or the specific binding.
  bool by_sequence = false;    ///< An array of any rank, or an element, may start an array dummy.
};

struct Choice {
  const Candidate* best = nullptr;
  bool ambiguous = false;
  bool misplaced = false;  ///< Even the best wants its data elsewhere.
};

/// The specific procedure of a generic call, or none.
Choice choose(Analyser& analyser, const std::vector<Candidate>& candidates, bool function);

/// Checks the arguments, and gives the Call.
Expr& make_call(Analyser& analyser, const Candidate& candidate, Location where, bool launch);

/// Whether a dummy has the attribute `device`, `managed` or the like, which gfortran cannot see.
bool has_device_dummy(Program& program, Procedure& procedure);
/// Whether the argument is host data that OpenACC is seen to have on the device, where the dummy wants it.
bool passes_device_copy(const Procedure& procedure, const Symbol& dummy, const Expr& actual);
/// Whether gfortran, which sees no such attributes, could tell the two apart in one generic.
bool distinct_to_gfortran(Program& program, Procedure& a, Procedure& b);

/// gfortran checks nothing about a dummy with `ignore_tkr` in an interface.
bool escapes_gfortran(const Procedure& procedure);

}  // namespace cuf2cu::sema
