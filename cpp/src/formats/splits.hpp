#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/hash.hpp"

namespace toptag {

enum class Split : std::int8_t { train, validation, stack, test };
inline constexpr std::array<std::string_view, 4> split_names{"train", "validation", "stack",
                                                             "test"};

inline constexpr std::array<std::uint64_t, 4> split_tenths{5, 1, 2, 2};

/// The split of the event with this key. Stored taggers rely on it: it must never change.
constexpr Split split_of(std::uint64_t key) {
  std::size_t split = 0;
  for (auto tenth = key % 10; tenth >= split_tenths[split]; ++split) tenth -= split_tenths[split];
  return static_cast<Split>(split);
}

/// Tells a jet by its momentum alone, and so also where its event's key has changed. Stored taggers
/// rely on it: it must never change.
inline std::uint64_t jet_key(float pt, float eta, float phi) {
  return hashed(hashed(hashed(0, pt), eta), phi);
}

}  // namespace toptag
