// NVIDIA's compiler reads a format only when its statement runs, so programs have malformed ones in branches that never
// do. gfortran refuses a constant one as it compiles.
#pragma once

#include "host/shim.h"

namespace cuf2cu::host {

/// Drops spare commas from the format of the statement, and leaves a plainly malformed one to be reported if it is
/// used. Call after any other change.
void mend_format(Shim& shim, int index);

}  // namespace cuf2cu::host
