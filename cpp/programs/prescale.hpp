#pragma once

#include <Pythia8/Pythia.h>

#include <map>

#include "chances.hpp"

namespace toptag {

/// Abandons unpromising events while they are still cheap, and weights the others to make up for
/// it.
class Prescale final : public Pythia8::UserHooks {
 public:
  explicit Prescale(Chances chances) : chances_(std::move(chances)) {}

  /// Of the last event, on top of Pythia's own.
  double weight() const { return 1 / chance_; }
  /// How many times the last event deserves to be hadronised and detected.
  int copies() const { return copies_; }
  bool reuses_showers() const { return chances_.most_copies() > 1; }
  /// The cross section for which a weight of 1 stands.
  double picobarns_per_weight(const Pythia8::Info& info) const;

  bool canModifySigma() override { return true; }
  double multiplySigmaBy(const Pythia8::SigmaProcess*, const Pythia8::PhaseSpace* point,
                         bool) override;
  bool canVetoProcessLevel() override { return true; }
  bool doVetoProcessLevel(Pythia8::Event&) override;
  bool canVetoStep() override { return true; }
  int numberVetoStep() override { return std::numeric_limits<int>::max(); }
  bool doVetoStep(int position, int, int, const Pythia8::Event& event) override;
  bool canVetoPartonLevel() override { return true; }
  bool doVetoPartonLevel(const Pythia8::Event& event) override;

 private:
  double deserved(const Pythia8::Event& event, double scale) const;
  /// Lowers the event's chance to `chance`, by a draw.
  bool survives(double chance);

  Chances chances_;
  double chance_ = 1;  // That the event has come so far.
  double process_weight_ = 1;
  double judged_scale_ = 0;
  int copies_ = 1;
  std::map<int, double> started_;  // By process code, the sum of Pythia's weights.
  long abandoned_in_a_row_ = 0;
};

}  // namespace toptag
