// The frame in which a jet's image is drawn.
#pragma once

#include <vector>

#include "toptag/jet.hpp"

namespace toptag {

/// A tower fills a square of this many pixels a side: 0.1 wide at R = 0.8, like the calorimeter's.
inline constexpr std::size_t tower_pixels = 4;

struct ImagePoint {
  double x, y, pt;
};

struct ImageFrame {
  /// Of a jet that has constituents.
  explicit ImageFrame(JetViewRef jet);

  /// The turn that puts the second subjet, or else the principal axis, on the negative y axis.
  ImagePoint turned(ImagePoint p) const {
    return {cosine * p.x - sine * p.y, sine * p.x + cosine * p.y, p.pt};
  }

  std::vector<ImagePoint> points;  ///< The constituents' eta and phi, from the first subjet.
  double cosine = 1, sine = 0;
};

}  // namespace toptag
