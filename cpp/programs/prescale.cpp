#include "prescale.hpp"

#include <algorithm>

namespace toptag {
namespace {

// An event is judged whenever the shower's scale has fallen by this factor, down to a scale in GeV.
constexpr double scale_step = 1.6, last_scale = 3;
constexpr int in_a_decay = 5;
constexpr double picobarns_in_a_millibarn = 1e9;
// The built-in processes keep one event in some tens.
constexpr long most_abandoned_in_a_row = 200'000;

}  // namespace

double Prescale::multiplySigmaBy(const Pythia8::SigmaProcess*, const Pythia8::PhaseSpace* point,
                                 bool) {
  return chances_.of_hard_process(point->pTHat());
}

bool Prescale::doVetoProcessLevel(Pythia8::Event&) {
  if (++abandoned_in_a_row_ > most_abandoned_in_a_row) {
    throw std::runtime_error(
        "Next to no event has a jet near the pT window. Lower the window, "
        "or make the process harder.");
  }
  started_[infoPtr->code()] += process_weight_ = infoPtr->weight();
  chance_ = chances_.of_hard_process(infoPtr->pTHat());
  judged_scale_ = std::numeric_limits<double>::infinity();
  return false;
}

// An enhanced splitting has made the event more common already.
double Prescale::deserved(const Pythia8::Event& event, double scale) const {
  const double of_shower = process_weight_ == 0 ? 1 : std::abs(infoPtr->weight() / process_weight_);
  return chances_.of_partons(event, scale) * of_shower;
}

bool Prescale::survives(double chance) {
  if (chance >= chance_) return true;
  return rndmPtr->flat() * std::exchange(chance_, chance) < chance;
}

bool Prescale::doVetoStep(int position, int, int, const Pythia8::Event& event) {
  const double scale = infoPtr->pTnow();
  if (position == in_a_decay || judged_scale_ < std::max(scale_step * scale, last_scale)) {
    return false;
  }
  judged_scale_ = scale;
  return !survives(deserved(event, scale));
}

bool Prescale::doVetoPartonLevel(const Pythia8::Event& event) {
  const double last = deserved(event, 0);
  if (!survives(last) || !chances_.reach_window(event)) return true;
  copies_ = std::lround(std::min<double>(last / chance_, chances_.most_copies()));
  abandoned_in_a_row_ = 0;
  return false;
}

// Pythia scales each cross section by the share of its events that were kept, which is undone here.
// It gives none for a process of which no event was kept.
double Prescale::picobarns_per_weight(const Pythia8::Info& info) const {
  double millibarns = 0, weights = 0;
  for (const auto& [code, sum] : started_) {
    if (info.nAccepted(code) == 0) continue;
    millibarns += info.sigmaGen(code) * info.nSelected(code) / info.nAccepted(code);
    weights += sum;
  }
  return picobarns_in_a_millibarn * millibarns / weights;
}

}  // namespace toptag
