#pragma once

#include <memory>
#include <span>
#include <vector>

#include "jets/substructure.hpp"

namespace toptag {

/// An event's anti-kT jets, hardest first. This is the only code that calls FastJet.
class AntiKtJets {
 public:
  /// `particles` must outlive this object.
  AntiKtJets(std::span<const Particle> particles, double radius);
  ~AntiKtJets();

  std::span<const FourVector> momenta() const { return momenta_; }
  /// A jet with its constituents, by falling pT.
  Cluster cluster(std::size_t rank) const;

 private:
  struct History;
  std::span<const Particle> particles_;
  std::unique_ptr<History> history_;
  std::vector<FourVector> momenta_;
};

/// False if no subset of the particles, and so no jet, can reach `pt`. Far cheaper than clustering.
bool may_reach(std::span<const Particle> particles, double pt);

}  // namespace toptag
