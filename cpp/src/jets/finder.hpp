#pragma once

#include <vector>

#include "kinematics/particle.hpp"
#include "toptag/event.hpp"

namespace toptag {

struct FoundJets {
  std::vector<Jet> selected;
  std::vector<Axis> axes;  ///< Of all fat jets, by rank.
  int in_window = 0, central = 0;
  /// Whether pile-up was removed from the event, and whether the definition left it in.
  bool had_pile_up = false, holds_pile_up = false;
};

/// Unless `need_all_axes`, an event that can hold no jet in the window is not clustered.
FoundJets search_event(const Event& event, const JetDefinition& definition, bool need_all_axes);

}  // namespace toptag
