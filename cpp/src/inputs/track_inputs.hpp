// What swift reads of the tracks that are likeliest to come from the decays of b and c hadrons.
#pragma once

#include "inputs/cluster_tree.hpp"

namespace toptag {

inline constexpr std::int64_t track_inputs = 32, track_pair_inputs = 10;

/// They start as zeros.
struct TrackSlots {
  float* tracks;  ///< [room][track_inputs], the likeliest first.
  float* pairs;   ///< [room][room][track_pair_inputs]
  float* places;  ///< [cluster][room]: 1 where the cluster holds the track.
  std::size_t room;
};

void describe_tracks(std::span<const Particle> particles, const ClusterTree& tree,
                     const TrackSlots& slots);

}  // namespace toptag
