// Where OpenACC's constructs begin and end, and what its declarative directives say about names.
#pragma once

#include "sema/program.h"

namespace cuf2cu::sema {

/// Empty for any other statement.
std::string_view acc_name(const syntax::Statement& statement);
/// Under `-stdpar`, whether this statement starts a `do concurrent` that is to run on the GPU.
bool is_offloaded_loop(Program& program, Unit& unit, int index);

/// The last statement of the Fortran construct that starts at `index`; for any other statement, `index`.
int end_of_construct(const Unit& unit, int index);

/// The statements that a directive governs.
struct Extent {
  int first;
  int last;
  int closing;  ///< Its end directive; where that may be left out and is, `last`.
};
/// Reports a construct that has no end, or that overlaps another.
std::optional<Extent> extent_of_directive(Program& program, const Unit& unit, int index);
/// Whether a jump leaves these statements.
bool may_jump_out(Program& program, Unit& unit, const Extent& extent);

/// Applies `routine` and `declare`, and makes routines of this file's procedures that compute regions call.
void apply_acc_declarations(Program& program, Unit& unit);

}  // namespace cuf2cu::sema
