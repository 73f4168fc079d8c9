#include "chances.hpp"

#include <algorithm>
#include <cmath>

#include "prongs.hpp"
#include "toptag/jet_definition.hpp"

namespace toptag {
namespace {

// The shapes minimise CPU time times variance, which calls for a chance near the square root of the
// probability that an event counts. They were fitted at 550-650 GeV, to 130,000 QCD events whose
// partons were recorded as the shower went on.
constexpr double least_hard_share = 0.25;
/// How far a jet's pT may yet move, over the shower's scale and over the window's edge.
struct Margins {
  double lift_by_shower, lift_by_detector, loss_by_shower, loss_by_detector;
  double overtaking;  ///< How much it counts against a jet that another is harder.
};
constexpr Margins plain{0.8, 0.075, 0.9, 0.11, 0.7}, enriched{2.2, 0.047, 0.6, 0.11, 0.27};
// A training suffers less from a rare heavy event than a yield does.
constexpr Margins to_train{0.6, 0.04, 0.5, 0.05, 1};
constexpr double eta_margin = 0.1, forward_chance = 0.03;
constexpr double least_chance = 0.002;

// The jets of the built-in processes then spread about evenly in log pT.
constexpr double flat_power = 4.6, flat_edge_power = 7.5, flat_end = 0.7;
constexpr double flat_lift_of_hard_process = 1.25;

// What an undecayed top or boson may yet do to a jet, as a shower scale over its mass.
constexpr double scale_of_decay = 0.4;
constexpr double least_parton_pt = 0.5, max_parton_eta = 5;

std::vector<fjcore::PseudoJet> partons_of(const Pythia8::Event& event) {
  std::vector<fjcore::PseudoJet> partons;
  for (int index = 0; index < event.size(); ++index) {
    const Pythia8::Particle& each = event[index];
    if (!each.isFinal() || each.pT() < least_parton_pt) continue;
    // Pythia calls a Z or a Higgs boson invisible, though it is yet to decay.
    if (!each.isVisible() && !each.isResonance()) continue;
    if (std::abs(each.eta()) > max_parton_eta) continue;
    partons.emplace_back(each.px(), each.py(), each.pz(), each.e()).set_user_index(each.idAbs());
  }
  return partons;
}

/// The products of a fast particle can hardly be harder than it is.
Chances::Unsettled unsettled(const Pythia8::Event& event, double scale) {
  Chances::Unsettled scales{scale, scale};
  for (int index = 0; index < event.size(); ++index) {
    const Pythia8::Particle& each = event[index];
    if (!each.isFinal() || !each.isResonance()) continue;
    scales.lift = std::max(scales.lift, scale_of_decay * (each.mT() - each.pT()));
    scales.loss = std::max(scales.loss, scale_of_decay * each.m());
  }
  return scales;
}

}  // namespace

void Chances::declare(Pythia8::Settings& settings) {
  for (const char* name : {"low", "high", "leastPT", "hardEdge", "hardPower"}) {
    settings.addParm(std::string("Toptag:") + name, 0, true, false, 0, 0);
  }
  for (const char* name : {"flat", "bounded", "leading", "training"}) {
    settings.addFlag(std::string("Toptag:") + name, false);
  }
  settings.addPVec("Toptag:radii", {}, true, false, 0, 0);
  settings.addMode("Toptag:copies", 1, true, false, 1, 0);
  settings.addMode("Toptag:prongs", 0, true, true, 0, 3);
}

Chances::Chances(Pythia8::Settings& settings)
    : low_(settings.parm("Toptag:low")),
      high_(settings.parm("Toptag:high")),
      least_pt_(settings.parm("Toptag:leastPT")),
      beam_energy_(settings.parm("Beams:eCM") / 2),
      hard_edge_(settings.parm("Toptag:hardEdge")),
      hard_power_(settings.parm("Toptag:hardPower")),
      radii_(settings.pvec("Toptag:radii")),
      is_flat_(settings.flag("Toptag:flat")),
      is_bounded_(settings.flag("Toptag:bounded")),
      leading_only_(settings.flag("Toptag:leading")),
      is_for_training_(settings.flag("Toptag:training")),
      prongs_(settings.mode("Toptag:prongs")),
      most_copies_(settings.mode("Toptag:copies")) {}

double Chances::flattening(double pt) const {
  if (!is_flat_) return 1;
  const auto rarity = [&](double at) {
    const double room = 1 - std::min(at / beam_energy_, flat_end);
    return std::pow(at, flat_power) / std::pow(room, flat_edge_power);
  };
  return rarity(std::clamp(pt, low_, high_)) / rarity(low_);
}

double Chances::of_hard_process(double pt) const {
  if (hard_power_ == 0) return 1;
  return std::pow(std::clamp(pt / hard_edge_, least_hard_share, 1.0), hard_power_) *
         flattening(flat_lift_of_hard_process * pt);
}

double Chances::landing(double pt, double leading_pt, Unsettled scales) const {
  const Margins& m = is_enriched() ? enriched : is_for_training_ ? to_train : plain;
  const double behind = leading_only_ ? m.overtaking * (leading_pt - pt) : 0;
  const double detector = m.lift_by_detector * low_;
  const double shortfall = std::max((low_ - pt) / (m.lift_by_shower * scales.lift + detector),
                                    behind / (m.lift_by_shower * scales.loss + detector));
  const double above = is_bounded_ ? std::max(pt - high_, 0.0) : 0;
  const double excess = above / (m.loss_by_shower * scales.loss + m.loss_by_detector * high_);
  return std::exp(-shortfall) / (1 + excess * excess);
}

double Chances::of_partons(const Pythia8::Event& event, double scale) const {
  const std::vector partons = partons_of(event);
  const Unsettled scales = unsettled(event, scale);
  const double reach = scales.loss;
  // A resonance at rest makes no jet yet.
  double chance = reach > scale ? landing(0, 0, scales) : 0, hardest = 0;
  for (const double radius : radii_) {
    const fjcore::ClusterSequence sequence(partons, {fjcore::antikt_algorithm, radius});
    const std::vector jets = sorted_by_pt(sequence.inclusive_jets(low_ / 4));
    for (const fjcore::PseudoJet& jet : jets) {
      hardest = std::max(hardest, jet.pt());
      double own = landing(jet.pt(), jets[0].pt(), scales);
      if (is_bounded_ && std::abs(jet.eta()) > max_abs_eta + eta_margin + reach / jet.pt()) {
        own *= forward_chance;
      }
      if (is_enriched()) own *= prong_factor(jet, prongs_, reach, is_for_training_);
      chance = std::max(chance, own);
    }
  }
  return std::max(chance, least_chance) * flattening(hardest + plain.lift_by_shower * scale);
}

bool Chances::reach_window(const Pythia8::Event& event) const {
  const fjcore::ClusterSequence sequence(partons_of(event), {fjcore::antikt_algorithm, max_radius});
  return !sequence.inclusive_jets(least_pt_).empty();
}

}  // namespace toptag
