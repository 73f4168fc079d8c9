// exp and log of whole vectors, to a few units in the last place. Both pass a NaN on.
#pragma once

#include "simd/loops/vectors.hpp"

namespace toptag::simd::TOPTAG_ISA {

inline constexpr double ln2 = 0.693147180559945309;

template <class T>
inline constexpr int mantissa_bits = sizeof(T) == 4 ? 23 : 52;

/// Arguments are limited to +-80, which is enough for a sigmoid.
template <class T>
inline Vector<T> exponential(Vector<T> x) {
  x = smaller(broadcast<T>(80), larger(broadcast<T>(-80), x));
  // Adding this rounds to a whole number, and leaves that number in the lowest bits.
  constexpr T rounder = 3ll << (mantissa_bits<T> - 1);
  const Vector<T> rounded = x * T(1 / ln2) + rounder, twos = rounded - rounder;
  constexpr T coarse = 355. / 512;  // So that its multiples are exact.
  const Vector<T> rest = x - twos * coarse - twos * T(ln2 - coarse);
  Vector<T> series = broadcast<T>(1);
#pragma GCC unroll 16
  for (int order = sizeof(T) == 4 ? 7 : 13; order > 0; --order) {
    series = 1 + series * (rest * (T{1} / order));
  }
  return series * Vector<T>(Bits<T>(broadcast<T>(1)) + (Bits<T>(rounded) << mantissa_bits<T>));
}

/// For x >= 1. Infinity gives NaN.
inline Vector<double> logarithm(Vector<double> x) {
  using Longs = Bits<double>;
  constexpr int bits = mantissa_bits<double>;
  const Longs twos = (Longs(x) - Longs(broadcast(0.707106781186547524))) >> bits;
  const auto near_one = Vector<double>(Longs(x) - (twos << bits));
  const Vector<double> s = (near_one - 1) / (near_one + 1), square = s * s;
  Vector<double> series = x - x;  // Of 2 artanh(s) / s.
#pragma GCC unroll 16
  for (int order = 19; order > 0; order -= 2) series = 2. / order + series * square;
  return s * series + ln2 * __builtin_convertvector(twos, Vector<double>);
}

}  // namespace toptag::simd::TOPTAG_ISA
