#include "jets/antikt.hpp"

#include <fastjet/ClusterSequence.hh>
#include <iostream>
#include <mutex>
#include <numeric>

#include "kinematics/kt.hpp"

namespace toptag {
namespace {

// Our search grows with the square of the size. On events with 200 pile-up collisions, on a Zen 5
// held to AVX2, it is 2.5 times as fast as FastJet for 2,000 particles, and 1.2 times for this
// many. The limit is the same on all processors, since the two break ties differently.
constexpr std::size_t busy_event = 15'000;

/// Jets in the order in which they are completed.
struct Partition {
  std::vector<FourVector> momenta;
  std::vector<std::uint32_t> jet_of;  // For each particle.
};

Partition by_own_clustering(std::span<const Particle> particles, double radius) {
  Partition found{{}, std::vector<std::uint32_t>(particles.size())};
  found.momenta.reserve(particles.size());
  KtClustering clustering(particles, radius, KtClustering::Algorithm::antikt);
  while (clustering.active_count() > 0) {
    const auto [kept, gone] = clustering.step();
    if (kept != gone) continue;
    found.jet_of[kept] = found.momenta.size();
    found.momenta.push_back(clustering.momentum(kept));
  }
  for (std::size_t i = 0; i < particles.size(); ++i) {
    found.jet_of[i] = found.jet_of[clustering.cluster_of(i)];
  }
  return found;
}

Partition by_fastjet(std::span<const Particle> particles, double radius) {
  // FastJet's terms ask that its banner be shown; stdout is kept for results.
  static std::once_flag once;
  std::call_once(once, [] {
    fastjet::ClusterSequence::set_fastjet_banner_stream(&std::cerr);
    fastjet::ClusterSequence::print_banner();
  });
  std::vector<fastjet::PseudoJet> inputs;
  inputs.reserve(particles.size());
  for (const auto& [stored, p] : particles) {
    inputs.emplace_back(p.px, p.py, p.pz, p.e).set_cached_rap_phi(stored.eta, stored.phi);
  }
  const fastjet::ClusterSequence sequence(inputs, {fastjet::antikt_algorithm, radius});
  const auto& history = sequence.history();
  // The history starts with the particles, and each entry comes before its child.
  Partition found{{}, std::vector<std::uint32_t>(history.size())};
  for (std::size_t i = 0; i < history.size(); ++i) {
    if (history[i].parent2 != fastjet::ClusterSequence::BeamJet) continue;
    const fastjet::PseudoJet& jet = sequence.jets()[history[history[i].parent1].jetp_index];
    found.jet_of[i] = found.momenta.size();
    found.momenta.push_back({jet.px(), jet.py(), jet.pz(), jet.e()});
  }
  for (std::size_t i = history.size(); i-- > 0;) {
    if (history[i].child >= 0) found.jet_of[i] = found.jet_of[history[i].child];
  }
  found.jet_of.resize(particles.size());
  return found;
}

}  // namespace

AntiKtJets::AntiKtJets(std::span<const Particle> particles, double radius) : particles_(particles) {
  Partition found =
      (particles.size() > busy_event ? by_fastjet : by_own_clustering)(particles, radius);
  std::vector<std::uint32_t> order(found.momenta.size()), ranks(order.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](std::uint32_t jet) { return found.momenta[jet].pt2(); });
  momenta_.reserve(order.size());
  for (const std::uint32_t jet : order) {
    ranks[jet] = momenta_.size();
    momenta_.push_back(found.momenta[jet]);
  }
  rank_of_ = std::move(found.jet_of);
  for (std::uint32_t& jet : rank_of_) jet = ranks[jet];
}

Cluster AntiKtJets::cluster(std::size_t rank) const {
  Cluster jet{momenta_[rank], {}};
  jet.particles.reserve(std::ranges::count(rank_of_, rank));
  for (std::size_t i = 0; i < particles_.size(); ++i) {
    if (rank_of_[i] == rank) jet.particles.push_back(particles_[i]);
  }
  sort_by_pt(jet.particles);
  return jet;
}

// A subset's momentum along a direction is at most the sum of all positive projections, and its
// own direction lies within half a step of one that is tried.
bool may_reach(std::span<const Particle> particles, double pt) {
  constexpr int lines = 16;
  constexpr double step = std::numbers::pi / lines;
  static const auto directions = [] {
    std::array<std::array<float, lines>, 2> unit;
    for (int i = 0; i < lines; ++i) {
      unit[0][i] = std::cos(i * step);
      unit[1][i] = std::sin(i * step);
    }
    return unit;
  }();
  std::array<float, lines> net{}, gross{};
  for (const Particle& particle : particles) {
    const float px = particle.p.px, py = particle.p.py;
    for (int i = 0; i < lines; ++i) {
      const float along = px * directions[0][i] + py * directions[1][i];
      net[i] += along;
      gross[i] += std::abs(along);
    }
  }
  const double needed = pt * std::cos(step / 2) * 0.995;  // With room for rounding in floats.
  for (int i = 0; i < lines; ++i) {
    if (0.5 * (gross[i] + std::abs(net[i])) >= needed) return true;
  }
  return false;
}

}  // namespace toptag
