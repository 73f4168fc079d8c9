#include "inputs/smearing.hpp"

#include <random>

namespace toptag {
namespace {

// The largest changes: to pT as a share of it, and to eta and phi.
constexpr float pt_smearing = 0.08, track_smearing = 0.004, neutral_smearing = 0.018;

}  // namespace

JetBatch smeared(const JetBatch& jets, std::uint64_t seed) {
  std::minstd_rand random(seed);
  std::uniform_real_distribution<float> noise(-1, 1);
  std::vector<std::int32_t> counts;
  std::vector<Constituent> moved;
  for (std::size_t row = 0; row < jets.size(); ++row) {
    const int sign = noise(random) < 0 ? -1 : 1;
    const std::span constituents = jets.jet(row).constituents;
    counts.push_back(constituents.size());
    for (Constituent c : constituents) {
      const float angle = c.charge ? track_smearing : neutral_smearing;
      c.pt *= 1 + pt_smearing * noise(random);
      c.eta += angle * noise(random);
      c.phi += angle * noise(random);
      c.charge *= sign;
      moved.push_back(c);
    }
  }
  JetBatch copy = jets;
  copy.set(std::string(name_of(jets.view())), counts, std::move(moved));
  return copy;
}

}  // namespace toptag
