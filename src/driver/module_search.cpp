#include "driver/module_search.h"

#include <utility>

#include "driver/fortran_file.h"
#include "driver/source_list.h"

namespace cuf2cu::driver {
namespace {

/// Every name that follows the word `module`, or the parentheses after `submodule`: a superset of what is defined.
Words announced_names(const std::string& text) {
  constexpr std::string_view kKeyword = "module";
  const std::string folded = lowered(text);
  Words names;
  for (std::size_t at = folded.find(kKeyword); at != std::string::npos; at = folded.find(kKeyword, at + 1)) {
    const auto skip_blanks = [&](std::size_t from) { return folded.find_first_not_of(" \t\r\n&", from); };
    std::size_t begin = skip_blanks(at + kKeyword.size());
    if (begin != std::string::npos && folded[begin] == '(') begin = skip_blanks(folded.find(')', begin) + 1);
    if (begin == std::string::npos) break;
    const std::size_t end = folded.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_$", begin);
    names.push_back(folded.substr(begin, end - begin));
  }
  return names;
}

/// A submodule is known as `ancestor@name`.
std::string unqualified(const std::string& module) { return module.substr(module.find('@') + 1); }

}  // namespace

std::vector<Candidate> ModuleSearch::in_source_lists(const std::string& module, const Options& options) {
  std::vector<Candidate> found;
  for (const std::string& folder : options.translation.prescan.include_folders) {
    for (const fs::path& list : listing_of(folder).source_lists) {
      const Options& listed = read_list(list);
      for (const Input& source : listed.inputs) {
        if (contains(announced_by(source.text), unqualified(module))) found.push_back({source.text, &listed, list});
      }
    }
  }
  return found;
}

std::vector<Candidate> ModuleSearch::in_folder(const std::string& module, const fs::path& folder,
                                               const Options& options) {
  Listing& listing = listing_of(folder);
  for (const fs::path& path : std::exchange(listing.unread, {})) {
    for (const std::string& name : announced_by(path)) listing.announcers[name].insert(path.lexically_normal());
  }
  std::vector<Candidate> found;
  for (const fs::path& path : listing.announcers[unqualified(module)]) found.push_back({path, &options, {}});
  return found;
}

ModuleSearch::Listing& ModuleSearch::listing_of(const std::string& folder) {
  const auto [entry, is_new] = listings_.try_emplace(folder);
  for (const fs::path& path : is_new ? entries_of(folder) : std::vector<fs::path>{})
    (path.extension() == kSourceListSuffix ? entry->second.source_lists : entry->second.unread).push_back(path);
  return entry->second;
}

const Words& ModuleSearch::announced_by(const std::string& path) {
  const auto [entry, is_new] = announced_.try_emplace(path);
  if (is_new && kind_of(path) == InputKind::Fortran && is_file(path)) {
    const std::string text = read_file(path).value_or("");
    if (!is_generated(text)) entry->second = announced_names(text);
  }
  return entry->second;
}

const Options& ModuleSearch::read_list(const fs::path& list) {
  const auto [entry, is_new] = lists_.try_emplace(list);
  if (is_new) {
    for (const fs::path& source : read_source_list(list, entry->second)) entry->second.inputs.push_back({source});
  }
  return entry->second;
}

}  // namespace cuf2cu::driver
