#ifndef TOPTAG_TAG_HPP
#define TOPTAG_TAG_HPP

#include <string>
#include <vector>

#include "toptag/run_options.hpp"
#include "toptag/tagger.hpp"

namespace toptag {

struct TagSettings : JetChoice {
  /// Of files that a tagger was trained on, score only the test split, instead of refusing them.
  bool held_out = false;
  /// Fill `origin` and `contained`. Reading the generator's record takes time.
  bool truth = true;
};

struct TagSummary {
  std::vector<std::string> outputs;  ///< One for each input.
  std::int64_t events = 0, withheld_events = 0;
  /// Those from which pile-up was removed, and those in which it was left.
  std::int64_t cleaned_events = 0, uncleaned_events = 0;
  std::int64_t leptons_and_photons = 0;  ///< Fat jets that were left out as such.
  std::int64_t jets = 0, scored = 0, out_of_range = 0, without_view = 0;
  std::vector<std::int64_t> passed;  ///< For each of the taggers' working points.
  /// For each input, the weight of its scored events: 1, or about 5 for a held-out test split.
  std::vector<double> held_out_weights;
  std::vector<BTagSource> btags;  ///< That of each input.
  /// For each input, whether the taggers read its impact parameters, and its b-tags.
  std::vector<bool> read_tracks, read_btags;
};

/// Writes the friend tree "toptag" for each input, into the folder `output`. For a single input,
/// `output` is the file itself, unless it ends in "/" or is an empty folder.
/// The taggers must share their jet definition and not overlap in pT.
TagSummary tag(const std::vector<std::string>& events, const std::vector<Tagger>& taggers,
               const std::string& output, const TagSettings& settings = {},
               const RunOptions& options = {});

}  // namespace toptag

#endif
