#pragma once

#include "jets/substructure.hpp"

namespace toptag {

/// The jet's mass after soft drop with beta = 0 and z_cut = 0.1.
double softdrop_mass(const Cluster& jet);

}  // namespace toptag
