// "Ghosts" on a grid carry the pile-up's pT. Pairs of a particle and a ghost cancel each other's
// pT, in the order of pT times squared distance.
#include "jets/constituent_subtraction.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <queue>

#include "jets/rho.hpp"

namespace toptag {
namespace {

using std::numbers::pi;

// Trackers usually end at 2.5, beyond which charged pile-up counts as neutral.
constexpr EtaBand bands[]{{0, 1.5, 2}, {1.5, 2.5, 1}, {2.5, subtracted_abs_eta, 1}};
constexpr int rows = 32, columns = 25;
constexpr double row_width = 2 * subtracted_abs_eta / rows, column_width = 2 * pi / columns;
// A shorter reach leaves pile-up in jets, and a longer one eats into them; see docs/pile-up.md.
constexpr double reach = 0.5;
constexpr int cells_in_reach = 2;

double row_eta(int row) { return (row + 0.5) * row_width - subtracted_abs_eta; }

using Ghosts = std::array<double, rows * columns>;

Ghosts ghosts_for(std::span<const Constituent> constituents) {
  Ghosts ghosts;
  for (const EtaBand& band : bands) {
    PtGrid grid(band);
    for (const Constituent& constituent : constituents) grid.add(constituent);
    const double pt = grid.median() * row_width * column_width;
    for (int row = 0; row < rows; ++row) {
      const double eta = std::abs(row_eta(row));
      if (band.low < eta && eta < band.high) std::fill_n(&ghosts[row * columns], columns, pt);
    }
  }
  return ghosts;
}

struct Pair {
  double cost;
  int particle, ghost;
  auto operator<=>(const Pair&) const = default;
};

/// The particle with the nearest ghost that is left, or with the ghost -1.
Pair nearest_pair(const Constituent& c, int particle, const Ghosts& ghosts) {
  const int own_row = (c.eta + subtracted_abs_eta) / row_width;
  const int own_column = (c.phi + pi) / column_width;
  Pair pair{reach * reach, particle, -1};
  const int last_row = std::min(own_row + cells_in_reach, rows - 1);
  for (int row = std::max(own_row - cells_in_reach, 0); row <= last_row; ++row) {
    const double along = c.eta - row_eta(row);
    for (int column = own_column - cells_in_reach; column <= own_column + cells_in_reach;
         ++column) {
      const double around = c.phi + pi - (column + 0.5) * column_width;
      const double apart = along * along + around * around;
      const int ghost = row * columns + (column + columns) % columns;
      if (apart < pair.cost && ghosts[ghost] > 0) pair = {apart, particle, ghost};
    }
  }
  pair.cost *= c.pt;
  return pair;
}

}  // namespace

void subtract_median_density(std::vector<Constituent>& constituents) {
  Ghosts ghosts = ghosts_for(constituents);
  std::vector<double> left;
  // Only each particle's next pair waits, so most pairs are never looked at.
  std::priority_queue<Pair, std::vector<Pair>, std::greater<>> waiting;
  const auto offer = [&](int particle) {
    const Pair pair = nearest_pair(constituents[particle], particle, ghosts);
    if (pair.ghost >= 0) waiting.push(pair);
  };
  for (const Constituent& constituent : constituents) {
    offer(left.size());
    left.push_back(constituent.pt);
  }
  while (!waiting.empty()) {
    const auto [cost, particle, ghost] = waiting.top();
    waiting.pop();
    const double cancelled = std::min(left[particle], ghosts[ghost]);
    ghosts[ghost] -= cancelled;
    if ((left[particle] -= cancelled) > 0) offer(particle);
  }
  for (std::size_t i = 0; i < left.size(); ++i) constituents[i].pt = left[i];
  // Rounding can leave a crumb where a ghost was made from the very particle that it cancels.
  std::erase_if(constituents, [](const Constituent& c) { return c.pt < 1e-6; });
}

}  // namespace toptag
