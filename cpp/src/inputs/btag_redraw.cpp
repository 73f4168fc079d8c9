#include "inputs/btag_redraw.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace toptag {
namespace {

constexpr int charm = 4, bottom = 5;
// In GeV. Each further bin starts at twice the pT.
constexpr float first_bin_start = 20;
// A card's tags may depend on more than flavour and pT, so some jets keep theirs.
constexpr double share_redrawn = 0.75;
// The spread of the logarithm of the odds of a tag. Those of light jets vary the most.
constexpr double looseness_of_b = 0.4, looseness_of_others = 0.8;

bool is_among(const SmallJet& jet, std::span<const Momentum> bjets) {
  return std::ranges::any_of(
      bjets, [&](const Momentum& bjet) { return bjet.eta == jet.eta && bjet.phi == jet.phi; });
}

bool has_flavour(const SmallJet& jet) { return jet.flavour >= 0; }

}  // namespace

std::size_t BTagRedraw::cell_of(const SmallJet& jet) {
  const int bin = std::clamp<int>(std::ilogb(jet.pt / first_bin_start), 0, pt_bins - 1);
  return (jet.flavour == bottom ? 2 : jet.flavour == charm) * pt_bins + bin;
}

BTagRedraw::BTagRedraw(const JetBatch& examples) {
  for (std::size_t row = 0; row < examples.size(); ++row) {
    for (const SmallJet& jet : examples.list<SmallJet>(small_jets_name, row)) {
      all_[cell_of(jet)] += has_flavour(jet);
      tagged_[cell_of(jet)] +=
          has_flavour(jet) && is_among(jet, examples.list<Momentum>(bjets_name, row));
    }
  }
}

JetBatch BTagRedraw::operator()(const JetBatch& jets, std::uint64_t seed) const {
  JetBatch copy = jets;
  if (!jets.has(bjets_name)) return copy;
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> normal;
  copy.rebuild<Momentum>(bjets_name, [&](std::size_t row, auto& tagged) {
    const std::span small_jets = jets.list<SmallJet>(small_jets_name, row);
    if (small_jets.empty() || !std::ranges::all_of(small_jets, has_flavour) ||
        uniform(random) > share_redrawn) {
      std::ranges::copy(jets.list<Momentum>(bjets_name, row), std::back_inserter(tagged));
      return;
    }
    const double looseness = normal(random);
    for (const SmallJet& jet : small_jets) {
      const std::size_t cell = cell_of(jet);
      const double spread = jet.flavour == bottom ? looseness_of_b : looseness_of_others;
      const double passing = tagged_[cell] * std::exp(spread * looseness);
      if (uniform(random) * (passing + all_[cell] - tagged_[cell]) < passing) tagged.push_back(jet);
    }
  });
  return copy;
}

}  // namespace toptag
