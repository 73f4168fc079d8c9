// Where tracks meet. Lengths are in mm, and a flight is measured across the beam.
#pragma once

#include "kinematics/particle.hpp"

namespace toptag {

/// A track near the beam, or a straight line from the primary vertex.
struct Trajectory {
  explicit Trajectory(const Constituent& track);
  explicit Trajectory(const FourVector& direction);

  double phi, slope;  ///< The slope is dz over the flight.
  double d0 = 0, dz = 0, d0_variance = 0, dz_variance = 0;
  double bend = 0;  ///< Its sideways shift over the squared flight.
};

struct Crossing {
  double flight;        ///< Negative behind the primary vertex.
  double significance;  ///< The flight over its error.
  double chi2;          ///< Of the hypothesis that the two meet, with one degree of freedom.
};

/// For two trajectories of one jet, of which at least one has errors.
Crossing crossing_of(const Trajectory& a, const Trajectory& b);

}  // namespace toptag
