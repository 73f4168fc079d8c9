// The ResNet's kernels, over batches of images stored as (images, x, y, channels).
// toptag.nn alone calls them, with arrays of the right shapes. They write into their last
// arguments.
#include "conversion.hpp"
#include "simd/dispatch.hpp"

namespace toptag {
namespace {

using normalisation::row;

void convolve(const Exactly<float>& input, const Exactly<float>& filters,
              const Exactly<float>& bias, const std::optional<Exactly<float>>& shortcut,
              Exactly<float> output) {
  const py::gil_scoped_release no_gil;
  for (py::ssize_t i = 0; i < input.shape(0); ++i) {
    simd::kernels().convolve({static_cast<int>(input.shape(1)), static_cast<int>(input.shape(3)),
                              input.data(i), filters.data(), bias.data(),
                              shortcut ? shortcut->data(i) : nullptr, output.mutable_data(i)});
  }
}

template <class Work>
void for_each_image(const py::array& images, int threads, Work work) {
  const std::size_t rows = images.size() / images.shape(0) / row;
  parallel_for(images.shape(0), threads, [&](std::size_t i) { work(i, rows); });
}

/// Each image's sums, as (images, 2, row).
template <class Work>
Exactly<double> sum_each_image(const py::array& images, int threads, Work work) {
  Exactly<double> sums({static_cast<std::size_t>(images.shape(0)), std::size_t{2}, row});
  std::fill_n(sums.mutable_data(), sums.size(), 0);
  for_each_image(images, threads, [&](auto i, auto rows) { work(i, rows, sums.mutable_data(i)); });
  return sums;
}

template <class T>
void bind_normalisation(py::module_& module,
                        const normalisation::Kernels<T>* simd::Kernels::* which) {
  using In = const Exactly<T>&;
  using Maybe = std::optional<Exactly<T>>;
  module.def("norm_moments", [=](int threads, In x) {
    return sum_each_image(x, threads,
                          [&, k = simd::kernels().*which](auto i, auto rows, double* sums) {
                            k->moments(rows, x.data(i), sums);
                          });
  });
  module.def("norm_apply",
             [=](int threads, const Exactly<float>& factors, In x, Maybe shortcut, Exactly<T> y) {
               for_each_image(x, threads, [&, k = simd::kernels().*which](auto i, auto rows) {
                 k->apply(rows, x.data(i), shortcut ? shortcut->data(i) : nullptr, factors.data(),
                          y.mutable_data(i));
               });
             });
  module.def("norm_gradient_moments", [=](int threads, In x, In y, In d_y) {
    return sum_each_image(x, threads,
                          [&, k = simd::kernels().*which](auto i, auto rows, double* sums) {
                            k->gradient_moments(rows, x.data(i), y.data(i), d_y.data(i), sums);
                          });
  });
  module.def("norm_apply_gradient", [=](int threads, const Exactly<float>& factors, In x, In y,
                                        In d_y, Exactly<T> d_x, Maybe d_shortcut) {
    for_each_image(x, threads, [&, k = simd::kernels().*which](auto i, auto rows) {
      k->apply_gradient(rows, x.data(i), y.data(i), d_y.data(i), factors.data(),
                        d_x.mutable_data(i), d_shortcut ? d_shortcut->mutable_data(i) : nullptr);
    });
  });
}

}  // namespace

void bind_resnet(py::module_& module) {
  module.attr("NORM_ROW") = row;
  module.def("convolve", convolve);
  bind_normalisation(module, &simd::Kernels::float_normalisation);
  bind_normalisation(module, &simd::Kernels::bfloat16_normalisation);
}

}  // namespace toptag
