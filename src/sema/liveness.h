// Whether the value that some statements leave in a scalar can matter. It goes by tokens, since host code is not
// parsed.
#pragma once

#include "sema/program.h"

namespace cuf2cu::sema {

/// Indices into a unit's statements, both included.
struct Statements {
  int first;
  int last;
};

/// Whether code within `within` may read the variable after `writers` have run, before it sets it again.
bool may_be_read_after(const Unit& unit, const Symbol& variable, Statements writers, Statements within);
/// The same for all of the program.
bool may_be_read_after(const Unit& unit, const Symbol& variable, Statements writers);
/// Whether a local array is used only in loops that first assign to it, of which `loop` is one.
bool is_work_array(const Unit& unit, const Symbol& array, Statements loop);

}  // namespace cuf2cu::sema
