// Small matrix products that stay in the first-level cache.
#pragma once

#ifdef __AVX512BF16__
#include <immintrin.h>
#endif

#include "kernels/simd/vectors.hpp"

namespace toptag::simd::TOPTAG_ISA {

/// Operands as they are. A word of an operand holds `depth` consecutive terms of the sum.
template <class T>
struct Exact {
  using Number = T;
  static constexpr int depth = 1;
  static Vector<T> multiply_add(T left, Vector<T> right, Vector<T> sum) {
    return sum + left * right;
  }
  static const T* pack_along_rows(const T* matrix, std::size_t, T*) { return matrix; }
  static const T* pack_along_columns(const T* matrix, std::size_t, std::size_t, T*) {
    return matrix;
  }
};

#ifdef __AVX512BF16__
/// Operands rounded to bfloat16, two to a word; sums stay in float.
struct Rounded {
  using Number = float;
  static constexpr int depth = 2;
  static Vector<float> multiply_add(float left, Vector<float> right, Vector<float> sum) {
    return _mm512_dpbf16_ps(sum, (__m512bh)_mm512_set1_ps(left), (__m512bh)right);
  }
  /// Pairs neighbours in memory. `count` is a multiple of 32.
  static const float* pack_along_rows(const float* matrix, std::size_t count, float* packed) {
    for (std::size_t i = 0; i < count; i += 32) {
      store(packed + i / 2,
            (Vector<float>)_mm512_cvtne2ps_pbh(load(matrix + i + 16), load(matrix + i)));
    }
    return packed;
  }
  /// Pairs each even row with the next.
  static const float* pack_along_columns(const float* matrix, std::size_t rows, std::size_t stride,
                                         float* packed) {
    using Shorts = Vector<std::int16_t>;
    Shorts interleave;
    for (int i = 0; i < 32; ++i) interleave[i] = i / 2 + 16 * (i % 2);
    for (std::size_t row = 0; row < rows; row += 2) {
      for (std::size_t i = 0; i < stride; i += 16) {
        const float* even = matrix + row * stride + i;
        const auto halves = (Shorts)_mm512_cvtne2ps_pbh(load(even + stride), load(even));
        store(packed + row / 2 * stride + i, (Vector<float>)__builtin_shuffle(halves, interleave));
      }
    }
    return packed;
  }
};
#else
using Rounded = Exact<float>;
#endif

/// The shape of a product, in words. Rows of the right operand and of the result lie `stride`
/// apart.
struct Shape {
  int rows, terms, columns;
  int left_row_step, left_term_step, stride;
};

/// result = finish(start + left * right), where row r of `start` lies at r * start_step.
template <class Precision, Shape shape, class T, class Finish>
[[gnu::always_inline]] inline void multiply(const T* left, const T* right, const T* start,
                                            int start_step, T* result, Finish finish) {
  // As many sums as the registers hold beside the operands.
  constexpr int vectors = (shape.columns + lanes<T> - 1) / lanes<T>;
  constexpr int most = vector_bytes == 64 ? 5 : 3;
  constexpr int across = vectors <= most ? vectors : vectors % 3 == 0 ? 3 : most == 5 ? 4 : 2;
  constexpr int down = across == 1 ? 8 : 4;
  static_assert(vectors % across == 0 && shape.rows % down == 0);

  for (int column = 0; column < vectors * lanes<T>; column += across * lanes<T>) {
    for (int row = 0; row < shape.rows; row += down) {
      Vector<T> sums[down][across];
#pragma GCC unroll 32
      for (int i = 0; i < down * across; ++i) {
        sums[i / across][i % across] =
            load(start + (row + i / across) * start_step + column + i % across * lanes<T>);
      }
#pragma GCC unroll 2
      for (int term = 0; term < shape.terms; ++term) {
#pragma GCC unroll 32
        for (int i = 0; i < down * across; ++i) {
          sums[i / across][i % across] = Precision::multiply_add(
              left[(row + i / across) * shape.left_row_step + term * shape.left_term_step],
              load(right + term * shape.stride + column + i % across * lanes<T>),
              sums[i / across][i % across]);
        }
      }
#pragma GCC unroll 32
      for (int i = 0; i < down * across; ++i) {
        store(result + (row + i / across) * shape.stride + column + i % across * lanes<T>,
              finish(sums[i / across][i % across]));
      }
    }
  }
}

inline constexpr auto unchanged = [](auto value) { return value; };
/// It passes a NaN on.
inline constexpr auto relu = [](auto value) { return larger(decltype(value){}, value); };

}  // namespace toptag::simd::TOPTAG_ISA
