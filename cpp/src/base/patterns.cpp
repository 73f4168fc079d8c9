#include "base/patterns.hpp"

#include <fnmatch.h>

#include <set>

#include "toptag/error.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

bool has_wildcard(const std::string& text) { return text.find_first_of("*?[") != text.npos; }

/// glob(3) knows neither "**" nor servers.
struct Search {
  InputName place;
  const CheckIn& check_in;
  std::set<std::string> found;

  std::vector<FolderEntry> list(const fs::path& folder) {
    if (check_in) check_in();
    place.path = folder;
    if (place.is_remote()) return remote_client(place).list(place, check_in);
    std::vector<FolderEntry> entries;
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
      entries.push_back({entry.path().filename(), entry.is_directory(ignored)});
    }
    return entries;
  }

  void descend(const fs::path& folder, std::span<const std::string> parts) {
    const std::string& part = parts[0];
    const std::span rest = parts.subspan(1);
    if (!rest.empty() && !has_wildcard(part)) return descend(folder / part, rest);
    if (!rest.empty() && part == "**") descend(folder, rest);
    for (const auto& [name, is_folder] : list(folder)) {
      if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) != 0) continue;
      if (!is_folder) {
        if (rest.empty()) found.insert(folder / name);
      } else if (part == "**") {
        descend(folder / name, parts);
      } else if (rest.empty()) {
        found.insert(folder / name);
      } else {
        descend(folder / name, rest);
      }
    }
  }
};

}  // namespace

bool is_pattern(const InputName& name, const fs::path& folder) {
  std::error_code ignored;
  return has_wildcard(name.path) && (name.is_remote() || !fs::exists(folder / name.path, ignored));
}

std::vector<InputName> matching_names(const InputName& pattern, const fs::path& folder,
                                      const CheckIn& check_in) {
  InputName name = pattern;
  const fs::path start = pattern.is_remote() ? fs::path() : folder;
  name.path = start / pattern.path;
  if (!is_pattern(pattern, folder)) return {name};
  const fs::path parts = pattern.path;
  Search search{{.server = pattern.server, .query = pattern.query}, check_in};
  search.descend(start, std::vector<std::string>(parts.begin(), parts.end()));
  if (search.found.empty()) {
    throw Error(pattern.shown(), "no file matches this pattern. Check the path.");
  }
  std::vector<InputName> names;
  for (const std::string& path : search.found) names.emplace_back(name).path = path;
  return names;
}

}  // namespace toptag
