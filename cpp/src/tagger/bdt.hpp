#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "scoring/forest.hpp"

namespace toptag {

/// A BDT that TMVA trained, scored without TMVA.
struct Bdt {
  std::vector<std::string> inputs;
  Forest forest;

  /// Reads TMVA's weights file. Refuses any setting under which TMVA would score differently.
  static Bdt load(const std::filesystem::path& xml);
  /// The same from the content of the file `origin`.
  static Bdt parse(std::string_view xml, const std::filesystem::path& origin);
};

}  // namespace toptag
