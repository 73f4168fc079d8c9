#pragma once

#include <Pythia8/FJcore.h>

namespace toptag {

/// How much more often than a plain sample an enriched one should have this jet of partons, whose
/// user indices are their PDG ids. It imitates a top for 3 `prongs`, and a W, Z or H for 2.
/// The partons are yet to radiate below `scale`.
double prong_factor(const fjcore::PseudoJet& jet, int prongs, double scale, bool is_for_training);

}  // namespace toptag
