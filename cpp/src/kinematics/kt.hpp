#pragma once

#include <span>
#include <vector>

#include "kinematics/particle.hpp"

namespace toptag {

/// Stepwise clustering (E-scheme) by an algorithm of the kT family.
///
/// It gives FastJet's result. Except in the busiest events FastJet's time goes into bookkeeping,
/// which a vectorised search for nearest neighbours does without. Of distances that are equal to
/// 1e-11, that of the earlier particle counts as the smaller, on every instruction set.
class KtClustering {
 public:
  enum class Algorithm { kt, cambridge_aachen, antikt };
  /// Wider than any two directions are apart, so that no cluster retires before the last.
  static constexpr double no_beam = 1e3;

  /// The cluster `gone` has merged into `kept`, or has retired if the two are one.
  struct Step {
    std::size_t kept, gone;
  };

  KtClustering(std::span<const Particle> particles, double radius,
               Algorithm algorithm = Algorithm::kt);

  /// Merges the closest pair, or retires a cluster that is closer to the beam.
  Step step();
  std::size_t active_count() const { return active_count_; }
  std::vector<Axis> active_axes() const;

  /// A cluster goes by the index of its first particle.
  std::size_t cluster_of(std::size_t particle) const;
  const FourVector& momentum(std::size_t cluster) const { return clusters_[cluster].p; }

 private:
  struct Entry {
    FourVector p;
    Axis axis;
    std::uint32_t merged_into;
    std::uint16_t strip, slot;
  };
  /// The active clusters in a range of rapidity, which fill its first slots. Only the strips within
  /// the radius of a cluster can hold its neighbours.
  struct Strip {
    std::vector<simd::Neighbours> blocks;
    std::size_t count = 0;
    double closest;  // As simd::Closest::pair.
  };

  void lay_out_strips(std::span<const Particle> particles);
  std::size_t strip_at(double rap) const;
  double weight(const FourVector& p) const;
  double offer(Strip& strip, std::size_t index, Axis axis);
  void place(std::size_t index, Axis axis);
  void remove(std::size_t index);

  const simd::Kernels& kernels_ = simd::kernels();
  Algorithm algorithm_;
  double beam_;   // Just under the squared radius, indexed as no cluster is.
  double reach_;  // The radius, with room for rounding.
  double lowest_rap_ = 0, strips_a_rap_ = 0;
  std::size_t active_count_;
  std::vector<Entry> clusters_;
  std::vector<Strip> strips_;
};

}  // namespace toptag
