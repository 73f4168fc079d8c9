// What clustering requires of its input.
#pragma once

#include <cmath>
#include <format>
#include <numbers>

#include "toptag/jet_definition.hpp"

namespace toptag {

inline void check_direction(std::string_view what, float pt, float eta, float phi) {
  // Generous for any detector, and small enough that no square overflows.
  constexpr float pt_limit = 1e9, eta_limit = 50, phi_limit = 1e3;
  if (pt > 0 && pt < pt_limit && std::abs(eta) < eta_limit && std::abs(phi) < phi_limit) return;
  throw Error(std::format("a {} has the impossible pT {}, eta {}, phi {}", what, pt, eta, phi));
}

inline void check_count(std::size_t constituents) {
  if (constituents <= max_event_constituents) return;
  throw Error(std::format("{} constituents exceed the limit of {} an event", constituents,
                          max_event_constituents));
}

/// With phi from -pi to pi. Throws for an impossible momentum.
inline Constituent checked(Constituent constituent) {
  check_direction("constituent", constituent.pt, constituent.eta, constituent.phi);
  if (std::abs(constituent.phi) > std::numbers::pi_v<float>) {
    constituent.phi = std::remainder(double{constituent.phi}, 2 * std::numbers::pi);
  }
  return constituent;
}

}  // namespace toptag
