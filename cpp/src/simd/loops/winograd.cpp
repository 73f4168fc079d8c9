#include "simd/loops/loops.hpp"
#include "simd/loops/products.hpp"

namespace toptag::simd::TOPTAG_ISA {
namespace {

using V = Vector<float>;

[[gnu::always_inline]] inline void into_basis(const V (&d)[6], V (&out)[6]) {
  const V even = d[4] - 4 * d[2], odd = d[3] - 4 * d[1], high = d[4] - d[2], low = d[3] - d[1];
  out[0] = 4 * (d[0] - d[2]) + high;
  out[1] = even + odd;
  out[2] = even - odd;
  out[3] = high + 2 * low;
  out[4] = high - 2 * low;
  out[5] = d[5] - d[3] - 4 * low;
}

[[gnu::always_inline]] inline void out_of_basis(const V (&m)[6], V (&out)[4]) {
  const V near_sum = m[1] + m[2], near_gap = m[1] - m[2], far_sum = m[3] + m[4],
          far_gap = m[3] - m[4];
  out[0] = m[0] + near_sum + far_sum;
  out[1] = near_gap + 2 * far_gap;
  out[2] = near_sum + 4 * far_sum;
  out[3] = near_gap + 8 * far_gap + m[5];
}

/// Applies a transform of six values to both axes of a 6 x 6 patch.
template <int size, class Read, class Transform, class Write>
[[gnu::always_inline]] inline void on_both_axes(Read read, Transform transform, Write write) {
  V half[size][6];
#pragma GCC unroll 6
  for (int x = 0; x < 6; ++x) {
    const V line[6]{read(x, 0), read(x, 1), read(x, 2), read(x, 3), read(x, 4), read(x, 5)};
    V out[size];
    transform(line, out);
    for (int y = 0; y < size; ++y) half[y][x] = out[y];
  }
#pragma GCC unroll 6
  for (int y = 0; y < size; ++y) {
    V out[size];
    transform(half[y], out);
    for (int x = 0; x < size; ++x) write(x, y, out[x]);
  }
}

template <int channels>
void convolve_as(const Convolution job) {
  constexpr int group = channels == 16 ? 8 : 16;  // Patches at a time.
  constexpr int plane = group * channels + 16;    // Off a power of two, to spread over the cache.
  alignas(64) float patches[36][plane], products[36][plane], zeros[channels]{};
  const int across = job.side / 4;
  const auto at = [&](int x, int y) { return (x * job.side + y) * channels; };

  for (int first = 0; first < across * across; first += group) {
    for (int patch = 0; patch < group; ++patch) {
      const int left = (first + patch) / across * 4 - 1, top = (first + patch) % across * 4 - 1;
      for (int c = 0; c < channels; c += lanes<float>) {
        const auto read = [&](int x, int y) {
          const bool outside = (x == 0 && left < 0) || (x == 5 && left + 5 == job.side) ||
                               (y == 0 && top < 0) || (y == 5 && top + 5 == job.side);
          return outside ? V{} : load(job.input + at(left + x, top + y) + c);
        };
        on_both_axes<6>(read, into_basis, [&](int x, int y, V value) {
          store(patches[6 * x + y] + patch * channels + c, value);
        });
      }
    }
    for (int k = 0; k < 36; ++k) {
      constexpr Shape shape{group, channels, channels, channels, 1, channels};
      multiply<Exact<float>, shape>(patches[k], job.filters + k * channels * channels, zeros, 0,
                                    products[k], unchanged);
    }
    for (int patch = 0; patch < group; ++patch) {
      const int left = (first + patch) / across * 4, top = (first + patch) % across * 4;
      for (int c = 0; c < channels; c += lanes<float>) {
        const V bias = load(job.bias + c);
        const auto read = [&](int x, int y) {
          return load(products[6 * x + y] + patch * channels + c);
        };
        on_both_axes<4>(read, out_of_basis, [&](int x, int y, V value) {
          const int place = at(left + x, top + y) + c;
          store(job.output + place,
                relu(value + bias + (job.shortcut ? load(job.shortcut + place) : V{})));
        });
      }
    }
  }
}

}  // namespace

void convolve(const Convolution& job) {
  if (job.channels == 16) convolve_as<16>(job);
  if (job.channels == 32) convolve_as<32>(job);
  if (job.channels == 64) convolve_as<64>(job);
}

}  // namespace toptag::simd::TOPTAG_ISA
