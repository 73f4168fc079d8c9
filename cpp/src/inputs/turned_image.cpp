// The authors' preprocessing is not published. Of the variants that fit the paper's words, this one
// comes nearest to the variances that the batch norms of their weights have stored.
#include "inputs/turned_image.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inputs/image_frame.hpp"

namespace toptag {
namespace {

/// Adds the share of one cell to those that it overlaps after the turn about the grid's middle.
void add_turned(int x, int y, double pt, const ImageFrame& frame, int cell, float* channel) {
  const int side = image_side / cell;
  const double middle = (side - 1) / 2.0;
  const ImagePoint to = frame.turned({x - middle, y - middle});
  const int nearest_x = std::lround(to.x + middle), nearest_y = std::lround(to.y + middle);
  for (int i = std::max(nearest_x - 1, 0); i <= std::min(nearest_x + 1, side - 1); ++i) {
    for (int j = std::max(nearest_y - 1, 0); j <= std::min(nearest_y + 1, side - 1); ++j) {
      const double dx = i - middle - to.x, dy = j - middle - to.y;
      const double along = 1 - std::abs(frame.cosine * dx + frame.sine * dy),
                   across = 1 - std::abs(frame.cosine * dy - frame.sine * dx);
      if (along <= 0 || across <= 0) continue;
      for (int pixel = 0; pixel < cell * cell; ++pixel) {
        channel[(i * cell + pixel / cell) * image_side + j * cell + pixel % cell] +=
            pt * along * across / (cell * cell);
      }
    }
  }
}

double sum_of(std::span<const float> pixels) {
  return std::accumulate(pixels.begin(), pixels.end(), 0.0);
}

}  // namespace

void pixelise_then_turn(JetViewRef jet, View view, double radius, std::span<float> image) {
  std::ranges::fill(image, 0.0f);
  if (jet.constituents.empty()) return;
  const ImageFrame frame(jet);
  for (std::size_t i = 0; i < frame.points.size(); ++i) {
    const bool is_track = view == View::eflow && jet.constituents[i].charge != 0;
    const int cell = is_track ? 1 : tower_pixels, side = image_side / cell;
    // The first subjet lies in the middle of a cell.
    const auto [x, y, pt] = frame.points[i];
    const double row = (x / radius + 1) * side / 2 + 0.5,
                 column = (y / radius + 1) * side / 2 + 0.5;
    if (!(row >= 0 && row < side && column >= 0 && column < side)) continue;
    add_turned(row, column, pt, frame, cell, &image[is_track ? 0 : image.size() - image_pixels]);
  }

  double excess = 0;
  for (auto rest = image; !rest.empty(); rest = rest.subspan(image_pixels)) {
    const std::span channel = rest.first(image_pixels);
    const double left = sum_of(channel.first(image_pixels / 2)), total = sum_of(channel);
    excess += total - 2 * left;
    if (total == 0) continue;
    for (float& pixel : channel) pixel /= total;
  }
  for (std::size_t first = 0; excess < 0 && first < image.size(); first += image_pixels) {
    for (std::size_t x = 0; x < image_side / 2; ++x) {
      std::ranges::swap_ranges(
          image.subspan(first + x * image_side, image_side),
          image.subspan(first + (image_side - 1 - x) * image_side, image_side));
    }
  }
}

}  // namespace toptag
