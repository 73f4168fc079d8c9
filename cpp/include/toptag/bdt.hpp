#ifndef TOPTAG_BDT_HPP
#define TOPTAG_BDT_HPP

#include <filesystem>
#include <string>
#include <vector>

#include "toptag/forest.hpp"

namespace toptag {

/// A BDT that TMVA trained, scored without TMVA.
struct Bdt {
  std::vector<std::string> inputs;
  Forest forest;

  /// Reads TMVA's weights file. Refuses any setting under which TMVA would score differently.
  static Bdt load(const std::filesystem::path& xml);
};

}  // namespace toptag

#endif
