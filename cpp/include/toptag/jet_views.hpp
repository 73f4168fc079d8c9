#ifndef TOPTAG_JET_VIEWS_HPP
#define TOPTAG_JET_VIEWS_HPP

#include <cstdint>
#include <memory>
#include <span>

#include "toptag/jet.hpp"

namespace toptag {

/// One view of many jets. Selections and concatenations share the constituents.
class JetViews {
 public:
  /// A jet file's lists of one collection, end to end.
  struct Lists {
    std::span<const std::int32_t> counts;
    std::span<const float> pt, eta, phi;
    std::span<const std::int8_t> charge;  ///< Only of eflow constituents.
    std::span<const float> mass;          ///< Empty for constituents.
  };

  /// A view, and the b-tagged jets near it.
  struct Entry : JetView {
    std::vector<Momentum> bjets;
  };

  JetViews(View view, double radius) : view_(view), radius_(radius) {}
  JetViews(View view, double radius, const Lists& constituents, const Lists& subjets,
           const Lists& bjets);
  JetViews take(std::span<const std::int64_t> rows) const;
  /// The same jets, without keeping those that they were taken from in memory.
  JetViews copy() const;
  void extend(const JetViews& other);
  /// A copy whose constituents are blurred within about a detector's resolution, and in which half
  /// of the jets have all charges reversed. Training on such copies keeps a network from learning
  /// single jets by heart.
  JetViews blurred(std::uint64_t seed) const;

  View view() const { return view_; }
  double radius() const { return radius_; }
  std::span<const Entry* const> jets() const { return jets_; }

 private:
  void adopt(std::vector<Entry> jets);

  View view_;
  double radius_;
  std::vector<const Entry*> jets_;
  std::vector<std::shared_ptr<const std::vector<Entry>>> stores_;
};

}  // namespace toptag

#endif
