#ifndef TOPTAG_TRUTH_HPP
#define TOPTAG_TRUTH_HPP

#include <cstdint>
#include <span>

namespace toptag {

/// What lies in a jet. Of several, the first in this order is named. Files store the codes.
enum class Origin : std::int8_t { hadronic_top, leptonic_top, higgs, z, w, other, unknown };

/// The columns of Delphes' Particle branch. Those that are filled are all of one length.
struct ParticleRecord {
  std::span<const std::int32_t> pid, d1, d2;
  std::span<const float> px, py, pz, e;
  /// These may stay empty. They help where particles were filtered out, or name no daughters.
  std::span<const std::int32_t> status = {}, m1 = {}, m2 = {};
};

}  // namespace toptag

#endif
