// What a jet offers beyond its constituents' momenta and charges.
#pragma once

#include "formats/jet_batch.hpp"

namespace toptag {

struct Offer {
  bool tracks = false;  ///< Measured impact parameters.
  bool btags = false, kinds = false;

  /// Of the names "tracks", "btags" and "kinds". Throws for any other.
  static Offer named(std::span<const std::string> names);
  Offer operator&(const Offer& other) const {
    return {tracks && other.tracks, btags && other.btags, kinds && other.kinds};
  }
  /// Its place in `case_names`.
  std::size_t input_case() const { return tracks + 2 * btags; }
};

/// Each is calibrated by itself, with the kinds if its jets have them.
inline constexpr std::array<std::string_view, 4> case_names{"neither", "tracks", "btags", "both"};

Offer offer_of(const JetBatch& jets, std::size_t row);

/// The chance that a jet loses each. All jets of a batch lose their b-tags together.
struct Withheld {
  double tracks, btags, kinds;
};

/// A copy that offers less, as the same jets of a poorer file would.
JetBatch with_less(const JetBatch& jets, const Withheld& chances, std::uint64_t seed = 0);

}  // namespace toptag
