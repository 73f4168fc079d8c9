#include "tagger/tagger_set.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "jets/isolation.hpp"
#include "scoring/scorer.hpp"

namespace toptag {
namespace {

/// The scores and working points that TaggedJet also has as members.
constexpr std::pair<std::string_view, float TaggedJet::*> score_members[]{
    {"score", &TaggedJet::score},
    {"score_w", &TaggedJet::score_w},
    {"score_z", &TaggedJet::score_z},
    {"score_h", &TaggedJet::score_h},
    {"score_leptonic_top", &TaggedJet::score_leptonic_top},
    {"pvalue", &TaggedJet::pvalue},
    {"pvalue_w", &TaggedJet::pvalue_w},
    {"pvalue_z", &TaggedJet::pvalue_z},
    {"pvalue_h", &TaggedJet::pvalue_h},
    {"pvalue_leptonic_top", &TaggedJet::pvalue_leptonic_top},
    {"mistag_tight", &TaggedJet::mistag_tight},
    {"mistag_medium", &TaggedJet::mistag_medium},
    {"mistag_loose", &TaggedJet::mistag_loose}};
constexpr std::pair<std::string_view, bool TaggedJet::*> point_members[]{
    {"tight", &TaggedJet::tight}, {"medium", &TaggedJet::medium}, {"loose", &TaggedJet::loose}};

float feature(const Jet& jet, std::string_view name) {
  return jet.features[std::ranges::find(feature_names, name) - feature_names.begin()];
}

Axis axis_of(const Momentum& jet) { return FourVector::from(jet).axis(); }

int nearest(const Momentum& jet, std::span<const Momentum> others, double reach) {
  int place = -1;
  for (int i = 0; i < std::ssize(others); ++i) {
    if (const double apart = distance(axis_of(jet), axis_of(others[i])); apart < reach) {
      place = i;
      reach = apart;
    }
  }
  return place;
}

void check_pair(const Tagger& a, const Tagger& b, const JetChoice& choice) {
  const auto refuse = [&](const std::string& problem) {
    throw Error(a.folder().string() + " and " + b.folder().string() + ": " + problem);
  };
  const JetDefinition &first = a.settings(), &second = b.settings();
  for (const auto& [option, ours, theirs] : first.differences(second)) {
    refuse(std::format("their jets differ in {} ({} and {}). Run them one at a time.", option, ours,
                       theirs));
  }
  if (first.pile_up != second.pile_up && !choice.pile_up) {
    refuse("they treat pile-up differently. Choose one way with --pile-up.");
  }
  if (first.track_resolution != second.track_resolution && !choice.track_resolution) {
    refuse("they smear tracks differently. Choose one way with --track-resolution.");
  }
  if (first.pt_min < second.pt_max && second.pt_min < first.pt_max) {
    refuse("their pT ranges overlap. Run them one at a time.");
  }
  if (a.score_names() != b.score_names()) refuse("their scores differ. Run them one at a time.");
  if (a.working_point_names() != b.working_point_names()) {
    refuse("their working points differ. Run 'toptag calibrate' on the one that lacks some.");
  }
}

void set_member(TaggedJet& jet, std::string_view name, float value) {
  for (const auto& [known, member] : score_members) {
    if (known == name) jet.*member = value;
  }
}

void record(TaggedJet& jet, const Scorer& scorer, std::span<const std::string> share_names,
            std::span<const float> scores) {
  const Manifest& manifest = scorer.manifest();
  jet.scores.assign(scores.begin(), scores.end());
  jet.scored = !std::isnan(scores[0]);
  jet.in_range = manifest.definition.covers(jet.momentum.pt);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    set_member(jet, manifest.scores[i].name, scores[i]);
  }
  const Offer offered{std::ranges::any_of(jet.eflow.constituents, &Constituent::is_measured),
                      jet.has_btags};
  scorer.append_qcd_shares(offered, jet.momentum.pt, jet.softdrop_mass, scores, jet.qcd_shares);
  for (std::size_t i = 0; i < share_names.size(); ++i)
    set_member(jet, share_names[i], jet.qcd_shares[i]);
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
    for (std::size_t j = 0; j < i; ++j) check_pair(taggers[j], taggers[i], choice);
    definition_.pt_min = std::min(definition_.pt_min, taggers[i].settings().pt_min);
    definition_.tower |= taggers[i].settings().tower;
    definition_.impact_parameters |= taggers[i].settings().impact_parameters;
  }
  BTagSource& btag = definition_.btag;
  if (btag.exists() && std::ranges::all_of(taggers, &BTagSource::automatic, &Tagger::btag_source)) {
    btag = {};
  }
  btag = {choice.btag_branch.value_or(btag.branch), choice.btag_bit.value_or(btag.bit)};
  btag.optional = std::ranges::none_of(
      taggers, [](const Tagger& tagger) { return tagger.scorer().manifest().needs_btag(); });
  definition_.track_resolution = choice.track_resolution.value_or(definition_.track_resolution);
  if (definition_.smears_tracks() && !definition_.impact_parameters) {
    throw Error(taggers[0].folder(),
                "it reads no impact parameters. Leave --track-resolution out.");
  }
  definition_.pile_up = choice.pile_up.value_or(definition_.pile_up);
  definition_.check();
}

std::vector<TaggedColumn> TaggerSet::columns() const {
  std::vector<TaggedColumn> all;
  const auto add = [&]<class Get>(const std::string& name, Get get, bool is_truth = false) {
    using Value = std::remove_cvref_t<std::invoke_result_t<Get, const TaggedJet&>>;
    all.push_back({name, TaggedColumn::Getter<Value>(get), is_truth});
  };
  for_each_field<Momentum>([&](const auto& field) {
    add(field.name, [member = field.member](const Jet& jet) { return jet.momentum.*member; });
  });
  add("softdrop_mass", &Jet::softdrop_mass);
  add("tau21", &TaggedJet::tau21);
  add("tau32", &TaggedJet::tau32);
  add("btag", &TaggedJet::btag);
  add("origin", [](const TaggedJet& jet) { return +std::to_underlying(jet.origin); }, true);
  add("contained", &TaggedJet::contained, true);
  add("fat_jet", &TaggedJet::fat_jet);
  for (std::size_t i = 0; const std::string& name : taggers_[0].score_names()) {
    add(name, [i = i++](const TaggedJet& jet) { return jet.scores[i]; });
  }
  add("scored", &TaggedJet::scored);
  for (std::size_t i = 0; const std::string& name : taggers_[0].working_point_names()) {
    add(name, [i = i++](const TaggedJet& jet) -> bool { return jet.passes[i]; });
  }
  const auto share_names = [](const Tagger& tagger) { return tagger.scorer().qcd_share_names(); };
  for (std::size_t i = 0; const std::string& name :
                          share_names(*std::ranges::max_element(taggers_, {}, share_names))) {
    add(name, [i = i++](const TaggedJet& jet) {
      return i < jet.qcd_shares.size() ? jet.qcd_shares[i] : TaggedJet::unknown;
    });
  }
  return all;
}

std::vector<TaggedJet> TaggerSet::listed(std::vector<Jet> jets, const Event& event) const {
  const Manifest& manifest = taggers_[0].scorer().manifest();
  std::vector<TaggedJet> kept;
  for (Jet& found : jets) {
    if (is_lepton_or_photon(found)) continue;
    TaggedJet& jet = kept.emplace_back(std::move(found));
    jet.tau21 = feature(jet, "tau21");
    jet.tau32 = feature(jet, "tau32");
    jet.btag = feature(jet, "btag");
    jet.scores.resize(manifest.scores.size(), jet.score);
    jet.passes.resize(manifest.working_points.size());
  }
  set_fat_jets(kept, definition_.radius, event.fat_jets);
  return kept;
}

void set_fat_jets(std::span<TaggedJet> jets, double radius, std::span<const Momentum> of_card) {
  for (TaggedJet& jet : jets) jet.fat_jet = nearest(jet.momentum, of_card, radius / 2);
}

void set_truth(std::span<TaggedJet> jets, double radius, const EventTruth& truth) {
  for (TaggedJet& jet : jets) {
    const JetTruth own = truth_of(axis_of(jet.momentum), radius, truth);
    jet.origin = own.origin;
    jet.contained = own.contained;
  }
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
    const std::vector share_names = tagger.scorer().qcd_share_names();
    for (std::size_t i = 0; i < own.size(); ++i) {
      record(*own[i], tagger.scorer(), share_names, std::span(scores).subspan(i * width, width));
    }
  }
}

}  // namespace toptag
