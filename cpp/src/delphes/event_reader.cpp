#include "delphes/event_reader.hpp"

#include <xxhash.h>

#include <format>

#include "delphes/remedies.hpp"
#include "formats/object_names.hpp"

namespace toptag {
namespace {

const LeafSpec number_leaf{branches::event, "Number", kLong64_t},
    weight_leaf{branches::event, "Weight"},
    shower_leaf{{shared_shower_branch, "", ""}, "Number", kLong64_t};

/// Throws one error for all that the file lacks.
EventLayout checked_layout(const DelphesFile& file, const JetDefinition& definition,
                           Extras extras) {
  try {
    EventLayout layout(definition, file.contents(), extras);
    std::vector needed{number_leaf, weight_leaf};
    std::ranges::copy(layout.leaves(), std::back_inserter(needed));
    const std::string missing = missing_parts(needed, file.contents());
    if (!missing.empty()) throw Error(missing);
    return layout;
  } catch (const Error& problem) {
    throw Error(file.path(), problem.what());
  }
}

}  // namespace

EventReader::EventReader(std::shared_ptr<LeafReaders> leaves, const JetDefinition& definition,
                         Extras extras)
    : leaves_(std::move(leaves)),
      definition_(definition),
      layout_(checked_layout(file(), definition, extras)),
      truth_layout_(extras.truth ? TruthLayout(file().contents()) : TruthLayout()),
      number_((*leaves_)[number_leaf]),
      weight_((*leaves_)[weight_leaf]),
      shower_(file().contents().has(shower_leaf) ? &(*leaves_)[shower_leaf] : nullptr),
      of_event_(open(layout_.leaves())),
      of_particles_(open(truth_layout_.leaves())) {
  using namespace branches;
  for (const BranchSpec& spec : {branches::jets(), track, photon, hadron, candidate, tower}) {
    if (!file().contents().has(spec)) continue;
    key_sources_.push_back(
        open(std::vector<LeafSpec>{{spec, spec.member("PT")}, {spec, "Eta"}, {spec, "Phi"}}));
  }
}

EventReader::Readers EventReader::open(std::span<const LeafSpec> specs) {
  Readers readers;
  for (const LeafSpec& spec : specs) readers.push_back(&(*leaves_)[spec]);
  return readers;
}

std::span<const LeafValues> EventReader::read(const Readers& readers, std::int64_t entry) {
  values_.clear();
  for (LeafReader* reader : readers) values_.push_back((*reader)[entry]);
  return values_;
}

Error EventReader::bad_event(std::int64_t entry, const std::string& cause) const {
  return {file().path(), std::format("entry {} cannot be used: {}. Produce the file again, or copy "
                                     "it without that entry.",
                                     entry, cause)};
}

template <class T>
T EventReader::only_value(LeafReader& reader, std::int64_t entry) {
  const LeafValues values = reader[entry];
  if (values.size != 1) throw bad_event(entry, "its branch Event has not one object");
  return values.as<T>()[0];
}

std::int64_t EventReader::number(std::int64_t entry) {
  return only_value<Long64_t>(number_, entry);
}

float EventReader::weight(std::int64_t entry) {
  const float weight = only_value<float>(weight_, entry);
  if (!std::isfinite(weight)) throw bad_event(entry, "its weight is not finite");
  return weight;
}

// The stored jets are few and outlast skimming. An event without any goes by its constituents.
std::uint64_t EventReader::content_hash(std::int64_t entry) {
  for (const Readers& source : key_sources_) {
    if ((*source[0])[entry].size == 0) continue;
    std::uint64_t hash = 0;
    for (const LeafValues& values : read(source, entry)) {
      hash = XXH3_64bits_withSeed(values.data, values.as<float>().size_bytes(), hash);
    }
    return hash;
  }
  const std::int64_t empty_event = number(entry);
  return XXH3_64bits(&empty_event, sizeof empty_event);
}

std::uint64_t EventReader::key(std::int64_t entry) {
  if (!shower_) return content_hash(entry);
  const std::int64_t shower = only_value<Long64_t>(*shower_, entry);
  return XXH3_64bits(&shower, sizeof shower);
}

const Event& EventReader::event(std::int64_t entry) {
  const std::span values = read(of_event_, entry);
  try {
    layout_.fill(event_, values);
  } catch (const Error& problem) {
    throw bad_event(entry, problem.what());
  }
  return event_;
}

FoundJets EventReader::jets(std::int64_t entry, bool need_all_axes) {
  const Event& content = event(entry);
  try {
    return search_event(content, definition_, need_all_axes);
  } catch (const Error& problem) {
    throw bad_event(entry, problem.what());
  }
}

EventTruth EventReader::truth(std::int64_t entry) {
  return truth_layout_.read([&](std::size_t leaf) { return (*of_particles_[leaf])[entry]; });
}

}  // namespace toptag
