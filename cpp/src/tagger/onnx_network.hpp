#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "toptag/jet.hpp"

namespace toptag {

/// A tagger's model.onnx in ONNX Runtime. It runs on the calling thread, and any may call it.
class OnnxNetwork {
 public:
  OnnxNetwork(const std::string& model, View view, double radius);
  ~OnnxNetwork();

  View view() const { return view_; }
  /// NaN if the jet's view is empty.
  float probability(const Jet& jet) const;

 private:
  struct Runtime;
  View view_;
  double radius_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace toptag
