#include "inputs/builders.hpp"

#include <algorithm>

#include "inputs/cluster_inputs.hpp"
#include "inputs/constituent_inputs.hpp"
#include "inputs/track_inputs.hpp"
#include "inputs/turned_image.hpp"
#include "toptag/network_inputs.hpp"

namespace toptag {
namespace {

using Rows = std::span<const std::int64_t>;

template <bool turns_pixels>
std::vector<Tensor> build_images(const JetBatch& jets, Rows rows) {
  const std::int64_t channels = image_channels(jets.view()), side = image_side;
  const std::size_t size = channels * image_pixels;
  std::vector<Tensor> tensors;
  tensors.push_back({"images", {std::ssize(rows), channels, side, side}});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::span image(&tensors[0].values[i * size], size);
    if constexpr (turns_pixels) {
      pixelise_then_turn(jets.jet(rows[i]), jets.view(), jets.radius(), image);
    } else {
      pixelise(jets.jet(rows[i]), jets.view(), jets.radius(), image);
    }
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

/// The clusters, with the hardest constituents and the most telling tracks one by one.
std::vector<Tensor> build_detailed_clusters(const JetBatch& jets, Rows rows) {
  constexpr std::int64_t n = clusters::count, hard = 48, tracks = 16;
  const std::int64_t count = rows.size();
  std::vector<Tensor> tensors;
  const auto add = [&](const char* name, std::vector<std::int64_t> shape) {
    shape.insert(shape.begin(), count);
    const Tensor& tensor = tensors.emplace_back(name, shape);
    const std::size_t size = count ? tensor.size / count : 0;
    return [size, first = tensor.values.get()](std::size_t row) {
      return std::fill_n(first + row * size, size, 0.0f) - size;
    };
  };
  const auto jet = add("jet", {clusters::jet_inputs}), offered = add("offered", {3}),
             leaves = add("clusters", {n, clusters::cluster_inputs}),
             pairs = add("pairs", {n, n, clusters::pair_inputs}),
             products = add("products", {n, n}), kinds = add("cluster_kinds", {n, kind_inputs}),
             constituents = add("constituents", {hard, constituent_inputs}),
             constituent_places = add("constituent_places", {n, hard}),
             of_tracks = add("tracks", {tracks, track_inputs}),
             track_pairs = add("track_pairs", {tracks, tracks, track_pair_inputs}),
             track_places = add("track_places", {n, tracks});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const clusters::Slots cluster_slots{jet(i), leaves(i), pairs(i), products(i)};
    const ConstituentSlots constituent_slots{kinds(i), constituents(i), constituent_places(i),
                                             std::size_t(hard)};
    const TrackSlots track_slots{of_tracks(i), track_pairs(i), track_places(i),
                                 std::size_t(tracks)};
    const Offer offer = offer_of(jets, rows[i]);
    std::ranges::copy(std::array{offer.tracks, offer.btags, offer.kinds}, offered(i));
    const JetViewRef view = jets.jet(rows[i]);
    if (view.constituents.empty()) continue;
    const std::vector<Particle> particles(view.constituents.begin(), view.constituents.end());
    const ClusterTree tree(particles, n);
    clusters::describe(particles, tree, view.subjets, jets.list<Momentum>(bjets_name, rows[i]),
                       cluster_slots);
    describe_constituents(particles, tree, constituent_slots);
    if (offer.tracks) describe_tracks(particles, tree, track_slots);
  }
  return tensors;
}

// For clusters, batches of 8 and 32 are each about 2% slower on Zen 5.
constexpr InputBuilder builders[]{{"image", 1, 1, true, false, build_images<false>},
                                  {"turned_image", 1, 1, true, false, build_images<true>},
                                  {"graph", 1, 1, false, false, build_graph},
                                  {"clusters", 1, 16, true, true, build_clusters},
                                  {"clusters", 2, 16, true, true, build_detailed_clusters, true}};

}  // namespace

Tensor::Tensor(const char* name, std::vector<std::int64_t> shape)
    : name(name),
      shape(shape),
      size(std::reduce(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{})),
      values(new float[size]) {}

CollectionFields InputBuilder::collections(View view, Offer offer) const {
  CollectionFields needed{{std::string(name_of(view)), {"pt", "eta", "phi"}}};
  std::vector<std::string>& fields = needed[0].second;
  if (view == View::eflow) fields.push_back("charge");
  if (takes_what_is_offered && offer.kinds) fields.push_back("kind");
  if (takes_what_is_offered && offer.tracks) {
    fields.insert(fields.end(), {"d0", "dz", "d0_error", "dz_error"});
  }
  if (reads_subjets) needed.push_back({subjets_name(view), {"pt", "eta", "phi", "mass"}});
  if (reads_bjets && offer.btags) needed.push_back({bjets_name, {"eta", "phi"}});
  return needed;
}

const InputBuilder* find_builder(std::string_view name, int version) {
  for (const InputBuilder& builder : builders) {
    if (builder.name == name && builder.version == version) return &builder;
  }
  return nullptr;
}

}  // namespace toptag
