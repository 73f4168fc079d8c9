// Loops over particles in the rapidity-azimuth plane.
#include "simd/loops/loops.hpp"

namespace toptag::simd::TOPTAG_ISA {
namespace {

using Doubles = Vector<double>;
using Longs = Vector<std::int64_t>;
constexpr double pi = 3.14159265358979323846;
constexpr double huge = 1e300;

/// For a difference of two azimuths within one turn.
template <class V>
V wrapped(V angle) {
  angle = angle > pi ? angle - 2 * pi : angle;
  return angle < -pi ? angle + 2 * pi : angle;
}

struct Offset {
  Doubles rap, phi, squared;
  Offset(Doubles point_rap, Doubles point_phi, Axis from)
      : rap(point_rap - from.rap),
        phi(wrapped(point_phi - from.phi)),
        squared(rap * rap + phi * phi) {}
};

Doubles with_index(Doubles value, Longs index) {
  return (Doubles)(((Longs)value & ~index_mask) | index);
}

/// Left to itself, GCC compares and blends on AVX-512, which takes three times as long.
Doubles lesser(Doubles a, Doubles b) {
#ifdef __AVX512F__
  return _mm512_maskz_min_pd(0xff, a, b);
#else
  return smaller(a, b);
#endif
}

/// The smallest lane. It stays within vectors, as scalars would be compared by a branch.
double least(Doubles value) {
#pragma GCC unroll 3
  for (int apart = lanes<double> / 2; apart > 0; apart /= 2) {
    value = lesser(value, __builtin_shuffle(value, lane_numbers<double>() ^ apart));
  }
  return value[0];
}

/// The offset of a vector of points from their nearest axis, and which axis that is.
template <int axis_count>
Offset to_nearest(const Points& points, std::size_t first, const Axis* axes, Doubles& owner) {
  const Doubles rap = load(points.rap + first), phi = load(points.phi + first);
  Offset best(rap, phi, axes[0]);
  owner = Doubles{};
  for (int axis = 1; axis < axis_count; ++axis) {
    const Offset offset(rap, phi, axes[axis]);
    const auto closer = offset.squared < best.squared;
    best.rap = closer ? offset.rap : best.rap;
    best.phi = closer ? offset.phi : best.phi;
    best.squared = closer ? offset.squared : best.squared;
    owner = closer ? broadcast<double>(axis) : owner;
  }
  return best;
}

/// One Weiszfeld step for each axis over its own points. Returns the mean distance moved.
template <int axis_count>
double pull_axes(const Points& points, Axis* axes) {
  Doubles weights[axis_count]{}, raps[axis_count]{}, phis[axis_count]{};
  for (std::size_t first = 0; first < points.count; first += lanes<double>) {
    Doubles owner;
    const Offset offset = to_nearest<axis_count>(points, first, axes, owner);
    const Doubles weight =
        load(points.pt + first) / square_root(offset.squared + axis_precision * axis_precision);
    for (int axis = 0; axis < axis_count; ++axis) {
      const Doubles own = owner == axis ? weight : Doubles{};
      weights[axis] += own;
      raps[axis] += own * offset.rap;
      phis[axis] += own * offset.phi;
    }
  }
  double moved = 0;
  for (int axis = 0; axis < axis_count; ++axis) {
    const double weight = sum<double>(weights[axis]);
    if (weight == 0) continue;
    const double rap = sum<double>(raps[axis]) / weight, phi = sum<double>(phis[axis]) / weight;
    axes[axis] = {axes[axis].rap + rap, wrapped(axes[axis].phi + phi)};
    moved += __builtin_sqrt(rap * rap + phi * phi);
  }
  return moved / axis_count;
}

// The stopping rule is part of the definition: it is that of fjcontrib's one-pass axes.
template <int axis_count>
double minimise(const Points& points, Axis* axes) {
  for (int step = 0; step < 1000; ++step) {
    if (pull_axes<axis_count>(points, axes) <= axis_precision) break;
  }
  Doubles total{}, owner;
  for (std::size_t first = 0; first < points.count; first += lanes<double>) {
    total += load(points.pt + first) *
             square_root(to_nearest<axis_count>(points, first, axes, owner).squared);
  }
  return sum<double>(total);
}

/// x^0.1 to 1e-10, by Newton's method for y = x^-0.1 from a guess made of the exponent bits.
Doubles tenth_root(Doubles x) {
  x = larger(x, broadcast(1e-200));
  constexpr double one = 0x3fef1000;  // The upper word of 1.0, less what centres the guess's error.
  using Words = Vector<std::int32_t, vector_bytes / 2>;
  const Doubles upper =
      __builtin_convertvector(__builtin_convertvector((Longs)x >> 32, Words), Doubles);
  const Words guess = __builtin_convertvector(1.1 * one - 0.1 * upper, Words);
  Doubles y = (Doubles)(__builtin_convertvector(guess, Longs) << 32);
  const auto times_ninth_power = [&] {
    const Doubles cube = y * y * y;
    return x * cube * cube * cube;
  };
  for (int step = 0; step < 4; ++step) y *= 1.1 - 0.1 * (times_ninth_power() * y);
  return times_ninth_power();
}

}  // namespace

Closest offer_neighbour(Neighbours* blocks, std::size_t count, Axis axis, std::int64_t index) {
  Doubles neighbour = broadcast(huge), pair = broadcast(huge);
  for (Neighbours *block = blocks, *end = blocks + (count + padding - 1) / padding; block < end;
       ++block) {
    for (std::size_t first = 0; first < padding; first += lanes<double>) {
      const Doubles rap = load(block->rap + first) - axis.rap;
      const auto around = Doubles(Longs(load(block->phi + first) - axis.phi) & INT64_MAX);
      const Doubles phi = lesser(around, 2 * pi - around), squared = rap * rap + phi * phi;
      const Doubles nearest =
          lesser(load(block->nearest + first), with_index(squared, broadcast(index)));
      store(block->nearest + first, nearest);
      const Longs indices = load(block->index + first);
      neighbour = lesser(neighbour, with_index(squared, indices));
      pair = lesser(pair, with_index(nearest * load(block->weight + first), indices));
    }
  }
  return {least(neighbour), least(pair)};
}

double minimise_axes(const Points& points, Axis* axes, int axis_count) {
  constexpr decltype(&minimise<1>) by_count[max_axes]{minimise<1>, minimise<2>, minimise<3>,
                                                      minimise<4>};
  return by_count[axis_count - 1](points, axes);
}

double pair_correlation(const Points& points) {
  Doubles total{};
  const Doubles lane = __builtin_convertvector(lane_numbers<double>(), Doubles);
  for (std::size_t i = 1; i < points.count; ++i) {
    for (std::size_t first = 0; first < i; first += lanes<double>) {
      const Offset offset(load(points.rap + first), load(points.phi + first),
                          {points.rap[i], points.phi[i]});
      const Doubles term = points.pt[i] * load(points.pt + first) * tenth_root(offset.squared);
      total += lane < static_cast<double>(i - first) ? term : Doubles{};
    }
  }
  return sum<double>(total);
}

}  // namespace toptag::simd::TOPTAG_ISA
