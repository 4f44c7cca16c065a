// Spellings that NVIDIA's compiler takes and gfortran does not, which can be mended from the tokens alone.
#pragma once

#include "host/shim.h"

namespace cuf2cu::host {

/// The name of a module in the shim. gfortran does not let a module share its name with something that it declares.
std::string module_name(const sema::Scope& module);
/// Renames a module or a main program where that is needed.
void mend_unit_name(Shim& shim, sema::Scope& unit);

/// Those within one statement; docs/host-code.md lists them. Call after any other change to the statement.
void mend_spellings(Shim& shim, int index);

}  // namespace cuf2cu::host
