#pragma once

#include "formats/json.hpp"
#include "inputs/offer.hpp"

namespace toptag {

/// How QCD jets score, by input case, pT and soft-drop mass. Scores come as their logits.
class QcdTables {
 public:
  /// The tables hold whole multiples of this.
  static constexpr double unit = 1.0 / 256;

  struct Place {
    std::size_t input_case;
    double pt, softdrop_mass;
  };

  /// Throws std::invalid_argument or a Json::exception if `axes` do not describe `content`.
  QcdTables(const Json& axes, std::string_view content, std::size_t scores, std::size_t points);

  /// The share that scores higher. It is NaN for a case without tables.
  float pvalue(const Place& place, std::size_t score, double logit) const;
  /// The share that passes a working point, whose cut is on `score`.
  float mistag(const Place& place, std::size_t score, double cut_logit, std::size_t point) const;

 private:
  /// Of the case's numbered table.
  double value(const Place& place, std::size_t table) const;
  double log_odds_above(const Place& place, std::size_t score, double logit) const;

  std::vector<double> log_pt_, mass_, level_log_odds_;
  std::size_t scores_;
  /// By case: a table of quantiles for each score and level, then a correction for each point.
  std::array<std::vector<std::int16_t>, case_names.size()> tables_;
};

}  // namespace toptag
