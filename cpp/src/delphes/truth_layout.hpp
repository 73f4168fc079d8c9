#pragma once

#include <optional>

#include "delphes/contents.hpp"
#include "delphes/leaf.hpp"
#include "jets/truth.hpp"

namespace toptag {

/// Which leaves hold the generator's record. The commands and `define_jets` both go by it.
/// A file may have several records, under any names. Each event takes the best that it has.
class TruthLayout {
 public:
  using Values = std::function<LeafValues(std::size_t)>;

  /// Reads nothing, and knows nothing.
  TruthLayout() = default;
  explicit TruthLayout(const Contents& contents);

  /// All are there. It is empty if the input has no truth.
  std::span<const LeafSpec> leaves() const { return leaves_; }
  /// Of one entry. `values` is asked only for those of the leaves that are needed, by their place.
  EventTruth read(const Values& values) const;

 private:
  /// The places of one branch's leaves. Those of a part that it lacks are missing.
  struct Branch {
    std::vector<std::size_t> pid, momentum, daughters, status, first_mother, second_mother;

    ParticleRecord record(const Values& values, bool with_mothers) const;
  };

  std::vector<LeafSpec> leaves_;
  std::vector<Branch> branches_;
};

}  // namespace toptag
