#include "jets/isolation.hpp"

#include "kinematics/particle.hpp"

namespace toptag {
namespace {

constexpr double min_share = 0.8;
// Electrons and photons in this cone are part of it: its radiation, and calorimeter excess.
constexpr double dressing_cone = 0.1;
// As the stock ATLAS and CMS cards isolate electrons and photons.
constexpr double isolation_cone = 0.5, max_activity = 0.12;

}  // namespace

bool is_lepton_or_photon(const Jet& jet) {
  const std::span constituents = jet.eflow.constituents;
  const auto is_electromagnetic = [](const Constituent& c) {
    return c.kind == Constituent::electron || c.kind == Constituent::photon;
  };
  if (constituents.empty()) return false;
  const Constituent& hardest = constituents[0];
  if (!is_electromagnetic(hardest) && hardest.kind != Constituent::muon) return false;
  double own = hardest.pt, activity = 0;
  for (const Constituent& other : constituents.subspan(1)) {
    const double apart = distance({hardest.eta, hardest.phi}, {other.eta, other.phi});
    const bool is_second_lepton = other.charge != 0 && hardest.charge != 0;
    if (apart < dressing_cone && is_electromagnetic(other) && !is_second_lepton) {
      own += other.pt;
    } else if (apart < isolation_cone) {
      activity += other.pt;
    }
  }
  return own > min_share * jet.momentum.pt && activity < max_activity * own;
}

}  // namespace toptag
