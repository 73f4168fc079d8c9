#include "delphes/event_reader.hpp"

#include <xxhash.h>

#include <format>

namespace toptag {

EventReader::EventReader(std::shared_ptr<LeafReaders> leaves, const JetDefinition& definition,
                         TruthUse truth)
    : leaves_(std::move(leaves)),
      definition_(definition),
      layout_(definition, [&](const BranchSpec& spec) { return file().has(spec); }),
      number_((*leaves_)[{branches::event, "Number", kLong64_t}]),
      weight_((*leaves_)[{branches::event, "Weight"}]),
      of_event_(open(layout_.leaves())) {
  using namespace branches;
  if (truth == TruthUse::required || (truth == TruthUse::if_present && file().has(particle))) {
    of_particles_ = open(std::vector<LeafSpec>{{particle, "PID", kInt_t},
                                               {particle, "D1", kInt_t},
                                               {particle, "D2", kInt_t},
                                               {particle, "Px"},
                                               {particle, "Py"},
                                               {particle, "Pz"},
                                               {particle, "E"}});
  }
  for (const BranchSpec& spec : {branches::jets(), track, photon, hadron, candidate, tower}) {
    if (!file().has(spec)) continue;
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
std::uint64_t EventReader::key(std::int64_t entry) {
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

std::optional<std::vector<HeavyParticle>> EventReader::truth(std::int64_t entry) {
  if (of_particles_.empty()) return {};
  if (!has_heavy_particles((*of_particles_[0])[entry].as<int>()))
    return std::vector<HeavyParticle>();
  const std::span values = read(of_particles_, entry);
  const auto ints = [&](int i) { return values[i].as<int>(); };
  const auto floats = [&](int i) { return values[i].as<float>(); };
  try {
    require_equal_lengths(values);
    return find_heavy_particles(
        {ints(0), ints(1), ints(2), floats(3), floats(4), floats(5), floats(6)});
  } catch (const Error& problem) {
    throw Error(file().path(), std::format("the truth of entry {} cannot be used: {}. Give a file "
                                           "with the whole Particle branch.",
                                           entry, problem.what()));
  }
}

}  // namespace toptag
