#pragma once

#include "formats/jet_batch.hpp"

namespace toptag {

/// A copy whose constituents are smeared within about a detector's resolution, and in which half
/// of the jets have all charges reversed. Training on such copies keeps a network from learning
/// single jets by heart.
JetBatch smeared(const JetBatch& jets, std::uint64_t seed);

}  // namespace toptag
