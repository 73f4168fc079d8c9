#pragma once

#include <span>
#include <vector>

#include "kinematics/particle.hpp"

namespace toptag {

/// Stepwise kT clustering (E-scheme) of one jet's constituents.
///
/// It gives FastJet's result. At these sizes FastJet's time goes into bookkeeping, which a
/// vectorised search for nearest neighbours does without.
class KtClustering {
 public:
  KtClustering(std::span<const Particle> particles, double radius);

  /// Merges the closest pair, or retires a cluster that is closer to the beam.
  void step();
  std::size_t active_count() const { return active_count_; }
  std::vector<Axis> active_axes() const;

  /// A cluster goes by the index of its first particle.
  std::size_t cluster_of(std::size_t particle) const;
  const FourVector& momentum(std::size_t cluster) const { return momenta_[cluster]; }

 private:
  Axis axis(std::size_t index) const { return {rap_[index], phi_[index]}; }
  void remove(std::size_t index);
  simd::Closest offer(std::size_t index, Axis axis);
  void place(std::size_t index, Axis axis);

  double beam_;  // The squared radius, indexed as no cluster is.
  std::size_t active_count_;
  std::size_t closest_ = 0;
  std::vector<FourVector> momenta_;
  std::vector<std::size_t> merged_into_;
  std::vector<double> rap_, phi_, pt2_, nearest_;
};

}  // namespace toptag
