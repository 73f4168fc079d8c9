// A skim by uproot or RDataFrame has plain columns where Delphes has branches of objects.
#pragma once

#include "delphes/stored_tree.hpp"

namespace toptag {

/// Adds a branch for each group of columns such as "Jet.PT", "Jet_PT" or "Jet/Jet.PT".
void gather_columns(StoredTree& tree);

/// Lets the entry's number stand in for a missing Event.Number, and 1 for a missing Event.Weight.
void complete_event_branch(StoredTree& tree, const std::filesystem::path& file);

/// The type that a skim's column is offered as: Delphes' own for all that toptag reads.
EDataType offered_type(const LeafSpec& stored);

}  // namespace toptag
