#pragma once

#include "formats/json.hpp"
#include "inputs/offer.hpp"

namespace toptag {

/// Rising maps from a network's log ratios to scores, under which fixed cuts pass the same share
/// of each signal at every pT and in every input case.
class Equalising {
 public:
  /// Throws std::invalid_argument or a Json::exception if the tables make no sense.
  Equalising(const Json& tables, std::span<const std::string> scores, Offer learnt);

  float score(Offer offer, std::size_t which, double pt, double log_ratio) const;

 private:
  using Knots = std::vector<double>;  // The log ratios that become the cuts.

  std::vector<double> log_pt_, cut_logits_;
  std::array<std::vector<std::vector<Knots>>, case_names.size()> knots_;  // By case, score and pT.
};

}  // namespace toptag
