// Four-momenta and FastJet's distance between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <tuple>
#include <vector>

#include "simd/dispatch.hpp"
#include "toptag/jet_definition.hpp"

namespace toptag {

using simd::Axis;

inline double squared_distance(Axis a, Axis b) {
  const double rap = a.rap - b.rap;
  double phi = std::abs(a.phi - b.phi);
  if (phi > std::numbers::pi) phi = 2 * std::numbers::pi - phi;
  return rap * rap + phi * phi;
}

inline double distance(Axis a, Axis b) { return std::sqrt(squared_distance(a, b)); }

struct FourVector {
  double px = 0, py = 0, pz = 0, e = 0;

  static FourVector from(const Momentum& p) {
    const double pt = p.pt, phi = p.phi, pz = pt * std::sinh(double{p.eta});
    return {pt * std::cos(phi), pt * std::sin(phi), pz, std::hypot(pt, pz, double{p.mass})};
  }
  FourVector operator+(const FourVector& other) const {
    return {px + other.px, py + other.py, pz + other.pz, e + other.e};
  }
  double pt2() const { return px * px + py * py; }
  double pt() const { return std::sqrt(pt2()); }
  double eta() const { return std::asinh(pz / pt()); }
  double mass2() const { return std::max(0.0, (e + pz) * (e - pz) - pt2()); }

  Axis axis() const {
    // The transverse mass stays accurate where e - |pz| does not.
    const double forward = e + std::abs(pz);
    const double rap = 0.5 * std::log(forward * forward / std::max(pt2() + mass2(), 1e-100));
    return {std::copysign(rap, pz), std::atan2(py, px)};
  }
  Momentum momentum() const {
    return {static_cast<float>(pt()), static_cast<float>(eta()),
            static_cast<float>(std::atan2(py, px)), static_cast<float>(std::sqrt(mass2()))};
  }
};

/// A constituent with its four-momentum at hand.
struct Particle {
  Constituent stored;
  FourVector p;

  explicit Particle(const Constituent& constituent) : stored(constituent) {
    const double pt = stored.pt, phi = stored.phi, boost = std::exp(double{stored.eta});
    p = {pt * std::cos(phi), pt * std::sin(phi), 0.5 * pt * (boost - 1 / boost),
         0.5 * pt * (boost + 1 / boost)};
  }
  Axis axis() const { return {stored.eta, stored.phi}; }
};

/// Ties are broken too, so that the order does not depend on that of the input.
inline void sort_by_pt(std::span<Particle> particles) {
  std::ranges::sort(particles, std::greater{}, [](const Particle& particle) {
    const Constituent& c = particle.stored;
    return std::tuple(c.pt, c.eta, c.phi, c.charge);
  });
}

/// Particles laid out for the vector kernels.
class PointColumns {
 public:
  explicit PointColumns(std::span<const Particle> particles)
      : count_(particles.size()), stride_(simd::padded(count_)), values_(3 * stride_) {
    for (std::size_t i = 0; i < count_; ++i) {
      values_[i] = particles[i].stored.eta;
      values_[stride_ + i] = particles[i].stored.phi;
      values_[2 * stride_ + i] = particles[i].stored.pt;
    }
  }
  simd::Points points() const {
    return {values_.data(), values_.data() + stride_, values_.data() + 2 * stride_, count_};
  }

 private:
  std::size_t count_, stride_;
  std::vector<double> values_;
};

}  // namespace toptag
