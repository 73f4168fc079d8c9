#include "toptag/network_inputs.hpp"

#include <algorithm>
#include <cmath>

#include "inputs/image_frame.hpp"

namespace toptag {
namespace {

using Point = ImagePoint;

// A constituent that is a subjet by itself lies on an axis but for rounding.
constexpr double on_axis = 1e-6;

void reflect_to_positive_x(std::span<Point> points) {
  double excess = 0;
  for (const Point& p : points) excess += std::abs(p.x) < on_axis ? 0 : std::copysign(p.pt, p.x);
  if (excess >= 0) return;
  for (Point& p : points) p.x = -p.x;
}

std::vector<Point> preprocess(JetViewRef jet, ImageStep step) {
  ImageFrame frame(jet);
  if (step >= ImageStep::rotated) {
    for (Point& p : frame.points) p = frame.turned(p);
  }
  if (step >= ImageStep::reflected) reflect_to_positive_x(frame.points);
  return std::move(frame.points);
}

}  // namespace

void pixelise(JetViewRef jet, View view, double radius, std::span<float> image, ImageStep step) {
  std::ranges::fill(image, 0.0f);
  if (jet.constituents.empty()) return;
  std::vector<Point> points = preprocess(jet, step);
  const auto to_pixel = [&](double position) {
    return image_side / 2 +
           (std::abs(position) < on_axis ? 0 : position / radius * (image_side / 2));
  };
  const auto is_track = [&](std::size_t i) {
    return view == View::eflow && jet.constituents[i].charge != 0;
  };

  double totals[2]{};  // Of neutrals and of tracks.
  for (std::size_t i = 0; i < points.size(); ++i) {
    Point& p = points[i] = {to_pixel(points[i].x), to_pixel(points[i].y), points[i].pt};
    if (!(p.x >= 0 && p.x < image_side && p.y >= 0 && p.y < image_side)) p.pt = 0;
    totals[is_track(i)] += p.pt;
  }
  const std::span<float> neutrals = image.last(image_pixels);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (points[i].pt == 0) continue;
    const std::size_t x = points[i].x, y = points[i].y;
    const float share = points[i].pt / totals[is_track(i)];
    if (is_track(i)) {
      image[x * image_side + y] += share;
      continue;
    }
    float* corner = &neutrals[(x - x % tower_pixels) * image_side + y - y % tower_pixels];
    for (std::size_t row = 0; row < tower_pixels; ++row) {
      for (std::size_t column = 0; column < tower_pixels; ++column) {
        corner[row * image_side + column] += share / (tower_pixels * tower_pixels);
      }
    }
  }
}

void pad_graph(JetViewRef jet, const GraphSlots& slots) {
  std::ranges::fill(slots.momenta, 0.0f);
  std::ranges::fill(slots.charges, 0.0f);
  std::ranges::fill(slots.mask, false);
  for (std::size_t i = 0; i < std::min(jet.constituents.size(), slots.mask.size()); ++i) {
    const Constituent& c = jet.constituents[i];
    const double pt = c.pt, phi = c.phi, boost = std::exp(double{c.eta});
    const double p[]{0.5 * pt * (boost + 1 / boost), pt * std::cos(phi), pt * std::sin(phi),
                     0.5 * pt * (boost - 1 / boost)};
    std::ranges::copy(p, &slots.momenta[4 * i]);
    slots.charges[i] = c.charge;
    slots.mask[i] = true;
  }
}

}  // namespace toptag
