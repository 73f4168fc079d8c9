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
    std::span<const std::int8_t> charge;  ///< Empty for towers and subjets.
  };

  JetViews(View view, double radius, const Lists& constituents, const Lists& subjets);
  JetViews take(std::span<const std::int64_t> rows) const;
  void extend(const JetViews& other);

  View view() const { return view_; }
  double radius() const { return radius_; }
  std::span<const JetView* const> jets() const { return jets_; }

 private:
  JetViews(View view, double radius) : view_(view), radius_(radius) {}

  View view_;
  double radius_;
  std::vector<const JetView*> jets_;
  std::vector<std::shared_ptr<const std::vector<JetView>>> stores_;
};

}  // namespace toptag

#endif
