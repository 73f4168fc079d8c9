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

/// Where a Delphes file's b-tagged jets are found. What is left open is chosen for each file.
struct BTagSource {
  static constexpr const char* any_branch = "auto";
  static constexpr int any_bit = -1;

  std::string branch = any_branch;  ///< With "none", no jet is b-tagged.
  int bit = any_bit;
  /// toptag chose both, so they stand for the usual b-tag of whichever card.
  bool automatic = false;
  /// An input without any b-tags is then taken as it is, and not refused.
  bool optional = false;

  bool exists() const { return branch != "none"; }
  bool is_open() const { return branch == any_branch && bit == any_bit; }
};

/// How pile-up is removed.
enum class PileUp {
  automatic,  ///< Only from events that show it: as `puppi` if they can be, else as `subtract`.
  subtract,   ///< Drop the tracks of other collisions, and subtract the neutral pile-up.
  puppi,      ///< Start from PUPPI's candidates, and subtract what they still hold.
  keep
};
inline constexpr std::array<std::string_view, 4> pile_up_names{"auto", "subtract", "puppi", "keep"};
PileUp pile_up_named(std::string_view name);

/// How the impact parameters of tracks are smeared, where the card has left them perfect. With
/// `none`, they are ignored, however they are.
enum class TrackResolution { of_file, cms, atlas, none };
inline constexpr std::array<std::string_view, 4> track_resolution_names{"file", "cms", "atlas",
                                                                        "none"};
TrackResolution track_resolution_named(std::string_view name);

/// How an event's fat jets are built and selected. Jet files, taggers and friend trees store one.
struct JetDefinition {
  double pt_min = 200, pt_max = std::numeric_limits<double>::infinity();
  double radius = 0.8;
  bool leading_only = false;
  /// The views to build. With neither, they are all that the input has.
  bool eflow = false, tower = false;
  BTagSource btag;
  PileUp pile_up = PileUp::automatic;
  TrackResolution track_resolution = TrackResolution::of_file;
  /// Whether they are read from files. `extract` sets it if the tracks have or get a resolution.
  bool impact_parameters = false;

  bool smears_tracks() const {
    return track_resolution == TrackResolution::cms || track_resolution == TrackResolution::atlas;
  }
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
  /// Why the jets of the two definitions are not alike, apart from their pT windows. Pile-up
  /// and tracks are not compared, since they matter only for some events and some taggers.
  std::vector<Difference> differences(const JetDefinition& other) const;
};

}  // namespace toptag

#endif
