#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "toptag/run_options.hpp"

namespace toptag {

/// Table 1 of arXiv:2309.01568.
inline constexpr const char* bdt_settings =
    "NTrees=1000:MinNodeSize=5%:MaxDepth=4:BoostType=AdaBoost:AdaBoostBeta=0.1:"
    "UseBaggedBoost=True:BaggedSampleFraction=0.5:SeparationType=GiniIndex:nCuts=40";

struct BdtSample {
  std::vector<std::string> inputs;  ///< None may be constant or hold a NaN.
  std::span<const float> values;    ///< Row-major.
  std::span<const bool> is_signal;
  std::span<const double> weights;
};

/// Trains with TMVA, writes its weights file to `xml`, and returns each input's importance.
std::vector<double> train_bdt(const BdtSample& sample, const std::filesystem::path& xml,
                              const RunOptions& options = {});

}  // namespace toptag
