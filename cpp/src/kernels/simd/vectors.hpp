// Vectors of the width that this translation unit is compiled for.
//
// Code in this folder calls no standard-library function or template: the linker keeps one copy
// of each, which could be the one with instructions that the processor lacks.
#pragma once

#include <cstdint>

#include "kernels/simd/dispatch.hpp"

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

template <class T>
inline T minimum(Vector<T> value) {
  return reduce<T>(value, [](auto a, auto b) { return smaller(a, b); });
}

inline Vector<double> square_root(Vector<double> value) {
  Vector<double> root;
  for (int lane = 0; lane < lanes<double>; ++lane) root[lane] = __builtin_sqrt(value[lane]);
  return root;
}

inline Vector<std::int64_t> lane_numbers() {
  Vector<std::int64_t> numbers;
  for (int lane = 0; lane < lanes<double>; ++lane) numbers[lane] = lane;
  return numbers;
}

}  // namespace toptag::simd::TOPTAG_ISA
