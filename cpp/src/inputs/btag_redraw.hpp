#pragma once

#include <array>

#include "formats/jet_batch.hpp"

namespace toptag {

/// Tags small jets afresh from their flavours, at about the rates of some jets' own tags.
///
/// Delphes draws each tag at random, so a new draw is as good as a new event. Its rates vary from
/// jet to jet, so that a network does not rely on one working point.
class BTagRedraw {
 public:
  explicit BTagRedraw(const JetBatch& examples);

  /// Jets whose flavours are unknown keep their tags, and so do some of the others.
  JetBatch operator()(const JetBatch& jets, std::uint64_t seed) const;

 private:
  static constexpr std::size_t flavours = 3, pt_bins = 8;
  static std::size_t cell_of(const SmallJet& jet);

  std::array<double, flavours * pt_bins> tagged_{}, all_{};
};

}  // namespace toptag
