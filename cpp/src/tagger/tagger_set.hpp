#pragma once

#include <functional>
#include <variant>

#include "jets/truth.hpp"
#include "toptag/tagger.hpp"

namespace toptag {

/// A per-jet column of the friend tree and of `define_jets`.
struct TaggedColumn {
  template <class T>
  using Getter = std::function<T(const TaggedJet&)>;
  std::string name;
  std::variant<Getter<float>, Getter<bool>, Getter<std::int32_t>> of;
  bool is_truth = false;
};

/// One or more taggers of one jet definition, each for a pT range of its own.
class TaggerSet {
 public:
  /// Throws unless they fit together. They must outlive the set.
  TaggerSet(std::span<const Tagger> taggers, const JetChoice& choice);

  /// It gives the jets of all of them, and the others that are to be listed.
  const JetDefinition& definition() const { return definition_; }
  std::vector<TaggedColumn> columns() const;

  /// Those of the `event`'s jets that are listed, as yet without scores or truth.
  std::vector<TaggedJet> listed(std::vector<Jet> jets, const Event& event) const;
  /// Scores each jet with the tagger whose range holds it or, when extrapolating, is nearest.
  void score(std::span<TaggedJet* const> jets) const;

 private:
  const Tagger* tagger_for(float pt) const;

  std::span<const Tagger> taggers_;
  bool extrapolate_;
  JetDefinition definition_;
};

void set_fat_jets(std::span<TaggedJet> jets, double radius, std::span<const Momentum> of_card);
void set_truth(std::span<TaggedJet> jets, double radius, const EventTruth& truth);

}  // namespace toptag
