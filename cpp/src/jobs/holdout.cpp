#include "jobs/holdout.hpp"

#include <format>

#include "formats/splits.hpp"
#include "scoring/scorer.hpp"

namespace toptag {
namespace {

// Enough to refuse an ordinary training file before any work is spent.
constexpr std::int64_t events_looked_at = 200;

std::vector<std::uint64_t> seen_by(std::span<const Tagger> taggers, const char* file) {
  std::vector<std::uint64_t> all;
  for (const Tagger& tagger : taggers) {
    const std::vector own = tagger.scorer().folder().seen(file);
    std::ranges::inplace_merge(all, all.insert(all.end(), own.begin(), own.end()));
  }
  return all;
}

}  // namespace

Holdout::Holdout(const EventLoop& loop, std::span<const Tagger> taggers, bool allowed,
                 Progress& progress)
    : allowed_(allowed),
      seen_events_(seen_by(taggers, events_file)),
      seen_jets_(seen_by(taggers, jets_file)),
      factors_(loop.files.size()) {
  for (std::size_t file = 0; file < loop.files.size(); ++file) {
    if (seen_events_.empty() || loop.files[file].entries() == 0) continue;
    EventReader reader(loop.files[file], loop.of_files[file]);
    factors_[file] = survey(reader, progress);
  }
}

bool Holdout::is_known(EventReader& reader, std::int64_t entry) const {
  const std::uint64_t key = reader.key(entry);
  if (!std::ranges::binary_search(seen_events_, key)) return false;
  if (split_of(key) == Split::test) {
    throw Error(reader.file().path(),
                "the tagger was trained on every split of this file, so none of it is held out. "
                "Tag other events.");
  }
  if (allowed_) return true;
  throw Error(reader.file().path(),
              std::format("the tagger was trained or calibrated on events of this file (entry {} "
                          "is one), so its scores would inflate a yield. Tag other events, or "
                          "pass --held-out to score only the test split.",
                          entry));
}

std::optional<double> Holdout::survey(EventReader& reader, Progress& progress) const {
  const std::int64_t entries = reader.file().entries();
  bool trained_on = false;
  double total = 0, kept = 0;
  for (std::int64_t entry = 0; entry < entries && (allowed_ || entry < events_looked_at); ++entry) {
    progress.check_in();
    trained_on |= is_known(reader, entry);
    if (!allowed_) continue;
    total += reader.weight(entry);
    if (split_of(reader.key(entry)) == Split::test) kept += reader.weight(entry);
  }
  if (!trained_on) return {};
  if (!(total / kept > 0 && std::isfinite(total / kept))) {
    throw Error(reader.file().path(),
                "too few of its events are held out to stand for it. Merge it with other files of "
                "its sample, with hadd.");
  }
  return total / kept;
}

double Holdout::weight(std::size_t file, EventReader& reader, std::int64_t entry,
                       std::span<const Jet> jets) const {
  if (factors_[file] && split_of(reader.key(entry)) != Split::test) return 0;
  if (!seen_events_.empty()) is_known(reader, entry);
  for (const Jet& jet : jets) {
    const auto& [pt, eta, phi, mass] = jet.momentum;
    if (!std::ranges::binary_search(seen_jets_, jet_key(pt, eta, phi))) continue;
    throw Error(reader.file().path(),
                std::format("the tagger was trained or calibrated on a jet of entry {}, but in a "
                            "file with other branches or in arrays, so the test split cannot be "
                            "told. Tag other events, or the original files with --held-out.",
                            entry));
  }
  return factors_[file].value_or(1);
}

std::vector<double> Holdout::factors() const {
  std::vector<double> all;
  for (const std::optional<double>& factor : factors_) all.push_back(factor.value_or(1));
  return all;
}

}  // namespace toptag
