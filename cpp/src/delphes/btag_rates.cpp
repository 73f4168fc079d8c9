#include "delphes/btag_rates.hpp"

#include <bit>
#include <cmath>
#include <format>

namespace toptag {
namespace {

constexpr std::int64_t events_looked_at = 1000;
constexpr float min_pt = 30, hard_pt = 50, max_pt = 1000, max_eta = 2;
// Up to `max_pt`, the stock cards tag over a quarter of b jets, so one file in a million has this
// many without a tag.
constexpr int many_b_jets = 50;
// Medium tags pass about 1% of light jets, and loose ones 10%.
constexpr double most_medium_rate = 0.04;
constexpr double negligible_chance = 1e-6;

/// Chernoff's bound on the chance that so many pass, or more, if the true rate is `rate`.
double chance_of_excess(int passed, int total, double rate) {
  const double expected = rate * total, failed = total - passed;
  if (passed <= expected) return 1;
  return std::exp(-passed * std::log(passed / expected) -
                  (failed > 0 ? failed * std::log(failed / (total - expected)) : 0));
}

std::string share(int passed, int total) {
  return total ? std::format("{:.1f}% of {}", 100.0 * passed / total, total) : "none seen";
}

}  // namespace

BTagRates BTagRates::measure(const DelphesFile& file, const std::string& branch) {
  const BranchSpec spec = branches::jets(branch);
  std::vector<LeafSpec> leaves{{spec, "PT"}, {spec, "Eta"}, {spec, "BTag", kUInt_t}};
  BTagRates rates;
  if (!std::ranges::all_of(leaves, [&](auto& leaf) { return file.contents().has(leaf); })) {
    return rates;
  }
  const LeafSpec flavour_leaf{spec, "Flavor", kUInt_t};
  const bool has_leaf = file.contents().has(flavour_leaf);
  if (has_leaf) leaves.push_back(flavour_leaf);

  LeafReaders readers(file);
  std::vector<LeafValues> values;
  for (std::int64_t entry = 0; entry < std::min(file.entries(), events_looked_at); ++entry) {
    values.clear();
    for (const LeafSpec& leaf : leaves) values.push_back(readers[leaf][entry]);
    // The event loop names an entry whose leaves differ in length.
    for (std::size_t i = 0; i < std::ranges::min(values, {}, &LeafValues::size).size; ++i) {
      const unsigned bits = values[2].as<unsigned>()[i];
      rates.bits_seen |= bits;
      if (!has_leaf) continue;
      const unsigned flavour = values[3].as<unsigned>()[i];
      rates.has_flavours |= flavour != 0;
      const float pt = values[0].as<float>()[i];
      if (!(std::abs(values[1].as<float>()[i]) < max_eta)) continue;
      rates.hard_jets += pt > hard_pt;
      if (!(min_pt < pt && pt < max_pt)) continue;
      const auto count = flavour == 5   ? &FlavourCounts::b
                         : flavour == 4 ? &FlavourCounts::c
                                        : &FlavourCounts::light;
      ++(rates.jets.*count);
      for (unsigned left = bits; left; left &= left - 1) {
        ++(rates.tagged[std::countr_zero(left)].*count);
      }
    }
  }
  return rates;
}

bool BTagRates::misses_b_jets(int bit) const { return jets.b >= many_b_jets && !is_seen(bit); }

bool BTagRates::is_looser_than_another(int bit) const {
  const int passed = tagged[bit].light;
  // Without flavours, b jets count as light ones.
  if (!has_flavours || chance_of_excess(passed, jets.light, most_medium_rate) > negligible_chance) {
    return false;
  }
  for (int other = 0; other < std::ssize(tagged); ++other) {
    if (is_seen(other) && 2 * tagged[other].light < passed) return true;
  }
  return false;
}

std::string BTagRates::describe(int bit) const {
  if (!has_flavours) return "no rates, as the jets have no Flavor";
  return std::format("b {}, c {}, light {}", share(tagged[bit].b, jets.b),
                     share(tagged[bit].c, jets.c), share(tagged[bit].light, jets.light));
}

}  // namespace toptag
