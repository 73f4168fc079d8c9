#include "toptag/tagger.hpp"

#include <libdeflate.h>

#include <ranges>

#include "jets/finder.hpp"
#include "tagger/loading.hpp"
#include "tagger/tagger_set.hpp"

namespace toptag {
namespace {

std::uint32_t crc32(std::string_view bytes) {
  return libdeflate_crc32(0, bytes.data(), bytes.size());
}

template <class Items, class Member>
auto column(const Items& items, Member member) {
  return items | std::views::transform(member) | std::ranges::to<std::vector>();
}

}  // namespace

Tagger::Tagger(const std::string& folder)
    : Tagger(load_scorer(std::make_shared<TaggerFolder>(TaggerFolder::read(folder, crc32)))) {}

Tagger::Tagger(std::shared_ptr<const Scorer> scorer) : scorer_(std::move(scorer)) {}

const std::filesystem::path& Tagger::folder() const { return scorer_->folder().path(); }

const JetDefinition& Tagger::settings() const { return scorer_->manifest().definition; }

std::vector<std::string> Tagger::score_names() const {
  return column(scorer_->manifest().scores, &Manifest::Score::name);
}

std::vector<std::string> Tagger::working_point_names() const {
  return column(scorer_->manifest().working_points, &Manifest::WorkingPoint::name);
}

std::vector<float> Tagger::cuts() const {
  return column(scorer_->manifest().working_points, &Manifest::WorkingPoint::cut);
}

std::vector<float> Tagger::score(std::span<const Jet* const> jets) const {
  return scorer_->scores(jets) | std::views::stride(scorer_->manifest().scores.size()) |
         std::ranges::to<std::vector>();
}

std::vector<TaggedJet> Tagger::tag(const Event& event, const JetChoice& choice) const {
  const View view = settings().main_view();
  if (event.view(view).empty() && !(event.eflow.empty() && event.tower.empty())) {
    throw Error(folder(), "its jets are built from Event::" + std::string(name_of(view)) +
                              ", which is empty. Fill that view.");
  }
  const TaggerSet taggers({this, 1}, choice);
  std::vector<TaggedJet> jets;
  try {
    jets = taggers.listed(search_event(event, taggers.definition(), false).selected, event);
    if (!jets.empty() && !event.particles.pid.empty()) {
      set_truth(jets, settings().radius, find_heavy_particles(event.particles));
    }
  } catch (const Error& problem) {
    throw Error(std::string("The event cannot be tagged: ") + problem.what() + ".");
  }
  std::vector<TaggedJet*> pointers;
  for (TaggedJet& jet : jets) pointers.push_back(&jet);
  taggers.score(pointers);
  return jets;
}

}  // namespace toptag
