#pragma once

#include "inputs/cluster_tree.hpp"
#include "toptag/clusters.hpp"

namespace toptag::clusters {

/// As the public function, for slots that are zero.
void describe(std::span<const Particle> particles, const ClusterTree& tree,
              std::span<const Momentum> subjets, std::span<const Momentum> bjets,
              const Slots& slots);

}  // namespace toptag::clusters
