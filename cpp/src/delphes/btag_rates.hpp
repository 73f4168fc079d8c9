// How often each bit of a branch tags jets of each flavour, in a file's first events.
#pragma once

#include <array>

#include "delphes/delphes_file.hpp"

namespace toptag {

struct FlavourCounts {
  int b = 0, c = 0, light = 0;
};

struct BTagRates {
  /// Of the central jets of moderate pT, for which every card's b-tag works.
  FlavourCounts jets;
  std::array<FlavourCounts, 32> tagged;

  /// Of all jets.
  unsigned bits_seen = 0;
  bool has_flavours = false;
  /// The central jets that are too hard to be pile-up. It is 0 without the leaf Flavor.
  int hard_jets = 0;

  /// Counts nothing if the branch is missing.
  static BTagRates measure(const DelphesFile& file, const std::string& branch);

  bool is_seen(int bit) const { return bits_seen >> bit & 1; }
  /// Whether the bit is beyond doubt no b-tag.
  bool misses_b_jets(int bit) const;
  /// Whether the bit is beyond doubt a loose tag, while another is tighter.
  bool is_looser_than_another(int bit) const;
  /// Such as "b 71% of 120, c 15% of 40, light 1.0% of 400".
  std::string describe(int bit) const;
};

}  // namespace toptag
