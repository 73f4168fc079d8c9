#pragma once

#include "delphes/event_loop.hpp"
#include "toptag/tagger.hpp"

namespace toptag {

/// Keeps the events that a tagger was trained on out of its scores.
///
/// Of a file that holds any, only the test split is kept. Dropping just the known events would
/// bias the rest, because they are the ones that had a jet in the window.
class Holdout {
 public:
  /// Unless `allowed`, such a file is refused: here if its first events show it, else by `weight`.
  Holdout(const EventLoop& loop, std::span<const Tagger> taggers, bool allowed, Progress& progress);

  /// 0 for an event that is withheld, else the factor that restores its file's sum of weights.
  /// Throws for an event with these `jets` that may be neither scored nor withheld.
  double weight(std::size_t file, EventReader& reader, std::int64_t entry,
                std::span<const Jet> jets) const;
  /// That factor for each file. It is 1 for a file without known events.
  std::vector<double> factors() const;

 private:
  /// Throws if it is a known event that cannot be withheld.
  bool is_known(EventReader& reader, std::int64_t entry) const;
  std::optional<double> survey(EventReader& reader, Progress& progress) const;

  bool allowed_;
  std::vector<std::uint64_t> seen_events_, seen_jets_;
  std::vector<std::optional<double>> factors_;
};

}  // namespace toptag
