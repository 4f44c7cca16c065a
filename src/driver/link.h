// Links programs and shared libraries, with the runtime, the toolkit's libraries and a device link where needed.
#pragma once

#include <set>
#include <vector>

#include "driver/workshop.h"

namespace cuf2cu::driver {

struct LinkPlan {
  std::vector<Input> inputs;  ///< Objects, libraries and flags, in the user's order.
  bool uses_runtime = false;  ///< Known from the sources. Objects and libraries are examined.
  std::set<std::string> library_modules;
};

/// These return a file in the scratch folder.
fs::path link_program(Workshop& workshop, const LinkPlan& plan);
/// One object that holds all of `objects`.
fs::path merge_objects(Workshop& workshop, const std::vector<fs::path>& objects);
/// An object that links the relocatable device code in `inputs`; an empty one when they have none.
fs::path link_device_code(Workshop& workshop, const std::vector<fs::path>& inputs);

/// Arguments for ld itself that add the runtime in `folder`, and whichever toolkit libraries are called.
Words runtime_linker_arguments(Workshop& workshop, const fs::path& folder);

}  // namespace cuf2cu::driver
