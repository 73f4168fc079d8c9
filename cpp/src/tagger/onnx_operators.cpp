#include "tagger/onnx_operators.hpp"

#include <core/session/onnxruntime_lite_custom_op.h>

#include <memory>

#include "simd/dispatch.hpp"

namespace toptag {
namespace {

template <class T>
using Tensor = Ort::Custom::Tensor<T>;
using Shape = std::vector<std::int64_t>;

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

/// Of one image. A shortcut without axes is none.
Ort::Status convolve(const Tensor<float>& pixels, const Tensor<float>& /*filters*/,
                     const Tensor<float>& transformed, const Tensor<float>& bias,
                     const Tensor<float>& shortcut, Tensor<float>& output) {
  const Shape& shape = pixels.Shape();
  const int channels = bias.NumberOfElement(), side = shape.size() == 4 ? shape[1] : 0;
  const bool adds = !shortcut.Shape().empty();
  if ((channels != 16 && channels != 32 && channels != 64) || side % 16 ||
      shape != Shape{1, side, side, channels} ||
      transformed.Shape() != Shape{36, channels * channels} ||
      (adds && shortcut.Shape() != shape)) {
    return {"Convolve has inputs of the wrong shape", ORT_INVALID_ARGUMENT};
  }
  simd::kernels().convolve({side, channels, pixels.Data(), transformed.Data(), bias.Data(),
                            adds ? shortcut.Data() : nullptr, output.Allocate(shape)});
  return Ort::Status(nullptr);
}

}  // namespace

const Ort::CustomOpDomain& fused_operators() {
  static const auto* domain = [] {
    constexpr auto provider = "CPUExecutionProvider";
    auto* ours = new Ort::CustomOpDomain("toptag");
    ours->Add(Ort::Custom::CreateLiteCustomOp<Exchange>("Exchange", provider));
    ours->Add(Ort::Custom::CreateLiteCustomOp("Convolve", provider, convolve));
    return ours;
  }();
  return *domain;
}

}  // namespace toptag
