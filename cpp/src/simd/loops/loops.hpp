// The members of Kernels, for this translation unit's instruction set.
#pragma once

#include "simd/loops/vectors.hpp"

namespace toptag::simd::TOPTAG_ISA {

void forest_votes(const ForestStep* steps, std::size_t step_count, const float* columns,
                  std::size_t count, std::int32_t* votes);
Closest offer_neighbour(Neighbours* blocks, std::size_t count, Axis axis, std::int64_t index);
double minimise_axes(const Points& points, Axis* axes, int axis_count);
double pair_correlation(const Points& points);
void convolve(const Convolution& job);
void compress(double* values, std::size_t count);
extern const pairs::MessageKernels<double> double_messages;
extern const pairs::MessageKernels<float> float_messages, mixed_messages;
extern const normalisation::Kernels<float> float_normalisation;
extern const normalisation::Kernels<std::uint16_t> bfloat16_normalisation;

}  // namespace toptag::simd::TOPTAG_ISA
