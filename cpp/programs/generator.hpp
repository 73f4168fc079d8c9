#pragma once

#include <Pythia8/Pythia.h>

#include <cstdint>

#include "particle_lists.hpp"
#include "prescale.hpp"

namespace toptag {

/// Pythia, with the matching and the prescale that a file of commands asks for.
class Generator {
 public:
  enum class Level { hard_process, particles };
  explicit Generator(const char* commands, Level level = Level::particles);

  /// All the events that are wanted, as far as their hard processes and decays.
  void write_lhe(const char* path);

  long events_wanted() const { return events_wanted_; }
  Record record() const { return record_; }
  /// The detector need not see the particles beyond it. 0 for no limit.
  double max_eta() const { return max_eta_; }
  bool reuses_showers() const { return prescale_ && prescale_->reuses_showers(); }

  /// False if there is no further event. Of one shower, it makes no more than `events_left`.
  bool next(long events_left = 1);
  const Pythia8::Event& event() const { return pythia_.event; }
  const Pythia8::Info& info() const { return pythia_.info; }
  double weight() const { return weight_; }
  /// The same for the events that share their shower, and for no others.
  std::int64_t shower_number() const;

  /// Of the events that have these weights together.
  double picobarns(double sum_of_weights) const;

 private:
  bool next_shower();
  bool hadronise();

  Pythia8::Pythia pythia_;
  std::shared_ptr<Prescale> prescale_;
  long events_wanted_;
  Record record_;
  double max_eta_;
  bool drops_weights_;
  Pythia8::Event partons_;
  long copies_left_ = 0;
  double weight_ = 1;
};

}  // namespace toptag
