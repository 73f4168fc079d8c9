#pragma once

#include "toptag/jet.hpp"

namespace toptag {

/// Whether over 80% of the jet's pT is one isolated electron, muon or photon. Towers cannot tell.
bool is_lepton_or_photon(const Jet& jet);

}  // namespace toptag
