#ifndef TOPTAG_DATAFRAME_HPP
#define TOPTAG_DATAFRAME_HPP

#include <ROOT/RDataFrame.hxx>
#include <string>
#include <vector>

#include "toptag/tagger.hpp"

namespace toptag {

/// A data frame of Delphes files or glob patterns. It needs no libDelphes, and is right across
/// Delphes versions.
///
/// Each member of a branch that is a number, such as "Jet.PT", is an RVec column, and "Jet_size" is
/// the number of the branch's objects. Throws toptag::Error for a file that cannot be read.
ROOT::RDF::RNode delphes_frame(const std::vector<std::string>& files);
inline ROOT::RDF::RNode delphes_frame(const std::string& file) {
  return delphes_frame(std::vector{file});
}
inline ROOT::RDF::RNode delphes_frame(std::initializer_list<std::string> files) {
  return delphes_frame(std::vector(files));
}

/// Defines the event's tagged fat jets on a data frame of a Delphes tree.
///
/// `name` becomes a std::vector<TaggedJet>. Each per-jet column of the friend tree is defined too,
/// with `name` and "_" before it: real numbers as RVecF, and the rest as RVecI.
ROOT::RDF::RNode define_jets(ROOT::RDF::RNode frame, const Tagger& tagger = {},
                             const std::string& name = "fat", const JetChoice& choice = {});

}  // namespace toptag

#endif
