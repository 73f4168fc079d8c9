#ifndef TOPTAG_DATAFRAME_HPP
#define TOPTAG_DATAFRAME_HPP

#include <ROOT/RDataFrame.hxx>
#include <string>

#include "toptag/tagger.hpp"

namespace toptag {

/// Defines the event's tagged fat jets on a data frame of a Delphes tree.
///
/// `name` becomes a std::vector<TaggedJet>. `name`_pt, _eta, _phi, _mass and _score become RVecF,
/// and `name`_scored and, for a calibrated tagger, _tight, _medium and _loose become RVecI.
ROOT::RDF::RNode define_jets(ROOT::RDF::RNode frame, const Tagger& tagger = {},
                             const std::string& name = "fat", const JetChoice& choice = {});

}  // namespace toptag

#endif
