// The branches of reconstructed jets. A file records no radius, so they are sorted by their names.
#pragma once

#include "delphes/contents.hpp"

namespace toptag {

struct FatJetBranch {
  std::string name;
  double radius;
};

/// Those that may carry b-tags: neither fat jets nor the generator's.
std::vector<std::string> small_jet_branches(const Contents& contents);
std::vector<FatJetBranch> fat_jet_branches(const Contents& contents);

}  // namespace toptag
