// What the tables of a tagger share.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>

namespace toptag {

inline double logit_of(double share) { return std::log(share / (1 - share)); }
inline double share_of(double logit) { return 1 / (1 + std::exp(-logit)); }

inline void require_rising(std::span<const double> values, std::size_t count) {
  if (values.empty() || values.size() != count ||
      !std::ranges::all_of(values, [](double value) { return std::isfinite(value); }) ||
      std::ranges::adjacent_find(values, std::greater_equal{}) != values.end()) {
    throw std::invalid_argument("one of its tables does not rise");
  }
}

/// A place among rising nodes, for linear interpolation. Beyond their ends it is the end node.
class Between {
 public:
  Between(std::span<const double> nodes, double at) {
    const std::size_t after = std::ranges::upper_bound(nodes, at) - nodes.begin();
    low_ = std::max<std::size_t>(after, 1) - 1;
    high_ = std::min(after, nodes.size() - 1);
    if (high_ > low_) share_ = (at - nodes[low_]) / (nodes[high_] - nodes[low_]);
  }

  /// From a function that gives the value at the numbered node.
  template <class AtNode>
  double operator()(AtNode value) const {
    return (1 - share_) * value(low_) + share_ * value(high_);
  }

 private:
  std::size_t low_, high_;
  double share_ = 0;
};

}  // namespace toptag
