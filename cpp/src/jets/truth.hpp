// Heavy particles in a generator's record, and which of them a jet holds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formats/classes.hpp"
#include "kinematics/particle.hpp"

namespace toptag {

struct HeavyParticle {
  Origin kind;
  FourVector p;
  Axis axis;
  std::array<Axis, 3> quarks{};  ///< Of a hadronic top.

  bool is_matched(Axis jet, double radius) const { return distance(axis, jet) < radius; }
  bool is_contained(Axis jet, double radius) const;
};

/// An event's heavy particles, or nothing if its record cannot tell.
using EventTruth = std::optional<std::vector<HeavyParticle>>;

struct JetTruth {
  Origin origin = Origin::unknown;
  bool contained = false;
  bool matched() const { return origin == Origin::hadronic_top; }
};

/// Whether the rest of the record is worth reading.
bool has_heavy_particles(std::span<const std::int32_t> pid);
/// The decaying tops, and the last copies of W, Z and H. Throws for a skimmed record.
EventTruth find_heavy_particles(const ParticleRecord& record);
JetTruth truth_of(Axis jet, double radius, const EventTruth& heavy);

}  // namespace toptag
