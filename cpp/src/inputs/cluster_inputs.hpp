#pragma once

#include "inputs/cluster_tree.hpp"
#include "toptag/clusters.hpp"

namespace toptag::clusters {

/// As the public function, for slots that are zero and have `room` for so many clusters.
void describe(std::span<const Particle> particles, const ClusterTree& tree,
              std::span<const Momentum> subjets, std::span<const Momentum> bjets,
              const Slots& slots, std::size_t room);

}  // namespace toptag::clusters
