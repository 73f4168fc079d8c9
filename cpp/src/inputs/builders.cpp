#include "inputs/builders.hpp"

#include <algorithm>

#include "toptag/clusters.hpp"
#include "toptag/network_inputs.hpp"

namespace toptag {
namespace {

using Rows = std::span<const std::int64_t>;

std::vector<Tensor> build_images(const JetBatch& jets, Rows rows) {
  const std::int64_t channels = image_channels(jets.view()), side = image_side;
  const std::size_t size = channels * image_pixels;
  std::vector<Tensor> tensors;
  tensors.push_back({"images", {std::ssize(rows), channels, side, side}});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    pixelise(jets.jet(rows[i]), jets.view(), jets.radius(), {&tensors[0].values[i * size], size});
  }
  return tensors;
}

/// Of one jet, without padding.
std::vector<Tensor> build_graph(const JetBatch& jets, Rows rows) {
  if (rows.size() != 1) throw Error("A graph is built of one jet at a time.");
  const JetViewRef jet = jets.jet(rows[0]);
  const std::size_t nodes = std::min(jet.constituents.size(), graph_nodes);
  std::vector<Tensor> tensors;
  tensors.push_back({"momenta", {std::int64_t(nodes), 4}});
  tensors.push_back({"charges", {std::int64_t(nodes)}});
  bool mask[graph_nodes];
  pad_graph(
      jet, {{tensors[0].values.get(), 4 * nodes}, {tensors[1].values.get(), nodes}, {mask, nodes}});
  return tensors;
}

std::vector<Tensor> build_clusters(const JetBatch& jets, Rows rows) {
  std::vector<Tensor> tensors;
  for (const auto& shape : clusters::shapes(rows.size())) {
    tensors.push_back({clusters::input_names[tensors.size()], shape});
  }
  const auto data = [&](std::size_t i) { return tensors[i].values.get(); };
  const clusters::Slots slots{data(0), data(1), data(2), data(3)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    clusters::describe(jets.jet(rows[i]), jets.list<Momentum>(bjets_name, rows[i]),
                       slots.of_row(i));
  }
  return tensors;
}

// For clusters, batches of 8 and 32 are each about 2% slower on Zen 5.
constexpr InputBuilder builders[]{{"image", 1, 1, true, false, build_images},
                                  {"graph", 1, 1, false, false, build_graph},
                                  {"clusters", 1, 16, true, true, build_clusters}};

}  // namespace

Tensor::Tensor(const char* name, std::vector<std::int64_t> shape)
    : name(name),
      shape(shape),
      size(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{})),
      values(new float[size]) {}

CollectionFields InputBuilder::collections(View view) const {
  CollectionFields needed{{std::string(name_of(view)), {"pt", "eta", "phi"}}};
  if (view == View::eflow) needed[0].second.push_back("charge");
  if (reads_subjets) needed.push_back({subjets_name(view), {"pt", "eta", "phi", "mass"}});
  if (reads_bjets) needed.push_back({bjets_name, {"eta", "phi"}});
  return needed;
}

const InputBuilder* find_builder(std::string_view name, int version) {
  for (const InputBuilder& builder : builders) {
    if (builder.name == name && builder.version == version) return &builder;
  }
  return nullptr;
}

}  // namespace toptag
