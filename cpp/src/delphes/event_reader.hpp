#pragma once

#include <optional>

#include "delphes/delphes_file.hpp"
#include "delphes/event_layout.hpp"
#include "delphes/truth_layout.hpp"
#include "jets/finder.hpp"

namespace toptag {

/// Reads one file's events, and each leaf only when it is needed. Constructing it checks that the
/// file has all the leaves for jets of the definition.
class EventReader {
 public:
  EventReader(std::shared_ptr<LeafReaders> leaves, const JetDefinition& definition, Extras extras);
  EventReader(const DelphesFile& file, const JetDefinition& definition, Extras extras = {})
      : EventReader(std::make_shared<LeafReaders>(file), definition, extras) {}

  const DelphesFile& file() const { return leaves_->file(); }
  std::int64_t number(std::int64_t entry);
  float weight(std::int64_t entry);
  /// A hash of the event's content that is the same under every definition.
  std::uint64_t content_hash(std::int64_t entry);
  /// That hash or, where events share their shower, one that is the same for them all.
  std::uint64_t key(std::int64_t entry);
  /// Lasts until the next call.
  const Event& event(std::int64_t entry);
  const Event& last_event() const { return event_; }
  /// `search_event`, with the file and entry named in any error.
  FoundJets jets(std::int64_t entry, bool need_all_axes);
  /// Nothing if the file has no truth or it is ignored.
  EventTruth truth(std::int64_t entry);

 private:
  using Readers = std::vector<LeafReader*>;
  Readers open(std::span<const LeafSpec> specs);
  std::span<const LeafValues> read(const Readers& readers, std::int64_t entry);
  Error bad_event(std::int64_t entry, const std::string& cause) const;
  template <class T>
  T only_value(LeafReader& reader, std::int64_t entry);

  std::shared_ptr<LeafReaders> leaves_;
  JetDefinition definition_;
  EventLayout layout_;
  TruthLayout truth_layout_;
  LeafReader &number_, &weight_;
  LeafReader* shower_;  // Null if each event has its own.
  Readers of_event_, of_particles_;
  std::vector<Readers> key_sources_;
  std::vector<LeafValues> values_;
  Event event_;
};

}  // namespace toptag
