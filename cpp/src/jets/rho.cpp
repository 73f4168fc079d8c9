#include "jets/rho.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace toptag {

using std::numbers::pi;

void PtGrid::add(const Constituent& c) {
  const double strip = (std::abs(c.eta) - band_.low) / (band_.high - band_.low) * band_.strips;
  if (!(strip >= 0 && strip < band_.strips && std::isfinite(c.phi) && c.pt > 0)) return;
  const double around = (std::abs(c.phi) <= pi ? c.phi : std::remainder(c.phi, 2 * pi)) + pi;
  const int sector = int(around * (sectors / (2 * pi))) % sectors;
  cells_[(2 * int(strip) + (c.eta < 0)) * sectors + sector] += c.pt;
}

double PtGrid::density(int place) const {
  auto cells = cells_;
  std::nth_element(cells.begin(), cells.begin() + place, cells.begin() + cell_count());
  return cells[place] / ((band_.high - band_.low) / band_.strips * 2 * pi / sectors);
}

double PtGrid::median() const {
  return (density(cell_count() / 2 - 1) + density(cell_count() / 2)) / 2;
}

double PtGrid::lower_quartile() const { return density(cell_count() / 4); }

double median_rho(std::span<const Constituent> constituents) {
  PtGrid grid;
  for (const Constituent& constituent : constituents) grid.add(constituent);
  return grid.median();
}

}  // namespace toptag
