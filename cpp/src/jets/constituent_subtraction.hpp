#pragma once

#include <vector>

#include "toptag/jet.hpp"

namespace toptag {

/// Pile-up is subtracted up to this |eta|. No jet that toptag selects reaches further.
inline constexpr double subtracted_abs_eta = 4;

/// Takes the constituents' own median density away from them, by event-wide constituent
/// subtraction (arXiv:1905.03470), and removes those that are used up. It gives the result of
/// fjcontrib's ConstituentSubtractor. All must lie within `subtracted_abs_eta`, with |phi| <= pi.
void subtract_median_density(std::vector<Constituent>& constituents);

}  // namespace toptag
