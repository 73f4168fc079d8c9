#include "scoring/qcd_tables.hpp"

#include <cstring>

#include "scoring/interpolation.hpp"

namespace toptag {

QcdTables::QcdTables(const Json& axes, std::string_view content, std::size_t scores,
                     std::size_t points)
    : mass_(axes.at("softdrop_mass").get<std::vector<double>>()), scores_(scores) {
  for (const double pt : axes.at("pt")) log_pt_.push_back(std::log(pt));
  std::vector<double> rising_levels;
  for (const double share : axes.at("shares")) {
    level_log_odds_.push_back(logit_of(share));
    rising_levels.push_back(-level_log_odds_.back());
  }
  for (const auto& nodes : {log_pt_, mass_, rising_levels}) require_rising(nodes, nodes.size());
  const std::size_t count =
      (scores * rising_levels.size() + points) * log_pt_.size() * mass_.size();
  const std::vector<std::string> cases = axes.at("cases");
  if (rising_levels.size() < 2 || content.size() != cases.size() * count * sizeof(std::int16_t)) {
    throw std::invalid_argument("its tables of QCD jets have another size than it says");
  }
  for (const std::string& name : cases) {
    const std::size_t place = std::ranges::find(case_names, name) - case_names.begin();
    if (place == case_names.size()) throw std::invalid_argument("there is no input case " + name);
    tables_[place].resize(count);
    std::memcpy(tables_[place].data(), content.data(), count * sizeof(std::int16_t));
    content.remove_prefix(count * sizeof(std::int16_t));
  }
}

double QcdTables::value(const Place& place, std::size_t table) const {
  const std::int16_t* first = &tables_[place.input_case][table * log_pt_.size() * mass_.size()];
  const Between at_mass(mass_, place.softdrop_mass);
  return unit * Between(log_pt_, std::log(place.pt))([&](std::size_t row) {
           return at_mass([&](std::size_t column) { return first[row * mass_.size() + column]; });
         });
}

// Linear between the quantiles, and beyond them as between the nearest two.
double QcdTables::log_odds_above(const Place& place, std::size_t score, double logit) const {
  if (tables_.at(place.input_case).empty() || std::isnan(place.softdrop_mass + logit)) return NAN;
  const std::size_t levels = level_log_odds_.size();
  std::size_t level = 1;
  double below = value(place, score * levels), above = value(place, score * levels + 1);
  while (above < logit && level + 1 < levels) {
    below = std::exchange(above, value(place, score * levels + ++level));
  }
  const double share = (logit - below) / std::max(above - below, unit);
  return std::lerp(level_log_odds_[level - 1], level_log_odds_[level], share);
}

float QcdTables::pvalue(const Place& place, std::size_t score, double logit) const {
  return share_of(log_odds_above(place, score, logit));
}

float QcdTables::mistag(const Place& place, std::size_t score, double cut_logit,
                        std::size_t point) const {
  const double log_odds = log_odds_above(place, score, cut_logit);
  if (std::isnan(log_odds)) return NAN;
  return share_of(log_odds + value(place, scores_ * level_log_odds_.size() + point));
}

}  // namespace toptag
