#include "io/pile_up.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>

namespace toptag {
namespace {

// Single events vary too much: without pile-up, about 1 in 10 with MPI passes the default tagger's
// limit.
constexpr std::int64_t events_looked_at = 40, dense_events_refused = 20;

/// GeV for each unit of eta times phi: the median of a grid, which a few jets leave as it is.
double ambient_pt(std::span<const Constituent> constituents) {
  constexpr int strips = 4, sectors = 8;
  constexpr double strip = 2 * max_abs_eta / strips, sector = 2 * std::numbers::pi / sectors;
  std::array<double, strips * sectors> cells{};
  for (const Constituent& c : constituents) {
    if (!(std::abs(c.eta) < max_abs_eta && std::isfinite(c.phi) && c.pt > 0)) continue;
    const double around = std::remainder(c.phi, 2 * std::numbers::pi) + std::numbers::pi;
    cells[int((c.eta + max_abs_eta) / strip) * sectors + int(around / sector) % sectors] += c.pt;
  }
  std::ranges::sort(cells);
  return (cells[cells.size() / 2 - 1] + cells[cells.size() / 2]) / 2 / (strip * sector);
}

}  // namespace

void check_pile_up(const DelphesFile& file, const Tagger& tagger) {
  const std::optional<double> limit = tagger.max_ambient_pt();
  if (!limit) return;
  EventReader reader(file, {.eflow = true, .tower = false, .btag = {"none"}});
  std::int64_t dense = 0, entry = 0;
  for (const auto end = std::min(file.entries(), events_looked_at);
       dense + end - entry >= dense_events_refused; ++entry) {
    dense += ambient_pt(reader.event(entry).eflow) > *limit;
    if (dense < dense_events_refused) continue;
    throw Error(file.path(),
                std::format("it has pile-up in its constituents ({0} of its first {1} events have "
                            "over {2} GeV a unit area), and the tagger {3} would miss many tops. "
                            "Extract jets from such events, and give --tagger the result of "
                            "'toptag train swift --start {3}' or 'toptag calibrate {3}' on them.",
                            dense, entry + 1, *limit, tagger.folder().filename().string()));
  }
}

}  // namespace toptag
