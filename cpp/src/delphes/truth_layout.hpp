#pragma once

#include <optional>

#include "delphes/contents.hpp"
#include "delphes/leaf.hpp"
#include "jets/truth.hpp"

namespace toptag {

/// Which leaves hold the generator's record. The commands and `define_jets` both go by it.
class TruthLayout {
 public:
  /// Reads nothing, and knows nothing.
  TruthLayout() = default;
  explicit TruthLayout(const Contents& contents);

  /// All are there. It is empty if the input has no truth.
  std::span<const LeafSpec> leaves() const { return leaves_; }
  /// Of one entry. `values` is asked only for those of the leaves that are needed, by their place.
  EventTruth read(const std::function<LeafValues(std::size_t)>& values) const;

 private:
  std::vector<LeafSpec> leaves_;
};

}  // namespace toptag
