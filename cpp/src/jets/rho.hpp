// Densities of soft pT, in GeV for each unit of eta times phi.
#pragma once

#include <array>
#include <span>

#include "toptag/jet_definition.hpp"

namespace toptag {

/// A band of |eta|, with so many strips on each side of the detector.
struct EtaBand {
  double low, high;
  int strips;
};
inline constexpr EtaBand central_band{0, max_abs_eta, 2};

/// The pT in each cell of a band, whose strips have eight sectors in phi.
class PtGrid {
 public:
  explicit PtGrid(EtaBand band = central_band) : band_(band) {}

  /// Ignores a constituent outside the band.
  void add(const Constituent& constituent);
  /// A few hard jets leave it as it is.
  double median() const;
  /// Even the many jets of a busy event leave a quarter of the cells alone. Pile-up does not.
  double lower_quartile() const;

 private:
  static constexpr int sectors = 8, max_strips = 2;
  int cell_count() const { return 2 * band_.strips * sectors; }
  /// That of the cell which has so many emptier ones.
  double density(int place) const;

  EtaBand band_;
  std::array<double, 2 * max_strips * sectors> cells_{};
};

/// The median within |eta| < 2.
double median_rho(std::span<const Constituent> constituents);

}  // namespace toptag
