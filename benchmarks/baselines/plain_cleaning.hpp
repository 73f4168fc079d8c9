// Pile-up removal with FastJet and fjcontrib, as docs/pile-up.md describes it.
#pragma once

#include <fastjet/contrib/ConstituentSubtractor.hh>
#include <fastjet/contrib/SoftKiller.hh>
#include <numbers>

inline double median_density(const std::vector<fastjet::PseudoJet>& particles, double low,
                             double high, int strips) {
  const double width = (high - low) / strips, sector = std::numbers::pi / 4;
  std::vector<double> cells(16 * strips);
  for (const auto& p : particles) {
    if (std::abs(p.rap()) < low || std::abs(p.rap()) >= high) continue;
    const int strip = 2 * int((std::abs(p.rap()) - low) / width) + (p.rap() < 0);
    cells[8 * strip + int(p.phi() / sector) % 8] += p.pt();
  }
  std::ranges::sort(cells);
  return (cells[8 * strips - 1] + cells[8 * strips]) / 2 / (width * sector);
}

inline std::vector<fastjet::PseudoJet> subtracted(const std::vector<fastjet::PseudoJet>& neutrals) {
  using std::numbers::pi;
  const double rho[]{median_density(neutrals, 0, 1.5, 2), median_density(neutrals, 1.5, 2.5, 1),
                     median_density(neutrals, 2.5, 4, 1)};
  std::vector<fastjet::PseudoJet> ghosts;
  for (double eta = -3.875; eta < 4; eta += 0.25) {
    const double pt = rho[(std::abs(eta) > 1.5) + (std::abs(eta) > 2.5)] * 0.25 * 2 * pi / 25;
    for (int i = 0; i < 25 && pt > 0; ++i) {
      ghosts.push_back(fastjet::PtYPhiM(pt, eta, (i + 0.5) * 2 * pi / 25 - pi));
    }
  }
  fastjet::contrib::ConstituentSubtractor subtractor;
  subtractor.set_alpha(1);
  subtractor.set_max_distance(0.5);
  auto left = subtractor.do_subtraction(neutrals, ghosts);
  std::erase_if(left, [](auto& p) { return p.pt() < 1e-6; });
  return left;
}

/// `method` is "subtract", or the side of SoftKiller's cells.
inline std::vector<fastjet::PseudoJet> cleaned(const std::vector<fastjet::PseudoJet>& neutrals,
                                               const std::string& method) {
  if (method == "subtract") return subtracted(neutrals);
  return fastjet::contrib::SoftKiller(2.5, std::stod(method))(neutrals);
}
