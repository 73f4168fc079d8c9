// What to tell the owner of a file that lacks something.
#pragma once

#include "delphes/contents.hpp"

namespace toptag {

/// Names all of the `needed` leaves that are missing, and how to get them. Empty if none is.
std::string missing_parts(std::span<const LeafSpec> needed, const Contents& contents);

}  // namespace toptag
