#pragma once

#include <span>
#include <vector>

#include "jets/substructure.hpp"

namespace toptag {

/// An event's anti-kT jets, hardest first. This is the only code that calls FastJet, which
/// clusters the busy events.
class AntiKtJets {
 public:
  /// `particles` must outlive this object.
  AntiKtJets(std::span<const Particle> particles, double radius);

  std::span<const FourVector> momenta() const { return momenta_; }
  /// A jet with its constituents, by falling pT.
  Cluster cluster(std::size_t rank) const;

 private:
  std::span<const Particle> particles_;
  std::vector<FourVector> momenta_;
  std::vector<std::uint32_t> rank_of_;  // For each particle, that of its jet.
};

/// False if no subset of the particles, and so no jet, can reach `pt`. Far cheaper than clustering.
bool may_reach(std::span<const Particle> particles, double pt);

}  // namespace toptag
