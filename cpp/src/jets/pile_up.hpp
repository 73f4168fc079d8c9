// Recognising and removing the particles of other collisions.
#pragma once

#include <optional>

#include "toptag/event.hpp"

namespace toptag {

/// Whether a view of one event shows pile-up beyond doubt.
bool has_pile_up(std::span<const Constituent> constituents);

/// One view of an event as jets are built from it. It may refer to the event.
class CleanView {
 public:
  CleanView(const Event& event, View view, PileUp treatment);

  std::span<const Constituent> constituents() const { return cleaned_ ? *cleaned_ : given_; }
  bool was_cleaned() const { return cleaned_.has_value(); }

 private:
  std::span<const Constituent> given_;
  std::optional<std::vector<Constituent>> cleaned_;
};

}  // namespace toptag
