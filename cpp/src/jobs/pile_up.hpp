#pragma once

#include "delphes/event_loop.hpp"
#include "toptag/tagger.hpp"

namespace toptag {

/// Throws if a file's first events have more or less pile-up than the taggers' working points hold
/// for.
void check_pile_up(const EventLoop& loop, std::span<const Tagger> taggers, Progress& progress);

}  // namespace toptag
