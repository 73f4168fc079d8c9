// What a block of events adds to a jet file.
#pragma once

#include "delphes/event_reader.hpp"
#include "formats/json.hpp"
#include "formats/table.hpp"

namespace toptag {

struct EventId {
  std::int32_t file;
  std::int64_t entry;
  std::uint64_t key;
  double weight;
};
struct JetRow : EventId {
  Jet jet;
  JetTruth truth;
};
struct TopRow : EventId {
  float pt, eta;
  bool contained;
};

/// Numbers of jets, except for `tops` and the events. `matched` and `contained` refer to the
/// particle of the label, as the columns do.
struct CutFlow {
  std::int64_t in_window = 0, central = 0, selected = 0, matched = 0, contained = 0;
  std::int64_t without_towers = 0, unknown_truth = 0, tops = 0, events_with_pile_up = 0;

  Json describe() const;
  void operator+=(const CutFlow& other) {
    for (const auto count :
         {&CutFlow::in_window, &CutFlow::central, &CutFlow::selected, &CutFlow::matched,
          &CutFlow::contained, &CutFlow::without_towers, &CutFlow::unknown_truth, &CutFlow::tops,
          &CutFlow::events_with_pile_up}) {
      this->*count += other.*count;
    }
  }
};

struct Rows {
  std::vector<JetRow> jets;
  std::vector<TopRow> tops;
  std::vector<std::uint64_t> content_hashes;  // Of the events with a selected jet.
  CutFlow flow;

  void add_event(EventReader& reader, EventId id, const JetDefinition& definition,
                 std::int8_t label);
};

Table jet_table(const std::vector<JetRow>& rows, const JetDefinition& definition,
                std::int8_t label);
Table top_table(const std::vector<TopRow>& rows);

}  // namespace toptag
