#ifndef TOPTAG_JET_HPP
#define TOPTAG_JET_HPP

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

#include "toptag/cling.hpp"

namespace toptag {

/// A massless track or tower. Only tracks carry charge.
struct Constituent {
  float pt, eta, phi;
  std::int8_t charge = 0;
};

struct Momentum {
  float pt, eta, phi, mass;
};
inline constexpr std::pair<std::string_view, float Momentum::*> momentum_fields[]{
    {"pt", &Momentum::pt},
    {"eta", &Momentum::eta},
    {"phi", &Momentum::phi},
    {"mass", &Momentum::mass}};

/// Which detector objects a jet is made of: tracks and neutral deposits, or calorimeter towers.
enum class View { eflow, tower };
inline constexpr std::array<std::string_view, 2> view_names{"eflow", "tower"};
constexpr View view_named(std::string_view name) {
  return name == view_names[0] ? View::eflow : View::tower;
}

/// One view of a jet. Both lists are ordered by falling pT.
struct JetView {
  std::vector<Constituent> constituents;
  std::vector<Momentum> subjets;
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
  std::vector<Momentum> bjets;  ///< The b-tagged jets within `bjet_reach` of this one's edge.

  const JetView& view(View which) const { return which == View::eflow ? eflow : tower; }
};

struct JetSettings {
  double radius = 0.8;
  double pt_min = 200;
  double pt_max = std::numeric_limits<double>::infinity();
  bool leading_only = false;
  /// Eflow jets decide selection and features; towers do when they are alone.
  bool eflow = true, tower = false;
};

inline constexpr double max_abs_eta = 2.0;
inline constexpr double max_radius = 2.0;
inline constexpr double subjet_radius = 0.2;
inline constexpr double subjet_pt_fraction = 0.05;
inline constexpr double bjet_reach = 0.4;
inline constexpr std::size_t max_event_constituents = 50'000;

}  // namespace toptag

#endif
