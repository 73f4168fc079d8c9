#pragma once

#include <cmath>

namespace toptag {

inline constexpr double w_mass = 80, top_mass = 173;

/// Writes values one after the other, each scaled to about 1.
class Inputs {
 public:
  explicit Inputs(float* first) : next_(first) {}

  /// A constituent of next to no pT can make a ratio overflow.
  void add(double value) { *next_++ = std::abs(value) < 1e30 ? value : 0; }
  /// Logarithmic above `knee`, and 0 at `centre`.
  void add_log(double value, double knee, double centre) {
    add(0.7f * std::log(static_cast<float>((value + knee) / (centre + knee))));
  }
  void add_peak(double mass, double centre, double width) {
    const double pull = (mass - centre) / width;
    add(2 / (1 + pull * pull));
  }
  void add_mass(double mass) {
    add_log(mass, 3, 40);
    add_peak(mass, w_mass, 15);
  }
  void add_heavy_mass(double mass) {
    add_mass(mass);
    add_peak(mass, top_mass, 25);
  }
  /// Linear up to about `knee`, and logarithmic beyond, for either sign.
  void add_signed(double value, double knee) {
    add(std::copysign(0.6f * std::log(static_cast<float>(1 + std::abs(value) / knee)), value));
  }
  void add_share(double share) { add(2 * std::sqrt(share) - 1); }
  void add_distance(double distance) { add_log(distance, 0.01, 0.2); }

 private:
  float* next_;
};

}  // namespace toptag
