// Under `-gpu=deepcopy`, a data clause that names an object also covers the data of its components.
#pragma once

#include "host/context.h"

namespace cuf2cu::host {

/// The runtime's clauses for what the allocatables and pointers in `object` hold, at any depth. With `attaches`, the
/// device's copy of each owner is aimed at the copy of its data.
Lines deep_clauses(Context& context, const std::string& clause, const Data& object, bool attaches);

}  // namespace cuf2cu::host
