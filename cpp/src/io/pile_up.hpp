#pragma once

#include "io/event_reader.hpp"
#include "toptag/tagger.hpp"

namespace toptag {

/// Throws if the file's first events have more pile-up than the tagger's working points hold for.
void check_pile_up(const DelphesFile& file, const Tagger& tagger);

}  // namespace toptag
