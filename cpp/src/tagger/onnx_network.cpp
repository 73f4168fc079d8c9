#include "tagger/onnx_network.hpp"

#include <core/session/onnxruntime_cxx_api.h>
#include <core/session/onnxruntime_lite_custom_op.h>

#include "kernels/simd/dispatch.hpp"
#include "toptag/error.hpp"
#include "toptag/network_inputs.hpp"

namespace toptag {
namespace {

template <class T>
using Tensor = Ort::Custom::Tensor<T>;
using Shape = std::vector<std::int64_t>;

/// Stands in for the model's function of the same name, whose body is several times slower.
struct Exchange {
  bool moves;

  Exchange(const OrtApi*, const OrtKernelInfo* info)
      : moves(Ort::ConstKernelInfo(info).GetAttribute<std::int64_t>("moves")) {}

  Ort::Status Compute(const Tensor<double>& x, const Tensor<float>& own, const Tensor<float>& other,
                      const Tensor<float>& weights, Tensor<float>& sums, Tensor<double>& moved) {
    const std::int64_t n = x.NumberOfElement() / 4, stride = pairs::stride;
    if (n < 2 || x.Shape() != Shape{n, 4} || own.Shape() != Shape{n, stride} ||
        other.Shape() != own.Shape() || weights.Shape() != Shape{pairs::weight_rows, stride}) {
      return {"Exchange has inputs of the wrong shape", ORT_INVALID_ARGUMENT};
    }
    const std::size_t count = n * (n - 1);
    const auto scratch = std::make_unique_for_overwrite<double[]>(3 * count + 2 * n);
    double *psi = scratch.get(), *shifts = psi + 2 * count, *psi_sums = shifts + count;
    pairs::invariants(n, x.Data(), psi, psi_sums);
    simd::kernels().float_messages->forward(n, {own.Data(), other.Data(), psi, weights.Data()},
                                            {sums.Allocate(own.Shape()), moves ? shifts : nullptr});
    double* displacements = moved.Allocate(x.Shape());
    if (moves) pairs::displacement(n, x.Data(), shifts, displacements);
    return Ort::Status(nullptr);
  }
};

/// These are never destroyed: a macro's taggers can outlive this library's static objects.
Ort::Session open_session(const std::string& model) {
  static const auto* environment = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "toptag");
  static const auto* domain = [] {
    auto* ours = new Ort::CustomOpDomain("toptag");
    ours->Add(Ort::Custom::CreateLiteCustomOp<Exchange>("Exchange", "CPUExecutionProvider"));
    return ours;
  }();
  Ort::SessionOptions options;
  options.SetIntraOpNumThreads(1).SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL).Add(*domain);
  return {*environment, model.data(), model.size(), options};
}

Ort::Value as_tensor(std::span<float> values, const Shape& shape) {
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
  return Ort::Value::CreateTensor(memory, values.data(), values.size(), shape.data(), shape.size());
}

}  // namespace

struct OnnxNetwork::Runtime {
  Ort::Session session;
  bool reads_images = session.GetInputNames().at(0) == "images";

  float run(std::span<const char* const> names, std::span<const Ort::Value> inputs) {
    const char* output = "probability";
    const auto results = session.Run({}, names.data(), inputs.data(), names.size(), &output, 1);
    const auto kind = results[0].GetTensorTypeAndShapeInfo();
    if (kind.GetElementCount() != 1 ||
        kind.GetElementType() != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT) {
      throw Error("The tagger's model.onnx gives no probability. Copy or train it again.");
    }
    return *results[0].GetTensorData<float>();
  }
};

OnnxNetwork::OnnxNetwork(const std::string& model, View view, double radius)
    : view_(view), radius_(radius), runtime_(new Runtime{open_session(model)}) {}

OnnxNetwork::~OnnxNetwork() = default;

float OnnxNetwork::probability(const Jet& jet) const {
  const JetView& parts = jet.view(view_);
  if (parts.constituents.empty()) return std::numeric_limits<float>::quiet_NaN();
  if (runtime_->reads_images) {
    const std::int64_t channels = image_channels(view_);
    std::vector<float> image(channels * image_pixels);
    pixelise(parts, view_, radius_, image);
    return runtime_->run(std::array{"images"},
                         std::array{as_tensor(image, {1, channels, image_side, image_side})});
  }
  const std::size_t nodes = std::min(parts.constituents.size(), graph_nodes);
  float momenta[4 * graph_nodes], charges[graph_nodes];
  bool mask[graph_nodes];
  const GraphSlots slots{{momenta, 4 * nodes}, {charges, nodes}, {mask, nodes}};
  pad_graph(parts, slots);
  const std::int64_t n = nodes;
  return runtime_->run(std::array{"momenta", "charges"},
                       std::array{as_tensor(slots.momenta, {n, 4}), as_tensor(slots.charges, {n})});
}

}  // namespace toptag
