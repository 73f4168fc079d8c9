#include "jets/finder.hpp"

#include <optional>

#include "jets/antikt.hpp"
#include "jets/checks.hpp"
#include "jets/pile_up.hpp"
#include "jets/rho.hpp"
#include "jets/soft_drop.hpp"
#include "jets/tracks.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace {

std::vector<Particle> to_particles(std::span<const Constituent> constituents) {
  check_count(constituents.size());
  std::vector<Particle> particles;
  particles.reserve(constituents.size());
  for (const Constituent& constituent : constituents) {
    // Without pT it has no direction, and adds nothing to any jet.
    if (constituent.pt != 0) particles.emplace_back(checked(constituent));
  }
  return particles;
}

Cluster to_cluster(std::span<const Constituent> constituents) {
  Cluster cluster{{}, to_particles(constituents)};
  for (Particle& each : cluster.particles) {
    each.stored = measured(each.stored, TrackResolution::of_file);
  }
  sort_by_pt(cluster.particles);
  for (const Particle& particle : cluster.particles) cluster.p = cluster.p + particle.p;
  if (!(cluster.p.pt() > 0)) throw Error("it has no constituents, or their pT cancels");
  return cluster;
}

JetView to_view(const Cluster& jet, std::span<const Cluster> subjets) {
  JetView view;
  view.constituents.reserve(jet.particles.size());
  for (const Particle& particle : jet.particles) view.constituents.push_back(particle.stored);
  for (const Cluster& subjet : subjets) view.subjets.push_back(subjet.p.momentum());
  return view;
}

void describe(Jet& jet, const Cluster& cluster, View view, bool btag) {
  const std::vector<Cluster> subjets = trimmed_subjets(cluster);
  jet.momentum = cluster.p.momentum();
  jet.softdrop_mass = softdrop_mass(cluster);
  jet.features = compute_features(cluster, subjets, btag);
  (view == View::eflow ? jet.eflow : jet.tower) = to_view(cluster, subjets);
}

Jet build_jet(const Cluster& cluster, int rank, View view, std::span<const Momentum> bjets,
              double radius) {
  Jet jet{.rank = rank};
  bool btag = false;
  for (const Momentum& bjet : bjets) {
    check_direction("b-tagged jet", bjet.pt, bjet.eta, bjet.phi);
    const double apart = distance(FourVector::from(bjet).axis(), cluster.p.axis());
    btag |= apart < radius;
    if (apart < radius + bjet_reach) jet.bjets.push_back(bjet);
  }
  describe(jet, cluster, view, btag);
  return jet;
}

std::vector<SmallJet> near(std::span<const SmallJet> small_jets, Axis axis, double reach) {
  std::vector<SmallJet> found;
  for (const SmallJet& jet : small_jets) {
    if (distance(FourVector::from(jet).axis(), axis) < reach) found.push_back(jet);
  }
  return found;
}

/// Gives each selected eflow jet the nearest tower jet within R/2.
void attach_towers(FoundJets& found, std::span<const Constituent> towers, double radius) {
  const std::vector<Particle> particles = to_particles(towers);
  const AntiKtJets tower_jets(particles, radius);
  for (Jet& jet : found.selected) {
    std::optional<std::size_t> nearest;
    double reach = radius / 2;
    for (std::size_t rank = 0; rank < tower_jets.momenta().size(); ++rank) {
      const double apart = distance(tower_jets.momenta()[rank].axis(), found.axes[jet.rank]);
      if (apart < reach) {
        nearest = rank;
        reach = apart;
      }
    }
    if (!nearest) continue;
    const Cluster cluster = tower_jets.cluster(*nearest);
    jet.tower = to_view(cluster, trimmed_subjets(cluster));
  }
}

}  // namespace

FoundJets search_event(const Event& event, const JetDefinition& definition, bool need_all_axes) {
  FoundJets found;
  const View view = definition.main_view();
  const CleanView cleaned(event, view, definition.pile_up);
  found.had_pile_up = cleaned.was_cleaned();
  found.holds_pile_up = definition.pile_up == PileUp::keep && has_pile_up(event.view(view));
  const std::vector<Particle> particles = to_particles(cleaned.constituents());
  if (!need_all_axes && !may_reach(particles, definition.pt_min)) return found;

  const AntiKtJets jets(particles, definition.radius);
  for (int rank = 0; rank < std::ssize(jets.momenta()); ++rank) {
    const FourVector& p = jets.momenta()[rank];
    found.axes.push_back(p.axis());
    // Cut on the pT as it is stored, so that a stored jet never lies outside its window.
    const double pt = static_cast<float>(p.pt());
    if (!definition.covers(pt)) continue;
    ++found.in_window;
    if (std::abs(p.eta()) >= max_abs_eta) continue;
    ++found.central;
    if (definition.leading_only && rank > 0) continue;
    found.selected.push_back(
        build_jet(jets.cluster(rank), rank, view, event.bjets, definition.radius));
  }
  if (found.selected.empty()) return found;
  const float rho = median_rho(cleaned.constituents());
  // It is positive for every cleaned event, however little that had.
  const float pile_up = found.had_pile_up ? std::max(median_rho(event.view(view)), 1e-3) : 0;
  for (Jet& jet : found.selected) {
    jet.has_btags = definition.btag.exists();
    jet.rho = rho;
    jet.pile_up = pile_up;
    jet.small_jets = near(event.small_jets, found.axes[jet.rank], definition.radius + bjet_reach);
  }
  measure_tracks(found.selected, cleaned.constituents(), definition.track_resolution);
  if (definition.eflow && definition.tower) {
    const CleanView towers(event, View::tower, found.had_pile_up ? PileUp::subtract : PileUp::keep);
    attach_towers(found, towers.constituents(), definition.radius);
  }
  return found;
}

Jet make_jet(std::span<const Constituent> constituents, View view, bool btag) {
  Jet jet{.has_btags = false};
  describe(jet, to_cluster(constituents), view, btag);
  return jet;
}

Jet make_jet(std::span<const Constituent> constituents, View view, std::span<const Momentum> bjets,
             double radius) {
  return build_jet(to_cluster(constituents), 0, view, bjets, radius);
}

std::vector<Jet> find_jets(const Event& event, const JetDefinition& definition) {
  definition.check();
  const JetDefinition named = definition.with_views(!event.eflow.empty(), !event.tower.empty());
  return search_event(event, named, false).selected;
}

}  // namespace toptag
