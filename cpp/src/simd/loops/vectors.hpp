// Vectors of the width that this translation unit is compiled for.
//
// Code in this folder calls no standard-library function or template: the linker keeps one copy
// of each, which could be the one with instructions that the processor lacks.
#pragma once

#include <cstdint>
#ifdef __AVX2__
#include <immintrin.h>
#endif

#include "simd/dispatch.hpp"

namespace toptag::simd::TOPTAG_ISA {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <class T, int bytes = vector_bytes>
struct VectorOf {
  using type [[gnu::vector_size(bytes)]] = T;
};
template <class T, int bytes = vector_bytes>
using Vector = typename VectorOf<T, bytes>::type;
template <class T>
inline constexpr int lanes = vector_bytes / sizeof(T);

/// Integers as wide as T.
template <class T>
using Bits = decltype(Vector<T>{} == 0);

template <class T>
inline Vector<T> load(const T* from) {
  Vector<T> value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
inline void store(T* to, Vector<T> value) {
  __builtin_memcpy(to, &value, sizeof value);
}

template <class T>
inline Vector<T> broadcast(T value) {
  return value - Vector<T>{};
}

template <class T>
inline Bits<T> lane_numbers() {
  Bits<T> numbers;
#pragma GCC unroll 16
  for (int lane = 0; lane < lanes<T>; ++lane) numbers[lane] = lane;
  return numbers;
}

template <class V>
inline V smaller(V a, V b) {
  return a < b ? a : b;
}

template <class V>
inline V larger(V a, V b) {
  return a > b ? a : b;
}

/// Combines the lanes by halving.
template <class T, int bytes = vector_bytes, class Combine>
inline T reduce(Vector<T, bytes> value, Combine combine) {
  if constexpr (bytes == 2 * sizeof(T)) {
    return combine(value[0], value[1]);
  } else {
    Vector<T, bytes / 2> halves[2];
    __builtin_memcpy(halves, &value, bytes);
    return reduce<T, bytes / 2>(combine(halves[0], halves[1]), combine);
  }
}

template <class T>
inline T sum(Vector<T> value) {
  return reduce<T>(value, [](auto a, auto b) { return a + b; });
}

/// The sums of the vectors `part(0)`, `part(1)` and so on, one in each lane.
template <class T, int count = lanes<T>, class Part>
[[gnu::always_inline]] inline Vector<T> sums(Part part, int first = 0) {
  if constexpr (count == 1) {
    return part(first);
  } else {
    const Vector<T> a = sums<T, count / 2>(part, first),
                    b = sums<T, count / 2>(part, first + count / 2);
    const Bits<T> even = 2 * lane_numbers<T>();
    return __builtin_shuffle(a, b, even) + __builtin_shuffle(a, b, even + 1);
  }
}

/// A bit for each lane.
template <class T>
inline unsigned nonzero_lanes(Bits<T> value) {
#ifdef __AVX512F__
  const auto words = __m512i(value);
  return sizeof(T) == 4 ? _mm512_test_epi32_mask(words, words)
                        : _mm512_test_epi64_mask(words, words);
#elif defined(__AVX2__)
  const Bits<T> any = value != 0;
  return sizeof(T) == 4 ? _mm256_movemask_ps(__m256(any)) : _mm256_movemask_pd(__m256d(any));
#else
  unsigned bits = 0;
  for (int lane = 0; lane < lanes<T>; ++lane) bits |= unsigned{value[lane] != 0} << lane;
  return bits;
#endif
}

inline Vector<double> square_root(Vector<double> value) {
  Vector<double> root;
  for (int lane = 0; lane < lanes<double>; ++lane) root[lane] = __builtin_sqrt(value[lane]);
  return root;
}

}  // namespace toptag::simd::TOPTAG_ISA
