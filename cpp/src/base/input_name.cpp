#include "base/input_name.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "toptag/error.hpp"

namespace toptag {
namespace {

bool is_on_disk(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

/// Moves a URL's server and query out of its path.
void split_url(InputName& name) {
  const std::size_t colon = name.path.find(":/");
  if (colon == std::string::npos) return;
  const std::string scheme = name.path.substr(0, colon);
  if (!std::ranges::all_of(scheme, [](unsigned char c) { return std::isalnum(c); })) return;
  // Python's pathlib makes "root:/host/folder" of "root://host//folder".
  const bool is_collapsed = name.path.compare(colon, 3, "://") != 0;
  std::string rest = name.path.substr(colon + (is_collapsed ? 2 : 3));
  if (scheme == "file") {
    name.path = is_collapsed ? "/" + rest : rest;
    return;
  }
  if (const std::size_t mark = rest.find('?'); mark != std::string::npos) {
    name.query = rest.substr(mark);
    rest.resize(mark);
  }
  const std::string shown = scheme + "://" + rest;
  if (scheme != "root" && scheme != "roots" && scheme != "xroot" && scheme != "xroots") {
    if (is_collapsed && scheme.size() < 2) return;  // A Windows drive, which will not be found.
    throw Error(shown, "toptag reads root:// URLs, and no others. Copy the file to a disk.");
  }
  const std::size_t slash = rest.find('/');
  if (slash == 0 || slash == std::string::npos) {
    throw Error(shown, "not the URL of a file. Write it as root://host//folder/file.root.");
  }
  name.server = scheme + "://" + rest.substr(0, slash + 1);
  name.path = rest.substr(slash + !is_collapsed);
}

void split_tree(InputName& name) {
  const std::size_t colon = name.path.rfind(':');
  if (colon == std::string::npos) return;
  const std::string file = name.path.substr(0, colon);
  const std::size_t ending = file.find(".root", file.rfind('/') + 1);
  std::error_code ignored;
  if (ending == std::string::npos &&
      (name.is_remote() || !std::filesystem::is_regular_file(file, ignored))) {
    return;
  }
  name.tree =
      name.path.substr(std::min(name.path.find_first_not_of('/', colon + 1), name.path.size()));
  name.path = file;
}

}  // namespace

InputName InputName::parse(std::string text) {
  InputName name{.path = std::move(text)};
  if (is_on_disk(name.path)) return name;
  if (const char* home = std::getenv("HOME"); home && name.path.starts_with("~/")) {
    name.path.replace(0, 1, home);
  }
  split_url(name);
  if (name.is_remote() || !is_on_disk(name.path)) split_tree(name);
  return name;
}

}  // namespace toptag
