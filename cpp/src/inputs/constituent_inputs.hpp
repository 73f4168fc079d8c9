// What swift reads of single constituents, and of their kinds.
#pragma once

#include "inputs/cluster_tree.hpp"

namespace toptag {

inline constexpr std::int64_t kind_inputs = 8, constituent_inputs = 16;

/// They start as zeros.
struct ConstituentSlots {
  float* kinds;         ///< [cluster][kind_inputs]
  float* constituents;  ///< [room][constituent_inputs], the hardest first.
  float* places;        ///< [cluster][room]: 1 where the cluster holds the constituent.
  std::size_t room;
};

void describe_constituents(std::span<const Particle> particles, const ClusterTree& tree,
                           const ConstituentSlots& slots);

}  // namespace toptag
