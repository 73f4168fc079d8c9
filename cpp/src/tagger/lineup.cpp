#include "tagger/lineup.hpp"

#include <algorithm>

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

Lineup::Lineup(std::span<const Tagger> taggers, bool extrapolate)
    : taggers_(taggers), extrapolate_(extrapolate) {
  if (taggers.empty()) throw Error("No tagger was given.");
  for (std::size_t i = 0; i < taggers.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) check_pair(taggers[j], taggers[i]);
  }
}

JetSettings Lineup::jet_settings(double min_pt) const {
  JetSettings settings{.radius = taggers_[0].settings().radius,
                       .pt_min = min_pt,
                       .eflow = taggers_[0].settings().eflow};
  for (const Tagger& tagger : taggers_) {
    settings.pt_min = std::min(settings.pt_min, tagger.settings().pt_min);
    settings.tower |= tagger.settings().tower;
  }
  return settings;
}

const Tagger* Lineup::tagger_for(float pt) const {
  const Tagger& nearest = *std::ranges::min_element(taggers_, {}, [&](const Tagger& tagger) {
    const JetSettings& range = tagger.settings();
    return tagger.covers(pt) ? -1 : std::max(range.pt_min - pt, pt - range.pt_max);
  });
  return extrapolate_ || nearest.covers(pt) ? &nearest : nullptr;
}

std::vector<Verdict> Lineup::judge(std::span<const Jet* const> jets) const {
  std::vector<Verdict> verdicts(jets.size());
  for (const Tagger& tagger : taggers_) {
    std::vector<const Jet*> own;
    std::vector<Verdict*> places;
    for (std::size_t i = 0; i < jets.size(); ++i) {
      if (tagger_for(jets[i]->momentum.pt) != &tagger) continue;
      own.push_back(jets[i]);
      places.push_back(&verdicts[i]);
    }
    const std::vector<float> scores = tagger.score(own);
    for (std::size_t i = 0; i < own.size(); ++i) {
      *places[i] = {scores[i], true};
      for (std::size_t point = 0; point < tagger.cuts().size(); ++point) {
        places[i]->passes[point] = scores[i] >= tagger.cuts()[point];
      }
    }
  }
  return verdicts;
}

}  // namespace toptag
