#pragma once

#include <span>

#include "toptag/jet.hpp"

namespace toptag {

/// The event's density of soft pT, in GeV for each unit of eta times phi. It is the median over a
/// grid within |eta| < 2, which a few hard jets leave as it is.
double median_rho(std::span<const Constituent> constituents);

}  // namespace toptag
