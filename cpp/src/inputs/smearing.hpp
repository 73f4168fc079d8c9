#pragma once

#include "formats/jet_batch.hpp"

namespace toptag {

/// A copy as another detector might have seen it, which keeps a network from learning single jets
/// by heart. Its constituents are smeared within about a resolution, some jets get what cleaning
/// leaves of pile-up, and half are mirrored in azimuth with all charges reversed.
JetBatch smeared(const JetBatch& jets, std::uint64_t seed);

}  // namespace toptag
