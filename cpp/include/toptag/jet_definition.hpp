#ifndef TOPTAG_JET_DEFINITION_HPP
#define TOPTAG_JET_DEFINITION_HPP

#include <limits>
#include <string>
#include <vector>

#include "toptag/jet.hpp"

namespace toptag {

inline constexpr double max_abs_eta = 2.0;
inline constexpr double max_radius = 2.0;
inline constexpr double subjet_radius = 0.2;
inline constexpr double subjet_pt_fraction = 0.05;
inline constexpr double bjet_reach = 0.4;
inline constexpr std::size_t max_event_constituents = 50'000;

/// Where a Delphes file's b-tagged jets are found.
struct BTagSource {
  std::string branch = "Jet";  ///< With "none", no jet is b-tagged.
  int bit = 0;

  bool exists() const { return branch != "none"; }
};

/// How an event's fat jets are built and selected. Jet files, taggers and friend trees store one.
struct JetDefinition {
  double pt_min = 200, pt_max = std::numeric_limits<double>::infinity();
  double radius = 0.8;
  bool leading_only = false;
  /// The views to build. With neither, they are all that the input has.
  bool eflow = false, tower = false;
  BTagSource btag;

  /// The view that decides selection, truth and features. Towers do so only when they are alone.
  View main_view() const { return tower && !eflow ? View::tower : View::eflow; }
  bool has(View view) const { return view == View::eflow ? eflow : tower; }
  /// Where no view is named, a copy that names those of an input.
  JetDefinition with_views(bool input_has_eflow, bool input_has_tower) const;
  bool covers(double pt) const { return pt_min <= pt && pt < pt_max; }

  /// Throws toptag::Error for an impossible setting.
  void check() const;

  struct Difference {
    std::string option;  ///< The option of `toptag extract` that sets it.
    std::string ours, theirs;
  };
  /// Why the jets of the two definitions are not alike, apart from their pT windows.
  std::vector<Difference> differences(const JetDefinition& other) const;
};

}  // namespace toptag

#endif
