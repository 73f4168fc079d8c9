#include "jets/pile_up.hpp"

#include <algorithm>

#include "jets/checks.hpp"
#include "jets/constituent_subtraction.hpp"
#include "jets/rho.hpp"

namespace toptag {
namespace {

// Limits on the lower quartile of the density, in GeV a unit area. At 14 TeV, events with MPI reach
// 5.5 in all, 2.6 in tracks, and 2.7 in central and 4.4 in forward neutrals (the highest of 1,300,
// on the ATLAS and CMS cards).
constexpr double total_limit = 10, charged_limit = 4, neutral_limit = 4, forward_limit = 6;
constexpr EtaBand beyond_tracker{2.5, subtracted_abs_eta, 1};

std::vector<Constituent> without_pile_up(std::span<const Constituent> constituents) {
  std::vector<Constituent> charged, neutral;
  PtGrid tracks;
  check_count(constituents.size());
  for (const Constituent& given : constituents) {
    if (given.from_pile_up || given.pt == 0) continue;
    const Constituent c = checked(given);
    if (std::abs(c.eta) >= subtracted_abs_eta) continue;
    (c.charge ? charged : neutral).push_back(c);
    if (c.charge) tracks.add(c);
  }
  subtract_median_density(neutral);
  // The file does not mark the tracks of other collisions, or misses many.
  if (tracks.lower_quartile() > charged_limit) subtract_median_density(charged);
  charged.insert(charged.end(), neutral.begin(), neutral.end());
  return charged;
}

}  // namespace

bool has_pile_up(std::span<const Constituent> constituents) {
  PtGrid all, charged, neutral, forward(beyond_tracker);
  bool has_tracks = false;
  for (const Constituent& c : constituents) {
    if (c.from_pile_up) return true;
    all.add(c);
    (c.charge ? charged : neutral).add(c);
    if (!c.charge) forward.add(c);
    has_tracks |= c.charge != 0;
  }
  if (all.lower_quartile() > total_limit) return true;
  // Where the card has dropped the tracks of other collisions, the neutrals outweigh the rest.
  const double excess =
      std::max(neutral.lower_quartile() - neutral_limit, forward.lower_quartile() - forward_limit);
  return has_tracks && excess > 0 && excess > charged.lower_quartile();
}

CleanView::CleanView(const Event& event, View view, PileUp treatment) : given_(event.view(view)) {
  if (treatment == PileUp::keep || (treatment == PileUp::automatic && !has_pile_up(given_))) return;
  const bool from_puppi =
      view == View::eflow && treatment != PileUp::subtract && !event.puppi.empty();
  cleaned_ = without_pile_up(from_puppi ? event.puppi : given_);
}

}  // namespace toptag
