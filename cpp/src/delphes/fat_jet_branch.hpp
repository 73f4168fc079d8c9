#pragma once

#include <optional>

#include "delphes/contents.hpp"

namespace toptag {

/// The card's own branch of fat jets, if it has one; of several, that nearest to `radius`.
std::optional<BranchSpec> fat_jet_branch(const Contents& contents, double radius);

}  // namespace toptag
