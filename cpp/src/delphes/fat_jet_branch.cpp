#include "delphes/fat_jet_branch.hpp"

#include <algorithm>
#include <cmath>

#include "delphes/jet_branches.hpp"

namespace toptag {

std::optional<BranchSpec> fat_jet_branch(const Contents& contents, double radius) {
  const std::vector found = fat_jet_branches(contents);
  if (found.empty()) return std::nullopt;
  // Among equals, the one whose constituents are most like ours. Tracks alone miss much of a jet.
  const auto unlikeness = [&](const FatJetBranch& branch) {
    return std::tuple(branch.name.contains("Track"), std::abs(branch.radius - radius),
                      branch.name.contains("Calo"), !branch.name.contains("PUPPI"));
  };
  return branches::jets(std::ranges::min(found, {}, unlikeness).name);
}

}  // namespace toptag
