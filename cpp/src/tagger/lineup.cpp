#include "tagger/lineup.hpp"

#include <algorithm>

#include "jets/finder.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace {

void check_pair(const Tagger& a, const Tagger& b) {
  const auto refuse = [&](const std::string& problem) {
    throw Error(a.folder().string() + " and " + b.folder().string() + ": " + problem);
  };
  const JetSettings &first = a.settings(), &second = b.settings();
  if (first.radius != second.radius || first.eflow != second.eflow ||
      a.btag_source().branch != b.btag_source().branch ||
      a.btag_source().bit != b.btag_source().bit) {
    refuse("their jets differ in radius, constituents or b-tag. Run them one at a time.");
  }
  if (first.pt_min < second.pt_max && second.pt_min < first.pt_max) {
    refuse("their pT ranges overlap. Run them one at a time.");
  }
  if (a.cuts().size() != b.cuts().size()) {
    refuse("only one has working points. Run 'toptag calibrate' on the other.");
  }
}

}  // namespace

Lineup::Lineup(std::span<const Tagger> taggers, const JetChoice& choice)
    : taggers_(taggers), extrapolate_(choice.extrapolate) {
  if (taggers.empty()) throw Error("No tagger was given.");
  const JetSettings& first = taggers[0].settings();
  settings_ = {.radius = first.radius, .pt_min = choice.min_pt, .eflow = first.eflow};
  for (std::size_t i = 0; i < taggers.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) check_pair(taggers[j], taggers[i]);
    settings_.pt_min = std::min(settings_.pt_min, taggers[i].settings().pt_min);
    settings_.tower |= taggers[i].settings().tower;
  }
  check_settings(settings_);
}

const Tagger* Lineup::tagger_for(float pt) const {
  const Tagger& nearest = *std::ranges::min_element(taggers_, {}, [&](const Tagger& tagger) {
    const JetSettings& range = tagger.settings();
    return tagger.covers(pt) ? -1 : std::max(range.pt_min - pt, pt - range.pt_max);
  });
  return extrapolate_ || nearest.covers(pt) ? &nearest : nullptr;
}

void Lineup::judge(std::span<TaggedJet* const> jets) const {
  for (const Tagger& tagger : taggers_) {
    std::vector<TaggedJet*> own;
    std::ranges::copy_if(jets, std::back_inserter(own),
                         [&](const Jet* jet) { return tagger_for(jet->momentum.pt) == &tagger; });
    const std::vector<float> scores = tagger.score(std::vector<const Jet*>(own.begin(), own.end()));
    for (std::size_t i = 0; i < own.size(); ++i) {
      TaggedJet& jet = *own[i];
      jet.score = scores[i];
      jet.scored = !std::isnan(jet.score);
      jet.in_range = tagger.covers(jet.momentum.pt);
      for (std::size_t point = 0; point < tagger.cuts().size(); ++point) {
        jet.*working_point_flags[point] = jet.score >= tagger.cuts()[point];
      }
    }
  }
}

}  // namespace toptag
