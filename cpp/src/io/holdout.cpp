#include "io/holdout.hpp"

#include <format>

#include "toptag/splits.hpp"

namespace toptag {

Holdout::Holdout(std::span<const DelphesFile> files, std::span<const Tagger> taggers, bool allowed,
                 Progress& progress)
    : trained_on_(files.size()) {
  std::vector<std::uint64_t> seen;
  for (const Tagger& tagger : taggers)
    std::ranges::copy(tagger.seen_events(), std::back_inserter(seen));
  if (seen.empty()) return;
  std::ranges::sort(seen);

  double total = 0, kept = 0;
  for (std::size_t file = 0; file < files.size(); ++file) {
    EventReader reader(files[file], {});
    double file_total = 0, file_kept = 0;
    for (std::int64_t entry = 0; entry < files[file].entries(); ++entry) {
      progress.check_in();
      const std::uint64_t key = reader.key(entry);
      const double weight = reader.weight(entry);
      file_total += weight;
      if (split_of(key) == Split::test) file_kept += weight;
      if (!std::ranges::binary_search(seen, key)) continue;
      if (split_of(key) == Split::test) {
        throw Error(files[file].path(),
                    "the tagger was trained on every split of this file, so none of it is held "
                    "out. Tag other events.");
      }
      if (!allowed) {
        throw Error(
            files[file].path(),
            std::format("the tagger was trained or calibrated on events of this file (entry "
                        "{} is one), so its scores would inflate a yield. Tag other events, "
                        "or pass --held-out to score only the test split.",
                        entry));
      }
      trained_on_[file] = true;
    }
    if (!trained_on_[file]) continue;
    total += file_total;
    kept += file_kept;
  }
  const auto first = std::ranges::find(trained_on_, true);
  if (first == trained_on_.end()) return;
  restoring_factor_ = total / kept;
  if (!(restoring_factor_ > 0 && std::isfinite(restoring_factor_))) {
    throw Error(files[first - trained_on_.begin()].path(),
                "too few events are held out to stand for the sample. Tag more events.");
  }
}

double Holdout::factor(std::size_t file, EventReader& reader, std::int64_t entry) const {
  if (!trained_on_[file]) return 1;
  return split_of(reader.key(entry)) == Split::test ? restoring_factor_ : 0;
}

}  // namespace toptag
