#include "tagger/onnx_network.hpp"

#include <algorithm>
#include <cmath>

#include "tagger/onnx_operators.hpp"

namespace toptag {
namespace {

std::unique_ptr<Ort::Session> open_session(const std::string& model) {
  // Never destroyed: a macro's taggers can outlive this library's static objects.
  static const auto* environment = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "toptag");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1)
      .SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL)
      .Add(fused_operators());
  return std::make_unique<Ort::Session>(*environment, model.data(), model.size(), options);
}

Ort::Value run(Ort::Session& session, const std::vector<Tensor>& tensors) {
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  std::vector<const char*> names;
  std::vector<Ort::Value> inputs;
  for (const auto& [name, shape, size, values] : tensors) {
    names.push_back(name);
    inputs.push_back(
        Ort::Value::CreateTensor(memory, values.get(), size, shape.data(), shape.size()));
  }
  const char* output = "probability";
  return std::move(session.Run({}, names.data(), inputs.data(), names.size(), &output, 1)[0]);
}

}  // namespace

OnnxNetwork::OnnxNetwork(const std::string& model, const InputBuilder& builder, std::size_t outputs)
    : builder_(builder), outputs_(outputs), session_(open_session(model)) {}

OnnxNetwork::~OnnxNetwork() = default;

std::vector<float> OnnxNetwork::probabilities(const JetBatch& jets) const {
  std::vector<float> found(jets.size() * outputs_, NAN);
  std::vector<std::int64_t> filled;
  for (std::size_t row = 0; row < jets.size(); ++row) {
    if (!jets.jet(row).constituents.empty()) filled.push_back(row);
  }
  for (std::span rest = filled; !rest.empty();) {
    const std::span rows = rest.first(std::min(builder_.batch_size, rest.size()));
    rest = rest.subspan(rows.size());
    const Ort::Value result = run(*session_, builder_.build(jets, rows));
    const auto kind = result.GetTensorTypeAndShapeInfo();
    if (kind.GetElementCount() != rows.size() * outputs_ ||
        kind.GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) {
      throw Error("The tagger's model.onnx gives no probability. Copy or train it again.");
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::copy_n(result.GetTensorData<float>() + i * outputs_, outputs_,
                  &found[rows[i] * outputs_]);
    }
  }
  return found;
}

}  // namespace toptag
