#ifndef TOPTAG_EXTRACT_HPP
#define TOPTAG_EXTRACT_HPP

#include <optional>
#include <string>
#include <vector>

#include "toptag/jet_definition.hpp"
#include "toptag/run_options.hpp"

namespace toptag {

struct SampleLabel {
  std::string label;  ///< The class of the sample's jets, such as "top" or "qcd".
};

/// In braces, it starts {label, pt_min, pt_max, radius, leading_only}.
struct ExtractSettings : SampleLabel, JetDefinition {
  std::optional<double> xsec;  ///< In pb: what the weights of all events are scaled to add up to.
};

/// Writes the jet file `output`, and returns the JSON record that is stored in it.
std::string extract(const std::vector<std::string>& events, const ExtractSettings& settings,
                    const std::string& output, const RunOptions& options = {});

}  // namespace toptag

#endif
