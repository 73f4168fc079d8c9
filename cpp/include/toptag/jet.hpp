#ifndef TOPTAG_JET_HPP
#define TOPTAG_JET_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "toptag/cling.hpp"
#include "toptag/error.hpp"

namespace toptag {

/// A massless track or tower. Only tracks carry charge.
struct Constituent {
  /// What a detector can tell apart. Towers are of unknown kind. Jet files store the codes.
  enum Kind : std::int8_t { unknown, charged_hadron, neutral_hadron, photon, electron, muon };

  float pt, eta, phi;
  std::int8_t charge = 0;
  std::int8_t kind = unknown;
  bool from_pile_up = false;  ///< The tracker gave it to another collision: Delphes' IsRecoPU.
  /// A track's impact parameters in mm. In a jet they are from the primary vertex, and all four are
  /// 0 unless they were measured.
  float d0 = 0, dz = 0, d0_error = 0, dz_error = 0;

  bool is_measured() const { return d0_error > 0 && dz_error > 0; }
  bool is_lepton() const { return kind == electron || kind == muon; }
};

/// The kind of a particle-flow object that has this PID in Delphes.
constexpr Constituent::Kind kind_of(int pid, int charge) {
  if (charge == 0) return pid == 22 ? Constituent::photon : Constituent::neutral_hadron;
  if (pid == 11 || pid == -11) return Constituent::electron;
  return pid == 13 || pid == -13 ? Constituent::muon : Constituent::charged_hadron;
}

struct Momentum {
  float pt, eta, phi, mass;
};

/// One of the card's small-radius jets.
struct SmallJet : Momentum {
  std::int32_t tags = 0;     ///< All the bits of Delphes' BTag.
  std::int8_t flavour = -1;  ///< Truth, as Delphes' Flavor: 5 for b, 4 for c. -1 if unknown.
};

/// Which detector objects a jet is made of: tracks and neutral deposits, or calorimeter towers.
enum class View { eflow, tower };
inline constexpr std::array all_views{View::eflow, View::tower};
constexpr std::string_view name_of(View view) { return view == View::eflow ? "eflow" : "tower"; }
inline View view_named(std::string_view name) {
  for (const View view : all_views) {
    if (name == name_of(view)) return view;
  }
  throw Error("Unknown view '" + std::string(name) + "'. Choose eflow or tower.");
}

/// One view of a jet. Both lists are ordered by falling pT.
struct JetView {
  std::vector<Constituent> constituents;
  std::vector<Momentum> subjets;
};

/// The lists of a view, wherever they are stored.
struct JetViewRef {
  JetViewRef(std::span<const Constituent> constituents, std::span<const Momentum> subjets)
      : constituents(constituents), subjets(subjets) {}
  JetViewRef(const JetView& view) : JetViewRef(view.constituents, view.subjets) {}

  std::span<const Constituent> constituents;
  std::span<const Momentum> subjets;
};

// clang-format off
inline constexpr std::array<std::string_view, 26> feature_names{
    "mass", "tau21", "tau32", "tau43", "btag",
    "dr12", "dr23", "dr31",
    "sub1_ntrk", "sub1_wtrk", "sub1_wcalo", "sub1_efrac", "sub1_cbeta", "sub1_charge",
    "sub2_ntrk", "sub2_wtrk", "sub2_wcalo", "sub2_efrac", "sub2_cbeta", "sub2_charge",
    "sub3_ntrk", "sub3_wtrk", "sub3_wcalo", "sub3_efrac", "sub3_cbeta", "sub3_charge"};
// clang-format on
/// The first so many features are the calo set.
inline constexpr std::size_t calo_feature_count = 5;
using Features = std::array<float, feature_names.size()>;

struct Jet {
  Momentum momentum;
  int rank;  ///< Place by pT among all the event's fat jets, from 0.
  Features features;
  JetView eflow, tower;
  std::vector<Momentum> bjets;       ///< The b-tagged jets within `bjet_reach` of this one's edge.
  std::vector<SmallJet> small_jets;  ///< All that are as near, tagged or not.
  float softdrop_mass = 0;           ///< With beta = 0 and z_cut = 0.1.
  /// The density of soft pT, in GeV a unit area, that is left in the event once its pile-up is
  /// removed. It is NaN for a jet without an event.
  float rho = std::numeric_limits<float>::quiet_NaN();
  /// The density before that, if pile-up was removed. Else 0.
  float pile_up = 0;
  /// Whether `bjets` is known. If not, a tagger that can do without b-tags does so.
  bool has_btags = true;

  const JetView& view(View which) const { return which == View::eflow ? eflow : tower; }
};

}  // namespace toptag

#endif
