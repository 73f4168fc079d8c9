#include "tagger/onnx_network.hpp"

#include <algorithm>
#include <limits>

#include "tagger/onnx_operators.hpp"
#include "toptag/clusters.hpp"
#include "toptag/error.hpp"
#include "toptag/network_inputs.hpp"

namespace toptag {
namespace {

using Shape = std::vector<std::int64_t>;

// On Zen 5, 8 and 32 are each about 2% slower.
constexpr std::size_t cluster_batch = 16;

Ort::Session open_session(const std::string& model) {
  // Never destroyed: a macro's taggers can outlive this library's static objects.
  static const auto* environment = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "toptag");
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1)
      .SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL)
      .Add(fused_operators());
  return {*environment, model.data(), model.size(), options};
}

Ort::Value as_tensor(std::span<float> values, const Shape& shape) {
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  return Ort::Value::CreateTensor(memory, values.data(), values.size(), shape.data(), shape.size());
}

}  // namespace

struct OnnxNetwork::Runtime {
  Ort::Session session;
  std::string first_input = session.GetInputNames().at(0);

  void run(std::span<const char* const> names, std::span<const Ort::Value> inputs,
           std::span<float> probabilities) {
    const char* output = "probability";
    const auto results = session.Run({}, names.data(), inputs.data(), names.size(), &output, 1);
    const auto kind = results[0].GetTensorTypeAndShapeInfo();
    if (kind.GetElementCount() != probabilities.size() ||
        kind.GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) {
      throw Error("The tagger's model.onnx gives no probability. Copy or train it again.");
    }
    std::copy_n(results[0].GetTensorData<float>(), probabilities.size(), probabilities.begin());
  }

  void run_image(const JetView& jet, View view, double radius, std::span<float, 1> probability) {
    const std::int64_t channels = image_channels(view);
    std::vector<float> image(channels * image_pixels);
    pixelise(jet, view, radius, image);
    run(std::array{"images"}, std::array{as_tensor(image, {1, channels, image_side, image_side})},
        probability);
  }

  void run_graph(const JetView& jet, std::span<float, 1> probability) {
    const std::size_t nodes = std::min(jet.constituents.size(), graph_nodes);
    float momenta[4 * graph_nodes], charges[graph_nodes];
    bool mask[graph_nodes];
    const GraphSlots slots{{momenta, 4 * nodes}, {charges, nodes}, {mask, nodes}};
    pad_graph(jet, slots);
    const std::int64_t n = nodes;
    run(std::array{"momenta", "charges"},
        std::array{as_tensor(slots.momenta, {n, 4}), as_tensor(slots.charges, {n})}, probability);
  }

  void run_clusters(std::span<const Input> jets, std::span<float> probabilities) {
    const Ort::AllocatorWithDefaultOptions allocator;
    std::vector<Ort::Value> tensors;
    for (const auto& shape : clusters::shapes(jets.size())) {
      tensors.push_back(Ort::Value::CreateTensor<float>(allocator, shape.data(), shape.size()));
    }
    const auto data = [&](std::size_t i) { return tensors[i].GetTensorMutableData<float>(); };
    const clusters::Slots slots{data(0), data(1), data(2), data(3)};
    for (std::size_t i = 0; i < jets.size(); ++i) {
      clusters::describe(*jets[i].view, jets[i].bjets, slots.of_row(i));
    }
    run(clusters::input_names, tensors, probabilities);
  }
};

OnnxNetwork::OnnxNetwork(const std::string& model, View view, double radius)
    : view_(view), radius_(radius), runtime_(new Runtime{open_session(model)}) {}

OnnxNetwork::~OnnxNetwork() = default;

std::vector<float> OnnxNetwork::probabilities(std::span<const Input> jets) const {
  std::vector<float> found(jets.size());
  const bool batched = runtime_->first_input == clusters::input_names[0];
  for (std::size_t first = 0; first < jets.size(); first += batched ? cluster_batch : 1) {
    const std::span rest = std::span(found).subspan(first);
    if (batched) {
      const std::size_t size = std::min(cluster_batch, rest.size());
      runtime_->run_clusters(jets.subspan(first, size), rest.first(size));
    } else if (runtime_->first_input == "images") {
      runtime_->run_image(*jets[first].view, view_, radius_, rest.first<1>());
    } else if (!jets[first].view->constituents.empty()) {
      runtime_->run_graph(*jets[first].view, rest.first<1>());
    }
  }
  for (std::size_t i = 0; i < jets.size(); ++i) {
    if (jets[i].view->constituents.empty()) found[i] = std::numeric_limits<float>::quiet_NaN();
  }
  return found;
}

}  // namespace toptag
