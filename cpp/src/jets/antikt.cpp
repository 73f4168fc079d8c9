#include "jets/antikt.hpp"

#include <fastjet/ClusterSequence.hh>
#include <iostream>
#include <mutex>

namespace toptag {

struct AntiKtJets::History {
  fastjet::ClusterSequence sequence;
  std::vector<int> jets;  // Indices into the sequence's history.

  History(const std::vector<fastjet::PseudoJet>& inputs, double radius)
      : sequence(inputs, fastjet::JetDefinition(fastjet::antikt_algorithm, radius)) {}
  const fastjet::PseudoJet& jet_at(int index) const {
    return sequence.jets()[sequence.history()[index].jetp_index];
  }
};

AntiKtJets::AntiKtJets(std::span<const Particle> particles, double radius) : particles_(particles) {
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
  history_ = std::make_unique<History>(inputs, radius);
  for (const auto& step : history_->sequence.history()) {
    if (step.parent2 == fastjet::ClusterSequence::BeamJet) history_->jets.push_back(step.parent1);
  }
  std::ranges::stable_sort(history_->jets, std::greater{},
                           [&](int index) { return history_->jet_at(index).pt2(); });
  momenta_.reserve(history_->jets.size());
  for (const int index : history_->jets) {
    const fastjet::PseudoJet& jet = history_->jet_at(index);
    momenta_.push_back({jet.px(), jet.py(), jet.pz(), jet.e()});
  }
}

AntiKtJets::~AntiKtJets() = default;

Cluster AntiKtJets::cluster(std::size_t rank) const {
  Cluster jet{momenta_[rank], {}};
  jet.particles.reserve(particles_.size());
  std::vector<int> open{history_->jets[rank]};
  while (!open.empty()) {
    const int index = open.back();
    open.pop_back();
    if (index < std::ssize(particles_)) {
      jet.particles.push_back(particles_[index]);
    } else {
      const auto& step = history_->sequence.history()[index];
      open.insert(open.end(), {step.parent1, step.parent2});
    }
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
