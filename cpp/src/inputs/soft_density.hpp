#pragma once

#include "toptag/jet.hpp"

namespace toptag {

/// The density of soft pT in a jet's outskirts, in GeV a unit area. It betrays pile-up in a jet
/// that has lost its event.
float soft_density(std::span<const Constituent> constituents, double radius);

}  // namespace toptag
