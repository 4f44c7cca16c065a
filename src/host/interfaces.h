// What gfortran demands of a procedure's interface, and NVIDIA's compiler does not.
#pragma once

#include "host/shim.h"

namespace cuf2cu::host {

/// Gives an interface body the IMPORT that it lacks.
void mend_interface(Shim& shim, sema::Procedure& procedure);
/// Makes the types of the dummies of every bind(c) procedure in `scope` bind(c). A type may stand in an earlier program
/// unit than the procedure, so this comes before any unit is printed.
void make_types_interoperable(Shim& shim, const sema::Scope& scope);

/// Whether it is declared as `a(:)` or `a(..)`. This needs no analysis.
bool has_open_shape(const sema::Symbol& symbol);
/// Whether gfortran, which sees the whole file, would refuse a CALL of this external procedure that has no interface,
/// though its arguments are passed in the plain way.
bool wants_needless_interface(const sema::Procedure& procedure);

}  // namespace cuf2cu::host
