#pragma once

#include "scoring/scorer.hpp"

namespace toptag {

/// A scorer with the folder's network in ONNX Runtime, and its BDT.
std::shared_ptr<Scorer> load_scorer(std::shared_ptr<const TaggerFolder> folder);

}  // namespace toptag
