// The hot loops. The files of the folder loops are compiled once per instruction set, and the
// best one that the processor has is chosen at run time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/convolution.hpp"
#include "simd/normalisation.hpp"
#include "simd/pairs.hpp"

namespace toptag::simd {

/// Arrays that are passed to the kernels are padded to a multiple of this many elements.
inline constexpr std::size_t padding = 8;
constexpr std::size_t padded(std::size_t count) {
  return (count + padding - 1) / padding * padding;
}

inline constexpr std::size_t forest_block = 64;
inline constexpr std::uint8_t background_slot = 0, signal_slot = 1, first_free_slot = 2;
inline constexpr int max_tree_depth = 30;

/// One comparison, applied to a block of jets: slot `result` = input >= cut ? above : below.
struct ForestStep {
  float cut;
  std::int32_t vote;  ///< The tree's weight in fixed point at its root, else 0.
  std::uint16_t input;
  std::uint8_t below, above, result;
};

/// A position in rapidity and azimuth.
struct Axis {
  double rap, phi;
};

/// Particles as padded columns. Padding has no pT.
struct Points {
  const double *rap, *phi, *pt;
  std::size_t count;
};

/// A positive double that holds an index in its lowest bits is its own argmin.
inline constexpr std::int64_t index_mask = 0xffff;

/// A block of the clusters that a clustering has yet to merge.
struct alignas(64) Neighbours {
  double rap[padding], phi[padding];
  double weight[padding];   ///< The algorithm's power of pT.
  double nearest[padding];  ///< Indexed squared distance.
  std::int64_t index[padding];
};
struct Closest {
  double neighbour;  ///< Indexed squared distance from the given axis to the closest point.
  double pair;       ///< Indexed smallest weight * nearest.
};

inline constexpr int max_axes = 4;
inline constexpr double axis_precision = 1e-4;

struct Kernels {
  const char* name;
  /// Sums the votes for the first `count` jets of `columns`, laid out as [input][forest_block].
  void (*forest_votes)(const ForestStep* steps, std::size_t step_count, const float* columns,
                       std::size_t count, std::int32_t* votes);
  /// Offers the point `index` at `axis` as a nearest neighbour to all others.
  Closest (*offer_neighbour)(Neighbours* blocks, std::size_t count, Axis axis, std::int64_t index);
  /// Moves the axes to a local minimum of the pT-weighted sum of distances, which it returns.
  double (*minimise_axes)(const Points& points, Axis* axes, int axis_count);
  /// The sum over pairs i < j of pt_i pt_j dR_ij^0.2.
  double (*pair_correlation)(const Points& points);
  void (*convolve)(const Convolution& job);
  /// Replaces each value by sign(value) log(1 + |value|).
  void (*compress)(double* values, std::size_t count);
  const pairs::MessageKernels<double>* double_messages;
  /// The mixed ones multiply in bfloat16 where the processor can.
  const pairs::MessageKernels<float>*float_messages, *mixed_messages;
  const normalisation::Kernels<float>* float_normalisation;
  const normalisation::Kernels<std::uint16_t>* bfloat16_normalisation;
};

/// The best kernels for this processor; the environment variable TOPTAG_SIMD names others.
const Kernels& kernels();

}  // namespace toptag::simd
