#pragma once

#include "formats/jet_batch.hpp"

namespace toptag {

/// A copy as another event might have given it, which keeps a network from learning single jets by
/// heart. Its soft hadrons are reshuffled and all constituents smeared, by a `strength` of up to 1.
/// Some jets get what cleaning leaves of pile-up, and half are mirrored with all charges reversed.
JetBatch smeared(const JetBatch& jets, std::uint64_t seed, float strength);

}  // namespace toptag
