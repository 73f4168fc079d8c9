#pragma once

#include "toptag/tagger.hpp"

namespace toptag {

struct Verdict {
  float score = std::numeric_limits<float>::quiet_NaN();
  bool in_range = false;
  std::array<bool, working_point_names.size()> passes{};

  bool scored() const { return score == score; }
};

/// Taggers of one jet definition that divide the pT axis among them.
class Lineup {
 public:
  /// Throws unless they fit together.
  Lineup(std::span<const Tagger> taggers, bool extrapolate);

  /// Settings that give the jets of all of them, and any others above `min_pt`.
  JetSettings jet_settings(double min_pt) const;
  bool calibrated() const { return !taggers_[0].cuts().empty(); }
  std::vector<Verdict> judge(std::span<const Jet* const> jets) const;

 private:
  const Tagger* tagger_for(float pt) const;

  std::span<const Tagger> taggers_;
  bool extrapolate_;
};

}  // namespace toptag
