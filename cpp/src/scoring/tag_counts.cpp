#include "toptag/tag_counts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/text.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace {

/// The chance of each number of tags from `least` on.
std::vector<double> distribution(std::span<const float> chances, int least) {
  if (least < 0) throw Error(text("An event cannot have ", least, " tags. Give 0 or more."));
  std::vector<double> by_count{1};
  for (const double chance : chances) {
    if (std::isnan(chance)) continue;
    if (chance < 0 || chance > 1) {
      throw Error(text(chance, " is no chance. Give a column such as mistag_medium."));
    }
    by_count.push_back(0);
    for (std::size_t count = by_count.size() - 1; count > 0; --count) {
      by_count[count] = by_count[count] * (1 - chance) + by_count[count - 1] * chance;
    }
    by_count[0] *= 1 - chance;
  }
  return {by_count.begin() + std::min<std::size_t>(least, by_count.size()), by_count.end()};
}

}  // namespace

double weight_for_exactly(std::span<const float> chances, int tags) {
  const std::vector from = distribution(chances, tags);
  return from.empty() ? 0 : from[0];
}

// A sum of the small terms keeps the digits that 1 less the large ones would lose.
double weight_for_at_least(std::span<const float> chances, int tags) {
  const std::vector from = distribution(chances, tags);
  return std::reduce(from.begin(), from.end());
}

}  // namespace toptag
