#include "prongs.hpp"

#include <algorithm>
#include <cmath>

namespace toptag {
namespace {

/// The jets to favour. Masses and kT distances are in GeV.
struct Likeness {
  double most;                             ///< The factor of a jet that fits in every way.
  double least_mass, most_mass;            ///< Ungroomed, at a pT of 600 GeV.
  double least_splitting, most_splitting;  ///< Of the kT distance between two prongs.
};
// The top's figures, and those below, were fitted as those of chances.cpp, to the jets that the
// 0.3.0 default mistags. The boson's are the top's, scaled to the masses from W to H.
constexpr Likeness top{50, 148, 280, 68, 215}, boson{8, 72, 200, 30, 130};
constexpr double least_factor = 0.1;
// Soft radiation adds to the mass of a harder jet.
constexpr double mass_per_pt = 0.12, usual_pt = 600;
constexpr double third_prong = 70, w_mass = 82, w_width = 19;
// What the shower below some scale may yet add to each, over that scale or its square.
constexpr double mass_to_come = 14, splitting_to_come = 0.8, third_prong_to_come = 0.5;
constexpr double w_width_to_come = 0.017;
constexpr double with_charm = 0.54, with_neither = 0.3;
// A network for tops may have to reject the imitations of bosons too.
constexpr double boson_share_in_training = 0.2;
// It learns more from a new shower than from a reused one, so fewer reach a chance above 1.
constexpr double rarity_in_training = 0.25;
constexpr int charm = 4, bottom = 5;

/// 1 from `least` on.
double up_to(double least, double value, double to_come) {
  return std::min(std::hypot(value, to_come, 2.0) / least, 1.0);
}

double down_from(double most, double value, int power) {
  return 1 / (1 + std::pow(value / most, power));
}

/// How far from the W's mass the nearest of three prongs, or pair of them, is.
double off_w_mass(const std::vector<fjcore::PseudoJet>& prongs) {
  double nearest = std::numeric_limits<double>::infinity();
  for (int i = 0; i < 3; ++i) {
    for (const double mass : {prongs[i].m(), (prongs[i] + prongs[(i + 1) % 3]).m()}) {
      nearest = std::min(nearest, std::abs(mass - w_mass));
    }
  }
  return nearest;
}

/// A later splitting into b quarks needs no allowance, since the shower enhances it.
double flavour_factor(const std::vector<fjcore::PseudoJet>& partons) {
  const auto has = [&](int id) {
    return std::ranges::find(partons, id, &fjcore::PseudoJet::user_index) != partons.end();
  };
  return has(bottom) ? 1 : has(charm) ? with_charm : with_neither;
}

}  // namespace

double prong_factor(const fjcore::PseudoJet& jet, int prongs, double scale, bool is_for_training) {
  constexpr double wide = 10;  // A radius that no two partons exceed.
  const std::vector partons = jet.constituents();
  const fjcore::ClusterSequence kt(partons, {fjcore::kt_algorithm, wide});
  const auto distance = [&](int left) { return wide * std::sqrt(kt.exclusive_dmerge(left)); };
  const auto fit = [&](const Likeness& like) {
    const double most_mass = like.most_mass + mass_per_pt * std::max(jet.pt() - usual_pt, 0.0);
    return like.most * std::pow(up_to(like.least_mass, jet.m(), mass_to_come * scale), 4) *
           up_to(like.least_splitting, distance(1), splitting_to_come * scale) *
           down_from(most_mass, jet.m(), 6) * down_from(like.most_splitting, distance(1), 4);
  };
  double factor = fit(prongs == 3 ? top : boson);
  if (prongs == 3) {
    const double off = partons.size() < 3 ? 200 : off_w_mass(kt.exclusive_jets(3));
    factor *= up_to(third_prong, distance(2), third_prong_to_come * scale) /
              std::hypot(1, off / (w_width + w_width_to_come * scale * scale));
    factor += is_for_training * boson_share_in_training * fit(boson);
  }
  return (flavour_factor(partons) * factor + least_factor) *
         (is_for_training ? rarity_in_training : 1);
}

}  // namespace toptag
