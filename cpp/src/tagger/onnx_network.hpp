#pragma once

#include "scoring/scorer.hpp"

namespace Ort {
struct Session;
}

namespace toptag {

/// An ONNX model in ONNX Runtime. It runs on the calling thread.
class OnnxNetwork final : public NetworkRunner {
 public:
  /// The model gives `outputs` probabilities for each jet.
  OnnxNetwork(const std::string& model, const InputBuilder& builder, std::size_t outputs);
  ~OnnxNetwork() override;

  std::vector<float> probabilities(const JetBatch& jets) const override;

 private:
  const InputBuilder& builder_;
  std::size_t outputs_;
  std::unique_ptr<Ort::Session> session_;
};

}  // namespace toptag
