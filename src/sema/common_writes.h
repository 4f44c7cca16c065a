// Finds where the iterations of a loop that claims to be independent all write the same array element.
#pragma once

#include "sema/program.h"

namespace cuf2cu::sema {

/// A write such as that of `c(i,j)` in a loop over `k`, or of a work array.
struct CommonWrite {
  const Expr* target;
  bool certain;  ///< Every iteration makes it. Otherwise there may be only one that does.
  bool updates;  ///< The new value depends on the old.
  bool clashes;  ///< The iterations do not simply store the same value.
};

/// `body` is that of a loop over `index`.
std::vector<CommonWrite> common_writes(Program& program, const Block& body, const Symbol& index);

}  // namespace cuf2cu::sema
