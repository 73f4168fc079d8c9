// From each jet's chance to be tagged, to an event's chance of so many tags.
#ifndef TOPTAG_TAG_COUNTS_HPP
#define TOPTAG_TAG_COUNTS_HPP

#include <span>

namespace toptag {

/// The chance that exactly `tags` of an event's jets are tagged, if each is so independently.
/// A NaN, as a jet without a score has, counts as 0. Throws for a chance outside 0 to 1.
double weight_for_exactly(std::span<const float> chances, int tags);
double weight_for_at_least(std::span<const float> chances, int tags);

}  // namespace toptag

#endif
