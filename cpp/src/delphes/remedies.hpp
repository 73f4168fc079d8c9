// What to tell the owner of a file that lacks something.
#pragma once

#include "delphes/contents.hpp"

namespace toptag {

struct CardFamily;

/// Names all of the `needed` leaves that are missing, and how to get them. Empty if none is.
std::string missing_parts(std::span<const LeafSpec> needed, const Contents& contents);

/// Which card the input seems to come from, and why that is of no use if so.
std::string family_statement(const CardFamily& family);
/// For an input in which no small jet is b-tagged.
std::string how_to_get_btags();
/// Such as "one of: Jet, JetPUPPI, none".
std::string btag_branch_choices(const Contents& contents);

}  // namespace toptag
