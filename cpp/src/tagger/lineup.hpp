#pragma once

#include "toptag/tagger.hpp"

namespace toptag {

/// Taggers of one jet definition that divide the pT axis among them.
class Lineup {
 public:
  /// Throws unless they fit together.
  Lineup(std::span<const Tagger> taggers, const JetChoice& choice);

  /// Settings that give the jets of all of them, and the others that are to be listed.
  const JetSettings& jet_settings() const { return settings_; }
  bool calibrated() const { return !taggers_[0].cuts().empty(); }
  /// Scores each jet with the tagger whose range holds it or, when extrapolating, is nearest.
  void judge(std::span<TaggedJet* const> jets) const;

 private:
  const Tagger* tagger_for(float pt) const;

  std::span<const Tagger> taggers_;
  bool extrapolate_;
  JetSettings settings_;
};

}  // namespace toptag
