// With what chance an unfinished event deserves to be simulated further.
//
// Any positive chances give the true spectrum, since each event is weighted by the inverse of its
// own. They decide only how the CPU time is spent.
#pragma once

#include <Pythia8/Event.h>
#include <Pythia8/Settings.h>

#include <vector>

namespace toptag {

/// The jets that a sample is made for, from the settings Toptag:...
class Chances {
 public:
  static void declare(Pythia8::Settings& settings);
  explicit Chances(Pythia8::Settings& settings);

  /// Of a 2 -> 2 process of this pT, before any shower.
  double of_hard_process(double pt) const;
  /// Of partons that are yet to radiate below `scale`, which is 0 once the showers have ended.
  double of_partons(const Pythia8::Event& event, double scale) const;
  /// Whether the finished partons belong to the sample at all.
  bool reach_window(const Pythia8::Event& event) const;

  /// How many times one shower may be hadronised and detected.
  int most_copies() const { return most_copies_; }
  bool is_enriched() const { return prongs_ > 0; }

  /// The scales of what may yet raise a jet's pT, and lower it.
  struct Unsettled {
    double lift, loss;
  };

 private:
  double flattening(double pt) const;
  double landing(double pt, double leading_pt, Unsettled scales) const;

  double low_, high_, least_pt_, beam_energy_, hard_edge_, hard_power_;
  std::vector<double> radii_;
  bool is_flat_, is_bounded_, leading_only_, is_for_training_;
  int prongs_, most_copies_;
};

}  // namespace toptag
