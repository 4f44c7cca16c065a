#include "driver/link_inputs.h"

#include <cstring>

#include "driver/fortran_file.h"
#include "driver/libraries.h"

namespace cuf2cu::driver {
namespace {

LinkNeeds examine(const fs::path& path) {
  const std::string bytes = read_file(path).value_or("");
  const auto holds = [&](std::string_view mark) {
    return ::memmem(bytes.data(), bytes.size(), mark.data(), mark.size()) != nullptr;
  };
  if (is_shared_library(path)) {
    const bool has_runtime = holds("_ZN3cuf") || holds("__wrap_free");
    return {has_runtime, false, has_runtime};
  }
  const bool mentions_cuda = holds("cuf_") || holds("cuf2cu_") || holds("_ZN3cuf") || holds("cuda") ||
                             std::any_of(kToolkitLibraries.begin(), kToolkitLibraries.end(), holds);
  return {mentions_cuda, holds("__nv_relfatbin"), false, holds("GOMP_") || holds("omp_get_")};
}

}  // namespace

LinkNeeds needs_of(const std::vector<fs::path>& files) {
  LinkNeeds all;
  for (const fs::path& file : files) {
    const LinkNeeds needs = examine(file);
    all.mentions_cuda |= needs.mentions_cuda;
    all.has_relocatable_code |= needs.has_relocatable_code;
    all.calls_openmp |= needs.calls_openmp;
    all.is_shared_with_runtime |= needs.is_shared_with_runtime;
  }
  return all;
}

std::vector<fs::path> linked_files(const std::vector<Input>& inputs) {
  Words folders;
  for (const Input& input : inputs) {
    if (input.is_flag && starts_with(input.text, "-L")) folders.push_back(input.text.substr(2));
  }
  append(folders, split(environment("LIBRARY_PATH"), ':'));
  append(folders, {"/usr/local/lib", "/usr/lib"});

  std::vector<fs::path> files;
  for (const Input& input : inputs) {
    if (!input.is_flag) files.emplace_back(input.text);
    if (!input.is_flag || !starts_with(input.text, "-l")) continue;
    const std::string name = input.text.substr(2);
    const auto is_named = [&](const std::string& library) { return starts_with(name, library); };
    if (is_named("cuda") || std::any_of(kToolkitLibraries.begin(), kToolkitLibraries.end(), is_named)) continue;
    std::vector<fs::path> places;
    for (const fs::path folder : folders) {
      for (const std::string& file : {"lib" + name + ".so", "lib" + name + ".a"}) places.push_back(folder / file);
    }
    if (const auto found = std::find_if(places.begin(), places.end(), is_file); found != places.end())
      files.push_back(*found);
  }
  return files;
}

}  // namespace cuf2cu::driver
