#pragma once

#include <vector>

#include "toptag/jet.hpp"

namespace toptag {

/// What fat jets are built from. Only the views that the settings ask for need filling.
struct Event {
  std::vector<Constituent> eflow, tower;
  std::vector<Momentum> bjets;  ///< The b-tagged small-radius jets.
};

/// The event's selected fat jets, hardest first. Thread-safe.
std::vector<Jet> find_jets(const Event& event, const JetSettings& settings);

}  // namespace toptag
