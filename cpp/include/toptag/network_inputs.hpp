// The one pixeliser and the one padder, for training, tagging and macros alike.
#ifndef TOPTAG_NETWORK_INPUTS_HPP
#define TOPTAG_NETWORK_INPUTS_HPP

#include <span>

#include "toptag/jet.hpp"

namespace toptag {

inline constexpr std::size_t image_side = 64, image_pixels = image_side * image_side;
constexpr std::size_t image_channels(View view) { return view == View::eflow ? 2 : 1; }

/// How far to take an image's preprocessing. Networks read reflected images.
enum class ImageStep { centred, rotated, reflected };
inline constexpr std::array<std::string_view, 3> image_step_names{"centred", "rotated",
                                                                  "reflected"};

/// Fills `image` as [channel][x][y] over +-radius. Each channel sums to 1 unless it is empty.
void pixelise(JetViewRef jet, View view, double radius, std::span<float> image,
              ImageStep step = ImageStep::reflected);

inline constexpr std::size_t graph_nodes = 200;

/// Room for one jet's graph: (E, px, py, pz) for each node, its charge, and whether it is real.
struct GraphSlots {
  std::span<float> momenta, charges;
  std::span<bool> mask;
};

/// Fills the slots with the hardest constituents, and the rest with zeros.
void pad_graph(JetViewRef jet, const GraphSlots& slots);

}  // namespace toptag

#endif
