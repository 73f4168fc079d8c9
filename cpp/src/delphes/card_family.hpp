// What the branches of a file tell about the card that made it.
#pragma once

#include "delphes/contents.hpp"

namespace toptag {

/// A branch of small jets that a card b-tags.
struct TaggedBranch {
  static constexpr int in_doubt = -1;

  std::string name;
  int medium_bit = 0;  ///< The bit that about 1% of light jets pass, or fewer.
  int bit_count = 1;
};

/// Cards that name their modules, and set their b-tag bits, alike.
struct CardFamily {
  std::string name;  ///< Such as "a CMS Phase-II card". Empty for the plain cards and unknown ones.

  /// The preferred one comes first.
  std::vector<TaggedBranch> tagged{{"Jet"}};
  /// Branches of small jets that these cards write without tagging them.
  std::vector<std::string> untagged;

  /// The module arrays that the TreeWriter must write. `tracks`, `photons` and `hadrons` are empty
  /// where they differ within the family, and `puppi` where it does not run PUPPI.
  std::string tracks = branches::track.source, photons = branches::photon.source,
              hadrons = branches::hadron.source, towers = branches::tower.source,
              jets = branches::jets().source, puppi;
  /// What else it takes to get the towers.
  std::string tower_advice;

  /// Why no line in the TreeWriter can help, and what to do instead.
  std::string unsuited;
};

CardFamily card_family(const Contents& contents);

}  // namespace toptag
