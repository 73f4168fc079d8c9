#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "toptag/jet.hpp"

namespace toptag {

/// A tagger's model.onnx in ONNX Runtime. It runs on the calling thread, and any may call it.
class OnnxNetwork {
 public:
  struct Input {
    const JetView* view;
    std::span<const Momentum> bjets;
  };

  OnnxNetwork(const std::string& model, View view, double radius);
  ~OnnxNetwork();

  View view() const { return view_; }
  /// NaN for a jet whose view is empty.
  std::vector<float> probabilities(std::span<const Input> jets) const;

 private:
  struct Runtime;
  View view_;
  double radius_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace toptag
