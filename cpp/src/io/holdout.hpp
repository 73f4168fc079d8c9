#pragma once

#include "io/event_loop.hpp"

namespace toptag {

/// Keeps the events that a tagger was trained on out of its scores.
///
/// Of a file that holds any, only the test split is kept. Dropping just the known events would
/// bias the rest, because they are the ones that had a jet in the window.
class Holdout {
 public:
  /// Throws for such a file unless `allowed`.
  Holdout(std::span<const DelphesFile> files, std::span<const Tagger> taggers, bool allowed,
          Progress& progress);

  /// 0 for an event that is withheld, else the factor that restores the sum of weights.
  double factor(std::size_t file, EventReader& reader, std::int64_t entry) const;
  double restoring_factor() const { return restoring_factor_; }

 private:
  std::vector<bool> trained_on_;
  double restoring_factor_ = 1;
};

}  // namespace toptag
