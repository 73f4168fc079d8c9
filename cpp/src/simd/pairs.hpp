// LorentzNet's work on pairs of nodes, fused so that no 72-wide tensor per pair ever exists.
//
// A jet of n nodes has n (n - 1) pairs (i, j != i), ordered by i and then j. Every function treats
// one jet. A backward function takes the gradients of its forward function's outputs, and
// overwrites those of its inputs.
#pragma once

#include <cstddef>

namespace toptag::pairs {

inline constexpr std::size_t width = 72;
/// The length of a row of `width` values in memory, the rest being zeros.
inline constexpr std::size_t stride = 80;
inline constexpr double max_displacement = 100;

/// The rows of a block's weights, each `stride` long. Matrices are stored as [input][output].
enum Row : std::size_t {
  message_matrix = 0,
  shift_matrix = width,
  norm_weight = 2 * width,
  dot_weight,
  message_bias,
  gate_weight,
  gate_bias,  ///< In its first place.
  shift_bias,
  shift_weight,
  weight_rows
};

/// psi(|x_i - x_j|^2) and psi(<x_i, x_j>) as [pair][2], and their sums over j as [node][2].
void invariants(std::size_t n, const double* x, double* values, double* sums);
void invariants_backward(std::size_t n, const double* x, const double* d_values,
                         const double* d_sums, double* d_x);

/// The mean over j of clamp((x_i - x_j) * shift_ij), as [node][4].
void displacement(std::size_t n, const double* x, const double* shifts, double* moved);
void displacement_backward(std::size_t n, const double* x, const double* shifts,
                           const double* d_moved, double* d_x, double* d_shifts);

/// With u = relu(message(relu(own_i + other_j + norm * psi_0 + dot * psi_1))) and m = u * gate(u):
/// `sums` is the sum over j of m, and `shifts` is shift_weight . relu(shift(m)).
template <class T, class Double>
struct MessageInputs {
  T *own, *other;  ///< [node][stride]
  Double* invariants;
  T* weights;
};
template <class T, class Double>
struct MessageOutputs {
  T* sums;         ///< [node][stride]
  Double* shifts;  ///< Null in the last block, which moves no node.
};

template <class T>
struct MessageKernels {
  void (*forward)(std::size_t n, MessageInputs<const T, const double> inputs,
                  MessageOutputs<T, double> outputs);
  void (*backward)(std::size_t n, MessageInputs<const T, const double> inputs,
                   MessageOutputs<const T, const double> d_outputs,
                   MessageInputs<T, double> d_inputs);
};

}  // namespace toptag::pairs
