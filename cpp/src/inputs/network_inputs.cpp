#include "toptag/network_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace toptag {
namespace {

// A tower fills a square of this many pixels a side: 0.1 wide at R = 0.8, like the calorimeter's.
constexpr std::size_t tower_pixels = 4;
// A constituent that is a subjet by itself lies on an axis but for rounding.
constexpr double on_axis = 1e-6;

struct Point {
  double x, y, pt;
};

Point relative(float eta, float phi, float pt, const Momentum& centre) {
  double y = double{phi} - centre.phi;
  if (std::abs(y) > std::numbers::pi) y -= std::copysign(2 * std::numbers::pi, y);
  return {double{eta} - centre.eta, y, pt};
}

/// The direction of the largest spread, pointing to the side of the centroid.
Point principal_axis(std::span<const Point> points) {
  double pt = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  for (const Point& p : points) {
    pt += p.pt;
    x += p.pt * p.x;
    y += p.pt * p.y;
    xx += p.pt * p.x * p.x;
    xy += p.pt * p.x * p.y;
    yy += p.pt * p.y * p.y;
  }
  const double angle = 0.5 * std::atan2(2 * (xy - x * y / pt), xx - yy - (x * x - y * y) / pt);
  const double side = std::copysign(1.0, x * std::cos(angle) + y * std::sin(angle));
  return {side * std::cos(angle), side * std::sin(angle)};
}

void rotate_to_negative_y(std::span<Point> points, Point direction) {
  const double length = std::hypot(direction.x, direction.y);
  if (length == 0) return;
  const double sine = -direction.x / length, cosine = -direction.y / length;
  for (Point& p : points) p = {cosine * p.x - sine * p.y, sine * p.x + cosine * p.y, p.pt};
}

void reflect_to_positive_x(std::span<Point> points) {
  double excess = 0;
  for (const Point& p : points) excess += std::abs(p.x) < on_axis ? 0 : std::copysign(p.pt, p.x);
  if (excess >= 0) return;
  for (Point& p : points) p.x = -p.x;
}

std::vector<Point> preprocess(JetViewRef jet, ImageStep step) {
  const Constituent& hardest = jet.constituents[0];
  const Momentum centre =
      jet.subjets.empty() ? Momentum{0, hardest.eta, hardest.phi} : jet.subjets[0];
  std::vector<Point> points;
  points.reserve(jet.constituents.size());
  for (const Constituent& c : jet.constituents)
    points.push_back(relative(c.eta, c.phi, c.pt, centre));
  if (step >= ImageStep::rotated) {
    rotate_to_negative_y(points, jet.subjets.size() < 2
                                     ? principal_axis(points)
                                     : relative(jet.subjets[1].eta, jet.subjets[1].phi, 0, centre));
  }
  if (step >= ImageStep::reflected) reflect_to_positive_x(points);
  return points;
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
