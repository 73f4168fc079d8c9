#include "tagger/tagger_set.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "scoring/scorer.hpp"

namespace toptag {
namespace {

/// The scores and working points that TaggedJet also has as members.
constexpr std::pair<std::string_view, float TaggedJet::*> score_members[]{
    {"score", &TaggedJet::score}};
constexpr std::pair<std::string_view, bool TaggedJet::*> point_members[]{
    {"tight", &TaggedJet::tight}, {"medium", &TaggedJet::medium}, {"loose", &TaggedJet::loose}};

void check_pair(const Tagger& a, const Tagger& b) {
  const auto refuse = [&](const std::string& problem) {
    throw Error(a.folder().string() + " and " + b.folder().string() + ": " + problem);
  };
  const JetDefinition &first = a.settings(), &second = b.settings();
  for (const auto& [option, ours, theirs] : first.differences(second)) {
    refuse(std::format("their jets differ in {} ({} and {}). Run them one at a time.", option, ours,
                       theirs));
  }
  if (first.pt_min < second.pt_max && second.pt_min < first.pt_max) {
    refuse("their pT ranges overlap. Run them one at a time.");
  }
  if (a.score_names() != b.score_names()) refuse("their scores differ. Run them one at a time.");
  if (a.working_point_names() != b.working_point_names()) {
    refuse("their working points differ. Run 'toptag calibrate' on the one that lacks some.");
  }
}

void record(TaggedJet& jet, const Manifest& manifest, std::span<const float> scores) {
  jet.scores.assign(scores.begin(), scores.end());
  jet.scored = !std::isnan(scores[0]);
  jet.in_range = manifest.definition.covers(jet.momentum.pt);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    for (const auto& [name, member] : score_members) {
      if (name == manifest.scores[i].name) jet.*member = scores[i];
    }
  }
  for (std::size_t i = 0; i < jet.passes.size(); ++i) {
    const Manifest::WorkingPoint& point = manifest.working_points[i];
    jet.passes[i] = scores[point.score] >= point.cut;
    for (const auto& [name, member] : point_members) {
      if (name == point.name) jet.*member = jet.passes[i];
    }
  }
}

}  // namespace

TaggerSet::TaggerSet(std::span<const Tagger> taggers, const JetChoice& choice)
    : taggers_(taggers), extrapolate_(choice.extrapolate) {
  if (taggers.empty()) throw Error("No tagger was given.");
  definition_ = taggers[0].settings();
  definition_.pt_min = choice.min_pt;
  definition_.pt_max = JetDefinition{}.pt_max;
  for (std::size_t i = 0; i < taggers.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) check_pair(taggers[j], taggers[i]);
    definition_.pt_min = std::min(definition_.pt_min, taggers[i].settings().pt_min);
    definition_.tower |= taggers[i].settings().tower;
  }
  definition_.check();
}

std::vector<TaggedColumn> TaggerSet::columns() const {
  std::vector<TaggedColumn> all;
  const auto add = [&]<class Get>(const std::string& name, Get get) {
    using Value = std::remove_cvref_t<std::invoke_result_t<Get, const TaggedJet&>>;
    all.push_back({name, TaggedColumn::Getter<Value>(get)});
  };
  for_each_field<Momentum>([&](const auto& field) {
    add(field.name, [member = field.member](const Jet& jet) { return jet.momentum.*member; });
  });
  for (std::size_t i = 0; const std::string& name : taggers_[0].score_names()) {
    add(name, [i = i++](const TaggedJet& jet) { return jet.scores[i]; });
  }
  add("scored", &TaggedJet::scored);
  for (std::size_t i = 0; const std::string& name : taggers_[0].working_point_names()) {
    add(name, [i = i++](const TaggedJet& jet) -> bool { return jet.passes[i]; });
  }
  return all;
}

TaggedJet TaggerSet::unscored(Jet jet) const {
  const Manifest& manifest = taggers_[0].scorer().manifest();
  TaggedJet tagged{std::move(jet)};
  tagged.scores.resize(manifest.scores.size(), tagged.score);
  tagged.passes.resize(manifest.working_points.size());
  return tagged;
}

const Tagger* TaggerSet::tagger_for(float pt) const {
  const Tagger& nearest = *std::ranges::min_element(taggers_, {}, [&](const Tagger& tagger) {
    const JetDefinition& range = tagger.settings();
    return range.covers(pt) ? -1 : std::max(range.pt_min - pt, pt - range.pt_max);
  });
  return extrapolate_ || nearest.covers(pt) ? &nearest : nullptr;
}

void TaggerSet::score(std::span<TaggedJet* const> jets) const {
  for (const Tagger& tagger : taggers_) {
    std::vector<TaggedJet*> own;
    std::ranges::copy_if(jets, std::back_inserter(own),
                         [&](const Jet* jet) { return tagger_for(jet->momentum.pt) == &tagger; });
    const Manifest& manifest = tagger.scorer().manifest();
    const std::vector scores =
        tagger.scorer().scores(std::vector<const Jet*>(own.begin(), own.end()));
    const std::size_t width = manifest.scores.size();
    for (std::size_t i = 0; i < own.size(); ++i) {
      record(*own[i], manifest, std::span(scores).subspan(i * width, width));
    }
  }
}

}  // namespace toptag
