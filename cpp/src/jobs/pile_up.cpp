#include "jobs/pile_up.hpp"

#include <format>

#include "jets/rho.hpp"
#include "scoring/scorer.hpp"

namespace toptag {
namespace {

// Single events vary too much: without pile-up, about 1 in 10 with MPI passes the default tagger's
// limit.
constexpr std::int64_t events_looked_at = 40, events_refused = 20;

void check(const DelphesFile& file, std::span<const double> densities, const Tagger& tagger) {
  const auto range = tagger.scorer().manifest().rho;
  if (!range) return;
  const auto [low, high] = *range;
  const auto above = std::ranges::count_if(densities, [&](double rho) { return rho > high; });
  const auto below = std::ranges::count_if(densities, [&](double rho) { return rho < low; });
  if (std::max(above, below) < events_refused) return;
  const bool more = above > below;
  throw Error(file.path(),
              std::format("it has {0} in its constituents ({1} of its first {2} events have a rho "
                          "{3} {4:.3g} GeV a unit area), and the working points of the tagger {5} "
                          "do not hold for that. Extract jets from such events, and give --tagger "
                          "the result of 'toptag calibrate {5}' or of a training on them.",
                          more ? "pile-up" : "less pile-up than the tagger knows",
                          std::max(above, below), densities.size(), more ? "over" : "under",
                          more ? high : low, tagger.folder().filename().string()));
}

}  // namespace

void check_pile_up(const EventLoop& loop, std::span<const Tagger> taggers, Progress& progress) {
  for (const DelphesFile& file : loop.files) {
    progress.check_in();
    if (file.entries() < events_refused) continue;
    EventReader reader(file, loop.definition);
    std::vector<double> densities;
    for (std::int64_t entry = 0; entry < std::min(file.entries(), events_looked_at); ++entry) {
      densities.push_back(median_rho(reader.event(entry).view(loop.definition.main_view())));
    }
    for (const Tagger& tagger : taggers) check(file, densities, tagger);
  }
}

}  // namespace toptag
