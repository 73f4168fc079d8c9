#include "delphes/fat_jet_branch.hpp"

namespace toptag {

std::optional<BranchSpec> fat_jet_branch(const Contents& contents, double) {
  const BranchSpec usual = branches::jets("FatJet");
  return contents.has(usual) ? std::optional(usual) : std::nullopt;
}

}  // namespace toptag
