#include "jets/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/hash.hpp"

namespace toptag {
namespace {

/// In mm, for pT in GeV.
struct Resolution {
  float intrinsic, scattering, power;
  float at(float pt) const { return intrinsic + scattering * std::pow(pt, -power); }
};
struct TrackerRegion {
  float max_abs_eta;
  Resolution d0, dz;
};
// Fits to the tables of Delphes' trackResolution*.tcl, which they follow within 3 to 8% (RMS).
constexpr TrackerRegion cms[]{{0.9, {0.0096, 0.0738, 0.908}, {0.0286, 0.0863, 0.931}},
                              {1.4, {0.0085, 0.0915, 0.918}, {0.0311, 0.1649, 0.936}},
                              {2.5, {0.0122, 0.1447, 1.005}, {0.0707, 0.5626, 1.002}}};
constexpr TrackerRegion atlas[]{{2.5, {0.0107, 0.0487, 1.031}, {0.0451, 0.0697, 0.910}}};

// Tracks further than this from the first guess at the vertex are of decays or other collisions.
constexpr float vertex_reach = 1;

bool is_usable(const Constituent& c) {
  return c.charge != 0 && c.is_measured() && std::isfinite(c.d0 + c.dz + c.d0_error + c.dz_error);
}

/// Two standard normal numbers, which the track's direction seeds.
std::pair<double, double> noise_of(const Constituent& track) {
  const std::uint64_t first = hashed(hashed(0, track.eta), track.phi), second = hashed(first, 0);
  const auto uniform = [](std::uint64_t bits) { return ((bits >> 11) + 1) * 0x1p-53; };
  const double size = std::sqrt(-2 * std::log(uniform(first)));
  const double angle = 2 * std::numbers::pi * uniform(second);
  return {size * std::cos(angle), size * std::sin(angle)};
}

void smear(Constituent& track, std::span<const TrackerRegion> tracker) {
  const auto region = std::ranges::find_if(
      tracker, [&](const TrackerRegion& each) { return std::abs(track.eta) <= each.max_abs_eta; });
  if (region == tracker.end()) return;
  const auto [across, along] = noise_of(track);
  track.d0 += across * (track.d0_error = region->d0.at(track.pt));
  track.dz += along * (track.dz_error = region->dz.at(track.pt));
}

template <class Weight>
float median_dz(std::span<const Constituent> by_dz, Weight weight) {
  double rest = 0;
  for (const Constituent& track : by_dz) rest += weight(track) / 2;
  for (const Constituent& track : by_dz) {
    if ((rest -= weight(track)) <= 0) return track.dz;
  }
  return 0;
}

}  // namespace

Constituent measured(Constituent track, TrackResolution resolution) {
  if (track.charge != 0 && track.pt > 0 && !is_usable(track)) {
    if (resolution == TrackResolution::cms) smear(track, cms);
    if (resolution == TrackResolution::atlas) smear(track, atlas);
  }
  if (!is_usable(track) || resolution == TrackResolution::none)
    track.d0 = track.dz = track.d0_error = track.dz_error = 0;
  return track;
}

float primary_vertex(std::span<const Constituent> event, TrackResolution resolution) {
  std::vector<Constituent> tracks;
  for (const Constituent& each : event) {
    if (each.from_pile_up || !(each.pt > 0)) continue;
    const Constituent track = measured(each, resolution);
    if (is_usable(track)) tracks.push_back(track);
  }
  std::ranges::sort(tracks, {}, &Constituent::dz);
  // The cap keeps one hard track from a decay from deciding, and pile-up is softer than it.
  const float guess = median_dz(
      tracks, [](const Constituent& track) { return std::pow(std::min(track.pt, 10.0f), 2); });
  return median_dz(tracks, [&](const Constituent& track) {
    return std::abs(track.dz - guess) < vertex_reach ? 1.0 / track.dz_error : 0;
  });
}

void measure_tracks(std::span<Jet> jets, std::span<const Constituent> event,
                    TrackResolution resolution) {
  float vertex = NAN;
  for (Jet& jet : jets) {
    for (Constituent& track : jet.eflow.constituents) {
      track = measured(track, resolution);
      if (!is_usable(track)) continue;
      if (std::isnan(vertex)) vertex = primary_vertex(event, resolution);
      track.dz -= vertex;
    }
  }
}

}  // namespace toptag
