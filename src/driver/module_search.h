// Lists the source files that may define a module, without parsing any.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "driver/files.h"
#include "driver/options.h"

namespace cuf2cu::driver {

struct Candidate {
  fs::path path;
  const Options* options = nullptr;  ///< What it is compiled with.
  fs::path list;                     ///< The source list that names it, if any.
};

class ModuleSearch {
 public:
  /// Files named by the source lists in the include folders of `options`.
  std::vector<Candidate> in_source_lists(const std::string& module, const Options& options);
  std::vector<Candidate> in_folder(const std::string& module, const fs::path& folder, const Options& options);

 private:
  struct Listing {
    std::vector<fs::path> source_lists;
    std::vector<fs::path> unread;
    std::map<std::string, std::set<fs::path>> announcers;  ///< The files that may define each module.
  };

  Listing& listing_of(const std::string& folder);
  const Words& announced_by(const std::string& path);
  const Options& read_list(const fs::path& list);

  std::map<std::string, Listing> listings_;
  std::map<std::string, Words> announced_;
  std::map<fs::path, Options> lists_;
};

}  // namespace cuf2cu::driver
