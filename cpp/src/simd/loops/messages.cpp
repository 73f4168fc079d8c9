// LorentzNet's messages, a tile of pairs at a time. The backward pass recomputes each tile.
#include "simd/loops/elementary.hpp"
#include "simd/loops/loops.hpp"
#include "simd/loops/products.hpp"

namespace toptag::simd::TOPTAG_ISA {
namespace {

using namespace pairs;
constexpr int tile = 32;

template <class Precision>
class Messages {
  using T = Precision::Number;
  using V = Vector<T>;
  using Inputs = MessageInputs<const T, const double>;
  using Rows = T[tile][stride];
  using Matrix = T[width][stride];
  static constexpr int depth = Precision::depth;

 public:
  static void forward(std::size_t n, Inputs inputs, MessageOutputs<T, double> outputs) {
    Messages pass(n, inputs, outputs.shifts);
    __builtin_memset(outputs.sums, 0, n * stride * sizeof(T));
    while (pass.next_tile()) pass.emit(outputs);
  }

  static void backward(std::size_t n, Inputs inputs,
                       MessageOutputs<const T, const double> d_outputs,
                       MessageInputs<T, double> d_inputs) {
    Messages pass(n, inputs, d_outputs.shifts);
    __builtin_memset(d_inputs.own, 0, n * stride * sizeof(T));
    __builtin_memset(d_inputs.other, 0, n * stride * sizeof(T));
    __builtin_memset(d_inputs.weights, 0, weight_rows * stride * sizeof(T));
    alignas(64) Matrix message_store, shift_store;
    const T* message_back = pass.transposed(message_matrix, message_store);
    const T* shift_back = pass.transposed(shift_matrix, shift_store);
    while (pass.next_tile()) {
      if (pass.moves_) pass.back_through_shift(d_outputs.shifts, shift_back, d_inputs.weights);
      pass.back_through_gate(d_outputs.sums, d_inputs.weights);
      pass.back_through_message(message_back, d_inputs);
    }
  }

 private:
  Messages(std::size_t n, Inputs inputs, bool moves)
      : n_(n),
        in_(inputs),
        moves_(moves),
        message_(
            Precision::pack_along_columns(row(message_matrix), width, stride, message_store_[0])),
        shift_(Precision::pack_along_columns(row(shift_matrix), width, stride, shift_store_[0])) {}

  template <class Body>
  [[gnu::always_inline]] static void along_row(Body body) {
#pragma GCC unroll 9
    for (std::size_t k = 0; k < width; k += lanes<T>) body(k);
  }
  static void add(T* to, V value) { store(to, load(to) + value); }
  static V where_active(const T* activation, V value) { return load(activation) > 0 ? value : V{}; }
  static V products(const T* a, const T* b) {
    V total{};
    along_row([&](auto k) { total += load(a + k) * load(b + k); });
    return total;
  }
  /// The dot products of the rows from `first` on with `weights`, one in each lane.
  static V dots(const Rows& rows, int first, const T* weights) {
    return sums<T>([&](int e) { return products(rows[e], weights); }, first);
  }
  const T* row(Row which) const { return in_.weights + which * stride; }

  const T* transposed(Row first, Matrix& store) {
    alignas(64) Matrix plain;
    auto& flipped = depth == 1 ? store : plain;
    for (std::size_t i = 0; i < width; ++i) {
      for (std::size_t j = 0; j < stride; ++j)
        flipped[i][j] = j < width ? row(first)[j * stride + i] : 0;
    }
    return Precision::pack_along_columns(flipped[0], width, stride, store[0]);
  }

  /// result = finish(bias + rows * matrix)
  template <class Finish>
  [[gnu::noinline]] void apply(const Rows& rows, const T* matrix, const T* bias, Rows& result,
                               Finish finish) {
    constexpr Shape shape{tile, width / depth, width, stride / depth, 1, stride, true};
    multiply<Precision, shape>(Precision::pack_along_rows(rows[0], tile * stride, packed_[0][0]),
                               matrix, bias, 0, result[0], finish);
  }

  /// d_matrix += transpose(inputs) * d_outputs
  [[gnu::noinline]] void accumulate(const Rows& inputs, const Rows& d_outputs, T* d_matrix) {
    constexpr Shape shape{width, tile / depth, width, 1, stride, stride};
    multiply<Precision, shape>(
        Precision::pack_along_columns(inputs[0], tile, stride, packed_[0][0]),
        Precision::pack_along_columns(d_outputs[0], tile, stride, packed_[1][0]), d_matrix, stride,
        d_matrix, unchanged);
  }

  /// Computes all activations of the next pairs. Rows past the last pair hold stale numbers.
  bool next_tile() {
    first_ += count_;
    const std::size_t left = n_ * (n_ - 1) - first_;
    count_ = left < tile ? left : tile;
    if (count_ == 0) return false;
    std::size_t i = first_ / (n_ - 1), place = first_ % (n_ - 1);
    const T *norms = row(norm_weight), *slopes = row(dot_weight);
    for (int e = 0, count = count_; e < count; ++e) {
      const T* own = in_.own + (own_[e] = i * stride);
      const T* other = in_.other + (other_[e] = (place + (place >= i)) * stride);
      const T norm = in_.invariants[2 * (first_ + e)], dot = in_.invariants[2 * (first_ + e) + 1];
      along_row([&](auto k) {
        store(hidden_[e] + k, relu(load(own + k) + load(other + k) + norm * load(norms + k) +
                                   dot * load(slopes + k)));
      });
      if (++place == n_ - 1) place = 0, ++i;
    }
    apply(hidden_, message_, row(message_bias), ungated_, relu);
    for (int e = 0; e < tile; e += lanes<T>) {
      const V logits = dots(ungated_, e, row(gate_weight)) + row(gate_bias)[0];
      store(gate_ + e, 1 / (1 + exponential<T>(-logits)));
    }
    for (int e = 0; e < tile; ++e) {
      const T gate = gate_[e];
      along_row([&](auto k) { store(gated_[e] + k, gate * load(ungated_[e] + k)); });
    }
    if (moves_) apply(gated_, shift_, row(shift_bias), shifted_, relu);
    return true;
  }

  void emit(MessageOutputs<T, double> outputs) {
    for (int e = 0, count = count_; e < count;) {
      const std::size_t node = own_[e];
      V totals[stride / lanes<T>]{};
      for (; e < count && own_[e] == node; ++e) {
        along_row([&](auto k) { totals[k / lanes<T>] += load(gated_[e] + k); });
      }
      along_row([&](auto k) { add(outputs.sums + node + k, totals[k / lanes<T>]); });
    }
    if (!moves_) return;
    T shifts[tile];
    for (int e = 0; e < tile; e += lanes<T>)
      store(shifts + e, dots(shifted_, e, row(shift_weight)));
    for (int e = 0; e < count_; ++e) outputs.shifts[first_ + e] = shifts[e];
  }

  /// A row of the weights' gradient, summed in registers over a tile.
  struct RowSum {
    V parts[stride / lanes<T>]{};
    V& operator[](std::size_t k) { return parts[k / lanes<T>]; }
    void add_to(T* weights, Row which) {
      along_row([&](auto k) { add(weights + which * stride + k, (*this)[k]); });
    }
  };

  /// Rows past the last pair must add nothing to the weights' gradient.
  void clear_unused(Rows& rows) {
    __builtin_memset(rows + count_, 0, (tile - count_) * sizeof rows[0]);
  }

  /// Leaves the gradient of the gated messages in `d_`.
  void back_through_shift(const double* d_shifts, const T* shift_back, T* d_weights) {
    RowSum d_weight, d_bias;
    const T* weights = row(shift_weight);
    for (int e = 0, count = count_; e < count; ++e) {
      const T d_shift = d_shifts[first_ + e];
      along_row([&](auto k) {
        d_weight[k] += d_shift * load(shifted_[e] + k);
        const V d = where_active(shifted_[e] + k, d_shift * load(weights + k));
        d_bias[k] += d;
        store(shifted_[e] + k, d);
      });
    }
    d_weight.add_to(d_weights, shift_weight);
    d_bias.add_to(d_weights, shift_bias);
    clear_unused(shifted_);
    accumulate(gated_, shifted_, d_weights + shift_matrix * stride);
    apply(shifted_, shift_back, zeros_, d_, unchanged);
  }

  /// Turns `ungated_` into the gradient before its ReLU.
  void back_through_gate(const T* d_sums, T* d_weights) {
    T d_logits[tile], d_gate_bias = 0;
    for (int e = 0, count = count_; e < count; ++e) {
      const T *d_sum = d_sums + own_[e], *from_shift = moves_ ? d_[e] : zeros_;
      along_row([&](auto k) { store(d_[e] + k, load(d_sum + k) + load(from_shift + k)); });
      d_gate_bias += d_logits[e] = sum<T>(products(d_[e], gated_[e])) * (1 - gate_[e]);
    }
    RowSum d_weight, d_bias;
    const T* weights = row(gate_weight);
    for (int e = 0, count = count_; e < count; ++e) {
      const T gate = gate_[e], d_logit = d_logits[e];
      along_row([&](auto k) {
        d_weight[k] += d_logit * load(ungated_[e] + k);
        const V d =
            where_active(ungated_[e] + k, gate * load(d_[e] + k) + d_logit * load(weights + k));
        d_bias[k] += d;
        store(ungated_[e] + k, d);
      });
    }
    d_weight.add_to(d_weights, gate_weight);
    d_bias.add_to(d_weights, message_bias);
    d_weights[gate_bias * stride] += d_gate_bias;
    clear_unused(ungated_);
  }

  void back_through_message(const T* message_back, MessageInputs<T, double> d_inputs) {
    accumulate(hidden_, ungated_, d_inputs.weights + message_matrix * stride);
    apply(ungated_, message_back, zeros_, d_, unchanged);
    RowSum d_norms, d_dots;
    const T *norms = row(norm_weight), *slopes = row(dot_weight);
    for (int e = 0, count = count_; e < count; ++e) {
      const std::size_t pair = 2 * (first_ + e);
      const T norm = in_.invariants[pair], dot = in_.invariants[pair + 1];
      T *d_own = d_inputs.own + own_[e], *d_other = d_inputs.other + other_[e];
      V d_norm{}, d_dot{};
      along_row([&](auto k) {
        const V d = where_active(hidden_[e] + k, load(d_[e] + k));
        add(d_own + k, d);
        add(d_other + k, d);
        d_norms[k] += norm * d;
        d_dots[k] += dot * d;
        d_norm += d * load(norms + k);
        d_dot += d * load(slopes + k);
      });
      d_inputs.invariants[pair] = sum<T>(d_norm);
      d_inputs.invariants[pair + 1] = sum<T>(d_dot);
    }
    d_norms.add_to(d_inputs.weights, norm_weight);
    d_dots.add_to(d_inputs.weights, dot_weight);
  }

  alignas(64) Rows hidden_{}, ungated_{}, gated_{}, shifted_{}, d_{}, packed_[2];
  alignas(64) Matrix message_store_, shift_store_;
  alignas(64) T zeros_[stride]{}, gate_[tile];
  std::size_t own_[tile], other_[tile];  // Where the rows of each pair's nodes start.
  std::size_t n_, first_ = 0;
  int count_ = 0;
  Inputs in_;
  bool moves_;
  const T *message_, *shift_;
};

template <class Precision>
constexpr MessageKernels<typename Precision::Number> kernels_of{Messages<Precision>::forward,
                                                                Messages<Precision>::backward};

}  // namespace

void compress(double* values, std::size_t count) {
  for (std::size_t first = 0; first < count; first += lanes<double>) {
    const Vector<double> value = load(values + first), size = logarithm(1 + larger(-value, value));
    store(values + first, value < 0 ? -size : size);
  }
}

const MessageKernels<double> double_messages = kernels_of<Exact<double>>;
const MessageKernels<float> float_messages = kernels_of<Exact<float>>;
const MessageKernels<float> mixed_messages = kernels_of<Rounded>;

}  // namespace toptag::simd::TOPTAG_ISA
