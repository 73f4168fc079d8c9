#include "jets/rho.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "toptag/jet_definition.hpp"

namespace toptag {

double median_rho(std::span<const Constituent> constituents) {
  using std::numbers::pi;
  constexpr int strips = 4, sectors = 8;
  constexpr double strip = 2 * max_abs_eta / strips, sector = 2 * pi / sectors;
  std::array<double, strips * sectors> cells{};
  for (const Constituent& c : constituents) {
    if (!(std::abs(c.eta) < max_abs_eta && std::isfinite(c.phi) && c.pt > 0)) continue;
    const double around = (std::abs(c.phi) <= pi ? c.phi : std::remainder(c.phi, 2 * pi)) + pi;
    cells[int((c.eta + max_abs_eta) / strip) * sectors + int(around / sector) % sectors] += c.pt;
  }
  std::ranges::sort(cells);
  return (cells[cells.size() / 2 - 1] + cells[cells.size() / 2]) / 2 / (strip * sector);
}

}  // namespace toptag
