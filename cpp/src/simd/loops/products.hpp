// Small matrix products that stay in the first-level cache.
#pragma once

#include "simd/loops/vectors.hpp"

namespace toptag::simd::TOPTAG_ISA {

/// Operands as they are. A word of an operand holds `depth` consecutive terms of the sum.
template <class T>
struct Exact {
  using Number = T;
  static constexpr int depth = 1;
  static Vector<T> multiply_add(Vector<T> left, Vector<T> right, Vector<T> sum) {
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
  static Vector<float> multiply_add(Vector<float> left, Vector<float> right, Vector<float> sum) {
    return _mm512_dpbf16_ps(sum, (__m512bh)left, (__m512bh)right);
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
/// apart, and are padded to whole vectors.
struct Shape {
  int rows, terms, columns;
  int left_row_step, left_term_step, stride;
  bool sparse = false;  ///< The left operand has many zeros, and a vector can be read past its end.
};

/// For each byte, the places of its set bits, a byte each.
inline constexpr struct SetBits {
  std::uint64_t places[256]{};
  constexpr SetBits() {
    for (int byte = 0; byte < 256; ++byte) {
      for (int bit = 7; bit >= 0; --bit) {
        if (byte >> bit & 1) places[byte] = places[byte] << 8 | bit;
      }
    }
  }
} set_bits;

/// The terms to add for `rows` rows from `left` on. Of a sparse operand, those that are zero in all
/// of them are left out: after a ReLU, 40% in an untrained LorentzNet and 65% in a trained one.
template <Shape shape, int rows>
struct Terms {
  template <class T>
  [[gnu::always_inline]] void find(const T* left) {
    if constexpr (shape.sparse) {
      static_assert(shape.left_term_step == 1 && shape.terms < 240);
      int so_far = 0;
#pragma GCC unroll 64
      for (int first = 0; first < shape.terms; first += lanes<T>) {
        Bits<T> any{};
#pragma GCC unroll 8
        for (int row = 0; row < rows; ++row)
          any |= Bits<T>(load(left + row * shape.left_row_step + first));
        unsigned bits = nonzero_lanes<T>(any);
        if (shape.terms - first < lanes<T>) bits &= (1u << (shape.terms - first)) - 1;
#pragma GCC unroll 2
        for (int lane = 0; lane < lanes<T>; lane += 8, bits >>= 8) {
          const std::uint64_t found =
              set_bits.places[bits & 255] + (first + lane) * 0x0101010101010101ull;
          __builtin_memcpy(places + so_far, &found, sizeof found);
          so_far += __builtin_popcount(bits & 255);
        }
      }
      count = so_far;
    }
  }

  template <class Add>
  [[gnu::always_inline]] void for_each(Add add) const {
    if constexpr (shape.sparse) {
      for (int i = 0; i < count; ++i) add(places[i]);
    } else {
#pragma GCC unroll 2
      for (int term = 0; term < shape.terms; ++term) add(term);
    }
  }

  std::uint8_t places[shape.terms + 16];
  int count;
};

/// result = finish(start + left * right), where row r of `start` lies at r * start_step.
template <class Precision, Shape shape, class T, class Finish>
[[gnu::always_inline]] inline void multiply(const T* left, const T* right, const T* start,
                                            int start_step, T* result, Finish finish) {
  // Where a row ends in half a vector, two rows share that vector.
  constexpr int half = lanes<T> / 2, vectors = shape.columns / lanes<T>;
  constexpr bool halves = shape.columns % lanes<T>;
  // As many sums as the registers hold beside the operands.
  constexpr int most = vector_bytes == 64 ? 4 : 3;
  constexpr int across = vectors <= most ? vectors : vectors % 3 == 0 ? 3 : most == 4 ? 4 : 2;
  constexpr int down = across == 1 ? 8 : 4, shared = halves ? down / 2 : 0;
  static_assert(vectors % across == 0 && shape.rows % down == 0);
  static_assert(!halves || (shape.columns % lanes<T> == half && across == vectors));
  constexpr int end = vectors * lanes<T>;
  const auto lane = lane_numbers<T>();
  Terms<shape, down> terms[shape.rows / down];
  for (int row = 0; row < shape.rows; row += down) {
    terms[row / down].find(left + row * shape.left_row_step);
  }

  for (int column = 0; column < end; column += across * lanes<T>) {
    for (int row = 0; row < shape.rows; row += down) {
      Vector<T> sums[down][across], ends[down / 2];
#pragma GCC unroll 32
      for (int i = 0; i < down * across; ++i) {
        sums[i / across][i % across] =
            load(start + (row + i / across) * start_step + column + i % across * lanes<T>);
      }
#pragma GCC unroll 4
      for (int i = 0; i < shared; ++i) {
        const T* upper = start + (row + 2 * i) * start_step + end;
        ends[i] = lane < half ? load(upper) : load(upper + start_step - half);
      }
      const T* rows = left + row * shape.left_row_step;
      terms[row / down].for_each([&](std::size_t term) {
        const auto factor = [&](int i) {
          return broadcast(rows[i * shape.left_row_step + term * shape.left_term_step]);
        };
        const T* weights = right + term * shape.stride + column;
#pragma GCC unroll 32
        for (int i = 0; i < down * across; ++i) {
          auto& sum = sums[i / across][i % across];
          sum = Precision::multiply_add(factor(i / across), load(weights + i % across * lanes<T>),
                                        sum);
        }
#pragma GCC unroll 4
        for (int i = 0; i < shared; ++i) {
          ends[i] =
              Precision::multiply_add(lane < half ? factor(2 * i) : factor(2 * i + 1),
                                      __builtin_shuffle(load(weights + end), lane % half), ends[i]);
        }
      });
#pragma GCC unroll 32
      for (int i = 0; i < down * across; ++i) {
        store(result + (row + i / across) * shape.stride + column + i % across * lanes<T>,
              finish(sums[i / across][i % across]));
      }
#pragma GCC unroll 8
      for (int i = 0; i < 2 * shared; ++i) {
        store(result + (row + i) * shape.stride + end,
              __builtin_shuffle(finish(ends[i / 2]), Vector<T>{},
                                lane < half ? lane + i % 2 * half : lane + lanes<T>));
      }
    }
  }
}

inline constexpr auto unchanged = [](auto value) { return value; };
/// It passes a NaN on.
inline constexpr auto relu = [](auto value) { return larger(decltype(value){}, value); };

}  // namespace toptag::simd::TOPTAG_ISA
