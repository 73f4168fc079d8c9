#include "inputs/trajectory.hpp"

namespace toptag {
namespace {

// Files do not record their magnetic field. This is for 3 T, between ATLAS's and CMS's, in GeV/mm.
constexpr double curvature_times_pt = 0.3 * 3 / 1000, field_uncertainty = 0.3;
constexpr double angle_uncertainty = 2e-4;
// Tracks that are nearly parallel are taken to meet within about this flight.
constexpr double longest_flight = 500;

double squared(double x) { return x * x; }

}  // namespace

Trajectory::Trajectory(const Constituent& track)
    : phi(track.phi),
      slope(std::sinh(track.eta)),
      d0(track.d0),
      dz(track.dz),
      d0_variance(squared(track.d0_error)),
      dz_variance(squared(track.dz_error)),
      bend(-track.charge * curvature_times_pt / (2 * track.pt)) {}

Trajectory::Trajectory(const FourVector& direction)
    : phi(std::atan2(direction.py, direction.px)), slope(direction.pz / direction.pt()) {}

// The gaps between the two, sideways and along the beam, change about linearly with the flight. The
// bend is allowed for in a second fit, about the flight that the first has found.
Crossing crossing_of(const Trajectory& a, const Trajectory& b) {
  using std::numbers::pi;
  double angle = a.phi - b.phi;
  if (std::abs(angle) > pi) angle -= std::copysign(2 * pi, angle);
  const double bend = a.bend - b.bend, rise = a.slope - b.slope, along = a.dz - b.dz;
  Crossing found{};
  for (int fit = 0; fit < 2; ++fit) {
    const double bent = bend * squared(found.flight),
                 blur = squared(angle_uncertainty * found.flight);
    const double across = b.d0 - a.d0 - bent, turn = angle + 2 * bend * found.flight;
    const double across_weight =
        1 / (a.d0_variance + b.d0_variance + squared(field_uncertainty * bent) + blur);
    const double along_weight = 1 / (a.dz_variance + b.dz_variance + blur);
    const double precision =
        across_weight * turn * turn + along_weight * rise * rise + 1 / squared(longest_flight);
    const double flight =
        -(across_weight * turn * across + along_weight * rise * along) / precision;
    found = {flight, flight * std::sqrt(precision),
             across_weight * squared(across + turn * flight) +
                 along_weight * squared(along + rise * flight)};
  }
  return found;
}

}  // namespace toptag
