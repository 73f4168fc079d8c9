// What a jet can be. A new class is one more row of `jet_classes`.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "toptag/error.hpp"
#include "toptag/truth.hpp"

namespace toptag {

inline constexpr std::array<std::string_view, 7> origin_names{
    "hadronic top", "leptonic top", "H", "Z", "W", "other", "unknown"};

struct JetClass {
  std::string_view name;         ///< The label of its samples.
  std::optional<Origin> origin;  ///< What its jets contain. The background has none.
  std::string_view score;        ///< The name of its score against the background.
};

/// A class's place here is its code in jet files, so new ones go last. The first is the background,
/// and the second the signal of the main score.
inline constexpr std::array jet_classes{
    JetClass{"qcd", std::nullopt, ""},
    JetClass{"top", Origin::hadronic_top, "score"},
    JetClass{"w", Origin::w, "score_w"},
    JetClass{"z", Origin::z, "score_z"},
    JetClass{"h", Origin::higgs, "score_h"},
    JetClass{"leptonic_top", Origin::leptonic_top, "score_leptonic_top"}};

/// The particle that `matched` and `contained` refer to in a jet file. The background takes that of
/// the main score, since jets that hold it are no background.
constexpr Origin particle_of(std::int8_t label) {
  return jet_classes[label].origin.value_or(*jet_classes[1].origin);
}

inline std::int8_t class_code(std::string_view label) {
  std::string names;
  for (std::size_t code = 0; code < jet_classes.size(); ++code) {
    if (jet_classes[code].name == label) return code;
    names += " " + std::string(jet_classes[code].name);
  }
  throw Error("Unknown label '" + std::string(label) + "'. Choose from:" + names + ".");
}

}  // namespace toptag
