// LorentzNet's fused kernels, over batches of jets whose nodes and pairs lie end to end.
// toptag.nn alone calls them, with arrays of the right shapes.
#include "conversion.hpp"
#include "simd/dispatch.hpp"

namespace toptag {
namespace {

using namespace pairs;
using Doubles = Array<double>;

class Batch {
 public:
  struct Jet {
    std::size_t index, size, node, pair;
  };

  Batch(const std::vector<std::size_t>& sizes, int threads) : threads_(threads) {
    for (const std::size_t size : sizes) {
      jets_.push_back({jets_.size(), size, nodes, pairs});
      nodes += size;
      pairs += size * (size - 1);
    }
    std::ranges::sort(jets_, std::greater{}, &Jet::size);  // So that the threads finish together.
  }
  std::size_t size() const { return jets_.size(); }

  template <class Work>
  void for_each(Work work) const {
    parallel_for(jets_.size(), threads_, [&](std::size_t i) { work(jets_[i]); });
  }

  std::size_t nodes = 0, pairs = 0;

 private:
  std::vector<Jet> jets_;
  int threads_;
};

template <class T>
Exactly<T> like(const py::array& model) {
  return Exactly<T>(std::vector(model.shape(), model.shape() + model.ndim()));
}

template <class T>
const MessageKernels<T>& message_kernels(bool mixed) {
  if constexpr (std::is_same_v<T, double>) {
    return *simd::kernels().double_messages;
  } else {
    return mixed ? *simd::kernels().mixed_messages : *simd::kernels().float_messages;
  }
}

template <class T>
void bind_messages(py::class_<Batch>& type) {
  using Values = const Exactly<T>&;
  static constexpr auto inputs = [](Batch::Jet jet, Values own, Values other, const Doubles& psi,
                                    Values weights) {
    return MessageInputs<const T, const double>{own.data(jet.node), other.data(jet.node),
                                                psi.data(jet.pair), weights.data()};
  };
  type.def("messages", [](const Batch& batch, bool moves, bool mixed, Values own, Values other,
                          const Doubles& psi, Values weights) {
    auto sums = like<T>(own);
    Doubles shifts(moves ? batch.pairs : 0);
    batch.for_each([&, forward = message_kernels<T>(mixed).forward](Batch::Jet jet) {
      forward(jet.size, inputs(jet, own, other, psi, weights),
              {sums.mutable_data(jet.node), moves ? shifts.mutable_data(jet.pair) : nullptr});
    });
    return py::make_tuple(sums, shifts);
  });
  type.def("messages_backward",
           [](const Batch& batch, bool moves, bool mixed, Values own, Values other,
              const Doubles& psi, Values weights, Values d_sums, const Doubles& d_shifts) {
             auto d_own = like<T>(own), d_other = like<T>(other);
             auto d_psi = like<double>(psi);
             Exactly<T> d_weights({batch.size(), std::size_t{weight_rows}, stride});
             batch.for_each([&, backward = message_kernels<T>(mixed).backward](Batch::Jet jet) {
               backward(jet.size, inputs(jet, own, other, psi, weights),
                        {d_sums.data(jet.node), moves ? d_shifts.data(jet.pair) : nullptr},
                        {d_own.mutable_data(jet.node), d_other.mutable_data(jet.node),
                         d_psi.mutable_data(jet.pair), d_weights.mutable_data(jet.index)});
             });
             return py::make_tuple(d_own, d_other, d_psi, d_weights.attr("sum")(0));
           });
}

void bind_geometry(py::class_<Batch>& type) {
  type.def("invariants", [](const Batch& batch, const Doubles& x) {
    Doubles values({batch.pairs, std::size_t{2}}), sums({batch.nodes, std::size_t{2}});
    batch.for_each([&](Batch::Jet jet) {
      invariants(jet.size, x.data(jet.node), values.mutable_data(jet.pair),
                 sums.mutable_data(jet.node));
    });
    return py::make_tuple(values, sums);
  });
  type.def("invariants_backward", [](const Batch& batch, const Doubles& x, const Doubles& d_values,
                                     const Doubles& d_sums) {
    auto d_x = like<double>(x);
    batch.for_each([&](Batch::Jet jet) {
      invariants_backward(jet.size, x.data(jet.node), d_values.data(jet.pair),
                          d_sums.data(jet.node), d_x.mutable_data(jet.node));
    });
    return py::make_tuple(d_x);
  });
  type.def("displacement", [](const Batch& batch, const Doubles& x, const Doubles& shifts) {
    auto moved = like<double>(x);
    batch.for_each([&](Batch::Jet jet) {
      displacement(jet.size, x.data(jet.node), shifts.data(jet.pair), moved.mutable_data(jet.node));
    });
    return py::make_tuple(moved);
  });
  type.def("displacement_backward",
           [](const Batch& batch, const Doubles& x, const Doubles& shifts, const Doubles& d_moved) {
             auto d_x = like<double>(x), d_shifts = like<double>(shifts);
             batch.for_each([&](Batch::Jet jet) {
               displacement_backward(jet.size, x.data(jet.node), shifts.data(jet.pair),
                                     d_moved.data(jet.node), d_x.mutable_data(jet.node),
                                     d_shifts.mutable_data(jet.pair));
             });
             return py::make_tuple(d_x, d_shifts);
           });
}

}  // namespace

void bind_lorentznet(py::module_& module) {
  module.attr("PAIR_WIDTH") = width;
  module.attr("PAIR_STRIDE") = stride;
  module.attr("MAX_DISPLACEMENT") = max_displacement;
  py::class_<Batch> batch(module, "PairBatch");
  batch.def(py::init<const std::vector<std::size_t>&, int>());
  bind_geometry(batch);
  bind_messages<float>(batch);
  bind_messages<double>(batch);
}

}  // namespace toptag
