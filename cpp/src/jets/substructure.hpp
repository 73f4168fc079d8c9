#pragma once

#include <span>
#include <vector>

#include "kinematics/particle.hpp"

namespace toptag {

struct Cluster {
  FourVector p;
  std::vector<Particle> particles;
};

/// The subjets that trimming keeps, hardest first.
std::vector<Cluster> trimmed_subjets(const Cluster& jet);

/// The jet's features, in the order of `feature_names`.
Features compute_features(const Cluster& jet, std::span<const Cluster> subjets, bool btag);

}  // namespace toptag
