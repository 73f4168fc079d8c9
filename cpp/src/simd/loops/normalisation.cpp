#include "simd/loops/loops.hpp"
#include "simd/loops/products.hpp"

namespace toptag::simd::TOPTAG_ISA {
namespace {

using normalisation::row;
using V = Vector<float>;
using Bits = Vector<std::uint32_t>;
using Halves = Vector<std::uint16_t, vector_bytes / 2>;

V read(const float* from) { return load(from); }
void write(float* to, V value) { store(to, value); }

V read(const std::uint16_t* from) {
  Halves halves;
  __builtin_memcpy(&halves, from, sizeof halves);
  return (V)(__builtin_convertvector(halves, Bits) << 16);
}

void write(std::uint16_t* to, V value) {
  const Bits bits = (Bits)value, rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  const Halves halves = __builtin_convertvector(rounded, Halves);
  __builtin_memcpy(to, &halves, sizeof halves);
}

/// Calls `body` with the place of each vector in the tensor and in its row.
template <class Body>
[[gnu::always_inline]] inline void sweep(std::size_t first, std::size_t end, Body body) {
  for (std::size_t r = first; r < end; ++r) {
#pragma GCC unroll 16
    for (std::size_t k = 0; k < row; k += lanes<float>) body(r * row + k, k);
  }
}

/// Sums `term` and `term` * x, in floats only over short stretches.
template <class T, class Term>
void add_moments(std::size_t rows, const T* x, double* sums, Term term) {
  constexpr std::size_t stretch = 64;
  for (std::size_t first = 0; first < rows; first += stretch) {
    alignas(64) float parts[2 * row]{};
    sweep(first, first + stretch < rows ? first + stretch : rows, [&](auto i, auto k) {
      const V value = term(i);
      store(parts + k, load(parts + k) + value);
      store(parts + row + k, load(parts + row + k) + value * read(x + i));
    });
    for (std::size_t k = 0; k < 2 * row; ++k) sums[k] += parts[k];
  }
}

template <class T>
V masked(const T* y, const T* d_y) {
  return read(y) > 0 ? read(d_y) : V{};
}

template <class T>
constexpr normalisation::Kernels<T> kernels_of{
    [](std::size_t rows, const T* x, double* sums) {
      add_moments(rows, x, sums, [=](auto i) { return read(x + i); });
    },
    [](std::size_t rows, const T* x, const T* shortcut, const float* factors, T* y) {
      sweep(0, rows, [=](auto i, auto k) {
        const V normalised = load(factors + k) * read(x + i) + load(factors + row + k);
        write(y + i, relu(shortcut ? normalised + read(shortcut + i) : normalised));
      });
    },
    [](std::size_t rows, const T* x, const T* y, const T* d_y, double* sums) {
      add_moments(rows, x, sums, [=](auto i) { return masked(y + i, d_y + i); });
    },
    [](std::size_t rows, const T* x, const T* y, const T* d_y, const float* factors, T* d_x,
       T* d_shortcut) {
      sweep(0, rows, [=](auto i, auto k) {
        const V g = masked(y + i, d_y + i);
        write(d_x + i, load(factors + k) * read(x + i) + load(factors + row + k) +
                           load(factors + 2 * row + k) * g);
        if (d_shortcut) write(d_shortcut + i, g);
      });
    }};

}  // namespace

const normalisation::Kernels<float> float_normalisation = kernels_of<float>;
const normalisation::Kernels<std::uint16_t> bfloat16_normalisation = kernels_of<std::uint16_t>;

}  // namespace toptag::simd::TOPTAG_ISA
