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
  /// What a jet must hold to contain it. It is empty for a decay that no jet counts as containing,
  /// and nothing if the record has lost the decay.
  std::optional<std::vector<Axis>> prongs;

  bool is_matched(Axis jet, double radius) const { return distance(axis, jet) < radius; }
  bool is_contained(Axis jet, double radius) const;
};

/// An event's heavy particles, or nothing if its record cannot tell.
using EventTruth = std::optional<std::vector<HeavyParticle>>;

struct JetTruth {
  Origin origin = Origin::unknown;
  bool contained = false;  ///< Whether the prongs of that particle lie in the jet too.

  bool contains(Origin particle) const { return contained && origin == particle; }
};

/// Whether these identities alone show that the event has no heavy particle.
bool rules_out_heavy_particles(std::span<const std::int32_t> pid);
/// What the record's links to daughters give. Nothing if they are missing or stale. It needs
/// neither statuses nor mothers.
EventTruth follow_daughters(const ParticleRecord& record);
/// The tops, W, Z and H as they decay, from any record. No content of it makes this throw.
EventTruth find_heavy_particles(const ParticleRecord& record);
JetTruth truth_of(Axis jet, double radius, const EventTruth& heavy);

}  // namespace toptag
