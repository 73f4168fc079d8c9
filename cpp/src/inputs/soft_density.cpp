#include "inputs/soft_density.hpp"

#include "kinematics/particle.hpp"

namespace toptag {

// The median over the sectors of a ring, which a few prongs leave as it is.
float soft_density(std::span<const Constituent> constituents, double radius) {
  using std::numbers::pi;
  constexpr int sectors = 7;
  FourVector sum;
  for (const Constituent& c : constituents) sum = sum + Particle(c).p;
  const Axis axis = sum.axis();
  std::array<double, sectors> ring{};
  for (const Constituent& c : constituents) {
    const double x = c.eta - axis.rap, y = std::remainder(c.phi - axis.phi, 2 * pi);
    if (!(std::hypot(x, y) > radius / 2 && std::hypot(x, y) < radius)) continue;
    ring[int((std::atan2(y, x) + pi) / (2 * pi) * sectors) % sectors] += c.pt;
  }
  std::ranges::nth_element(ring, ring.begin() + sectors / 2);
  return ring[sectors / 2] / (0.75 * pi * radius * radius / sectors);
}

}  // namespace toptag
