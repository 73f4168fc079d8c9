// relu(BN(x) + shortcut) in training, in two passes over memory each way where Torch takes five.
#pragma once

#include <cstddef>
#include <cstdint>

namespace toptag::normalisation {

/// Tensors are flat with the channel last, and taken in rows of this length. The number of channels
/// divides it, and values for each channel are repeated to fill it.
inline constexpr std::size_t row = 64;

/// `T` is float, or the bits of a bfloat16. A gradient is masked where the output `y` is 0.
template <class T>
struct Kernels {
  /// Adds the sums of x and of x * x to `sums`, laid out as [2][row].
  void (*moments)(std::size_t rows, const T* x, double* sums);
  /// y = relu(factors[0] * x + factors[1] + shortcut). The shortcut may be null.
  void (*apply)(std::size_t rows, const T* x, const T* shortcut, const float* factors, T* y);
  /// Adds the sums of the masked gradient g and of g * x to `sums`.
  void (*gradient_moments)(std::size_t rows, const T* x, const T* y, const T* d_y, double* sums);
  /// d_x = factors[0] * x + factors[1] + factors[2] * g, and d_shortcut = g unless that is null.
  void (*apply_gradient)(std::size_t rows, const T* x, const T* y, const T* d_y,
                         const float* factors, T* d_x, T* d_shortcut);
};

}  // namespace toptag::normalisation
