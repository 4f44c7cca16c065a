// Finds out what the objects and libraries of a link need.
#pragma once

#include "driver/files.h"
#include "driver/options.h"

namespace cuf2cu::driver {

/// What the bytes of an object or library say about its needs. A false alarm costs only time.
struct LinkNeeds {
  bool mentions_cuda = false;
  bool has_relocatable_code = false;
  bool is_shared_with_runtime = false;
  bool calls_openmp = false;
};

LinkNeeds needs_of(const std::vector<fs::path>& files);
/// The files that the linker will read, leaving out those of the system and the toolkit, which are large.
std::vector<fs::path> linked_files(const std::vector<Input>& inputs);

}  // namespace cuf2cu::driver
