#include "jobs/pile_up.hpp"

#include <format>

#include "jets/pile_up.hpp"
#include "jets/rho.hpp"
#include "scoring/scorer.hpp"

namespace toptag {
namespace {

constexpr std::int64_t events_looked_at = 40;

void check(const DelphesFile& file, std::span<const double> densities, std::int64_t events,
           const Tagger& tagger) {
  const auto range = tagger.scorer().manifest().rho_for(events);
  if (!range) return;
  const auto [low, high] = *range;
  const auto above = std::ranges::count_if(densities, [&](double rho) { return rho > high; });
  const auto below = std::ranges::count_if(densities, [&](double rho) { return rho < low; });
  if (2 * std::max(above, below) <= events) return;
  const bool more = above > below;
  throw Error(
      file.path(),
      std::format("it has {0} ({1} of its first {2} events have a rho {3} {4:.3g} GeV a unit "
                  "area), and the working points of the tagger {5} do not hold for that. {6}xtract "
                  "jets from such events, and give --tagger the result of 'toptag calibrate {5}'.",
                  more ? "pile-up that is not removed" : "less pile-up than the tagger knows",
                  std::max(above, below), events, more ? "over" : "under", more ? high : low,
                  tagger.folder().filename().string(),
                  more && low == 0 ? "Pass --pile-up subtract. Or e" : "E"));
}

}  // namespace

void check_pile_up(const EventLoop& loop, std::span<const Tagger> taggers, Progress& progress) {
  const JetDefinition& definition = loop.definition;
  if (definition.pile_up != PileUp::keep && definition.pile_up != PileUp::automatic) return;
  for (const DelphesFile& file : loop.files) {
    progress.check_in();
    const std::int64_t events = std::min(file.entries(), events_looked_at);
    if (events == 0) continue;
    EventReader reader(file, loop.of_files[&file - loop.files.data()]);
    std::vector<double> densities;  // Of the events that stay as they are.
    for (std::int64_t entry = 0; entry < events; ++entry) {
      const std::span view = reader.event(entry).view(definition.main_view());
      if (definition.pile_up == PileUp::keep || !has_pile_up(view)) {
        densities.push_back(median_rho(view));
      }
    }
    for (const Tagger& tagger : taggers) check(file, densities, events, tagger);
  }
}

}  // namespace toptag
