// The geometry of pairs. It is in double precision, since its differences of squares cancel.
#include "simd/pairs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "simd/dispatch.hpp"

namespace toptag::pairs {
namespace {

constexpr double metric[]{1, -1, -1, -1};

std::size_t pair_index(std::size_t n, std::size_t i, std::size_t j) {
  return i * (n - 1) + j - (j > i);
}

/// The squared distance and the product.
std::array<double, 2> minkowski(const double* a, const double* b) {
  double norm = 0, dot = 0;
  for (int k = 0; k < 4; ++k) {
    norm += metric[k] * (a[k] - b[k]) * (a[k] - b[k]);
    dot += metric[k] * a[k] * b[k];
  }
  return {norm, dot};
}

}  // namespace

void invariants(std::size_t n, const double* x, double* values, double* sums) {
  std::vector<double> row(simd::padded(2 * n));
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      std::ranges::copy(minkowski(x + 4 * i, x + 4 * j), &row[2 * j]);
    simd::kernels().compress(row.data(), 2 * i);
    double total[2]{};
    for (std::size_t j = 0; j < i; ++j) {
      const double psi[]{row[2 * j], row[2 * j + 1]};
      std::ranges::copy(psi, values + 2 * pair_index(n, i, j));
      std::ranges::copy(psi, values + 2 * pair_index(n, j, i));
      for (int k = 0; k < 2; ++k) total[k] += psi[k], sums[2 * j + k] += psi[k];
    }
    std::ranges::copy(total, sums + 2 * i);
  }
}

void invariants_backward(std::size_t n, const double* x, const double* d_values,
                         const double* d_sums, double* d_x) {
  std::fill_n(d_x, 4 * n, 0.0);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double *a = x + 4 * i, *b = x + 4 * j;
      auto slope = minkowski(a, b);
      for (int k = 0; k < 2; ++k) {
        const double d_psi = d_values[2 * pair_index(n, i, j) + k] + d_sums[2 * i + k] +
                             d_values[2 * pair_index(n, j, i) + k] + d_sums[2 * j + k];
        slope[k] = d_psi / (1 + std::abs(slope[k]));
      }
      for (int k = 0; k < 4; ++k) {
        const double apart = 2 * slope[0] * (a[k] - b[k]);
        d_x[4 * i + k] += metric[k] * (slope[1] * b[k] + apart);
        d_x[4 * j + k] += metric[k] * (slope[1] * a[k] - apart);
      }
    }
  }
}

void displacement(std::size_t n, const double* x, const double* shifts, double* moved) {
  for (std::size_t i = 0; i < n; ++i) {
    double total[4]{};
    for (std::size_t j = 0; j < n; ++j) {
      if (j == i) continue;
      const double shift = *shifts++;
      for (int k = 0; k < 4; ++k) {
        const double step = (x[4 * i + k] - x[4 * j + k]) * shift;
        total[k] += std::min(std::max(step, -max_displacement), max_displacement);
      }
    }
    for (int k = 0; k < 4; ++k) moved[4 * i + k] = total[k] / (n - 1);
  }
}

void displacement_backward(std::size_t n, const double* x, const double* shifts,
                           const double* d_moved, double* d_x, double* d_shifts) {
  std::fill_n(d_x, 4 * n, 0.0);
  const double share = 1.0 / (n - 1);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) {
      if (j == i) continue;
      const double shift = *shifts++;
      double d_shift = 0;
      for (int k = 0; k < 4; ++k) {
        const double apart = x[4 * i + k] - x[4 * j + k];
        const double d_step =
            std::abs(apart * shift) <= max_displacement ? share * d_moved[4 * i + k] : 0;
        d_shift += d_step * apart;
        d_x[4 * i + k] += d_step * shift;
        d_x[4 * j + k] -= d_step * shift;
      }
      *d_shifts++ = d_shift;
    }
  }
}

}  // namespace toptag::pairs
