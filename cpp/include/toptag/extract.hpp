#ifndef TOPTAG_EXTRACT_HPP
#define TOPTAG_EXTRACT_HPP

#include <optional>
#include <string>
#include <vector>

#include "toptag/run_options.hpp"
#include "toptag/tagger.hpp"

namespace toptag {

inline constexpr int jet_file_format = 1;
/// The JSON text that `toptag generate` stores in a Delphes file.
inline constexpr const char* generation_record = "toptag_generation";

struct ExtractSettings {
  std::string label;  ///< "top" or "qcd".
  double pt_min = 0, pt_max = 0;
  double radius = JetSettings{}.radius;
  bool leading_only = false;
  std::string constituents;  ///< "eflow", "tower", "both", or empty for all that the files have.
  BTagSource btag;
  std::optional<double> xsec;  ///< In pb: what the weights of all events are scaled to add up to.
};

/// Writes the jet file `output`, and returns the JSON record that is stored in it.
std::string extract(const std::vector<std::string>& events, const ExtractSettings& settings,
                    const std::string& output, const RunOptions& options = {});

}  // namespace toptag

#endif
