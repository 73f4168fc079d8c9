#include "inputs/image_frame.hpp"

#include <cmath>
#include <numbers>

namespace toptag {
namespace {

using Point = ImagePoint;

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

}  // namespace

ImageFrame::ImageFrame(JetViewRef jet) {
  const Constituent& hardest = jet.constituents[0];
  const Momentum centre =
      jet.subjets.empty() ? Momentum{0, hardest.eta, hardest.phi} : jet.subjets[0];
  points.reserve(jet.constituents.size());
  for (const Constituent& c : jet.constituents)
    points.push_back(relative(c.eta, c.phi, c.pt, centre));
  const Point down = jet.subjets.size() < 2
                         ? principal_axis(points)
                         : relative(jet.subjets[1].eta, jet.subjets[1].phi, 0, centre);
  if (const double length = std::hypot(down.x, down.y); length != 0) {
    sine = -down.x / length;
    cosine = -down.y / length;
  }
}

}  // namespace toptag
