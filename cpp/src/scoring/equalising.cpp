#include "scoring/equalising.hpp"

#include <algorithm>
#include <cmath>

#include "scoring/interpolation.hpp"

namespace toptag {

Equalising::Equalising(const Json& tables, std::span<const std::string> scores, Offer learnt) {
  for (const double pt : tables.at("pt")) log_pt_.push_back(std::log(pt));
  for (const double cut : tables.at("cuts")) cut_logits_.push_back(logit_of(cut));
  require_rising(log_pt_, log_pt_.size());
  require_rising(cut_logits_, cut_logits_.size());
  for (std::size_t place = 0; place < case_names.size(); ++place) {
    if (place & ~learnt.input_case()) continue;
    for (const std::string& score : scores) {
      const auto& by_pt = knots_[place].emplace_back(
          tables.at("knots").at(case_names[place]).at(score).get<std::vector<Knots>>());
      if (by_pt.size() != log_pt_.size()) throw std::invalid_argument("a table lacks a pT");
      for (const Knots& knots : by_pt) require_rising(knots, cut_logits_.size());
    }
  }
}

float Equalising::score(Offer offer, std::size_t which, double pt, double log_ratio) const {
  if (std::isnan(log_ratio)) return NAN;
  const std::vector<Knots>& by_pt = knots_[offer.input_case()].at(which);
  const Between at_pt(log_pt_, std::log(pt));
  Knots knots(cut_logits_.size());
  for (std::size_t i = 0; i < knots.size(); ++i) {
    knots[i] = at_pt([&](std::size_t node) { return by_pt[node][i]; });
  }
  const double beyond = log_ratio - std::clamp(log_ratio, knots.front(), knots.back());
  const double logit = Between(knots, log_ratio)([&](auto i) { return cut_logits_[i]; }) + beyond;
  return share_of(logit);
}

}  // namespace toptag
