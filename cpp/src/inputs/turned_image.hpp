// The images that the authors' released ResNets have learnt from.
#pragma once

#include "toptag/network_inputs.hpp"

namespace toptag {

/// As `pixelise`, but each channel is filled first, and then turned by bilinear interpolation.
void pixelise_then_turn(JetViewRef jet, View view, double radius, std::span<float> image);

}  // namespace toptag
