#include "inputs/offer.hpp"

#include <algorithm>
#include <random>

namespace toptag {

Offer Offer::named(std::span<const std::string> names) {
  const auto has = [&](const char* name) { return std::ranges::count(names, name) > 0; };
  const Offer offer{has("tracks"), has("btags"), has("kinds")};
  if (offer.tracks + offer.btags + offer.kinds != std::ssize(names)) {
    throw std::invalid_argument("a network can be offered only tracks, btags and kinds");
  }
  return offer;
}

Offer offer_of(const JetBatch& jets, std::size_t row) {
  const std::span constituents = jets.jet(row).constituents;
  return {std::ranges::any_of(constituents, &Constituent::is_measured), jets.has(bjets_name),
          std::ranges::any_of(constituents, &Constituent::kind)};
}

JetBatch with_less(const JetBatch& jets, const Withheld& chances, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto happens = [&](double chance) { return std::bernoulli_distribution(chance)(random); };
  JetBatch copy = jets;
  if (happens(chances.btags)) copy.erase(bjets_name);
  if (chances.tracks == 0 && chances.kinds == 0) return copy;
  copy.rebuild<Constituent>(name_of(jets.view()), [&](std::size_t row, auto& kept) {
    const bool loses_tracks = happens(chances.tracks), loses_kinds = happens(chances.kinds);
    for (Constituent c : jets.jet(row).constituents) {
      if (loses_tracks) c.d0 = c.dz = c.d0_error = c.dz_error = 0;
      if (loses_kinds) c.kind = Constituent::unknown;
      kept.push_back(c);
    }
  });
  return copy;
}

}  // namespace toptag
