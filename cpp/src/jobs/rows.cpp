#include "jobs/rows.hpp"

#include <utility>

#include "formats/jet_columns.hpp"

namespace toptag {
namespace {

template <class Row>
Table event_columns(const std::vector<Row>& rows) {
  Table table;
  table.add("file", rows, &Row::file);
  table.add("entry", rows, &Row::entry);
  table.add("key", rows, &Row::key);
  table.add("weight", rows, &Row::weight);
  return table;
}

}  // namespace

void Rows::add_event(EventReader& reader, EventId id, const JetDefinition& definition,
                     std::int8_t label) {
  const auto heavy = reader.truth(id.entry);
  const auto is_top = [](const HeavyParticle& p) { return p.kind == Origin::hadronic_top; };
  const bool has_top = heavy && std::ranges::any_of(*heavy, is_top);
  FoundJets found = reader.jets(id.entry, has_top);
  flow.in_window += found.in_window;
  flow.central += found.central;
  flow.events_with_pile_up += found.had_pile_up;
  if (found.selected.empty() && !has_top) return;

  id.key = reader.key(id.entry);
  if (!found.selected.empty()) content_hashes.push_back(reader.content_hash(id.entry));
  for (Jet& jet : found.selected) {
    const JetTruth truth = truth_of(found.axes[jet.rank], definition.radius, heavy);
    flow += {.selected = 1,
             .matched = truth.origin == particle_of(label),
             .contained = truth.contains(particle_of(label)),
             .without_towers = definition.tower && jet.tower.constituents.empty(),
             .unknown_truth = truth.origin == Origin::unknown};
    jets.push_back({id, std::move(jet), truth});
  }
  if (!has_top) return;
  for (const HeavyParticle& top : *heavy) {
    if (!is_top(top)) continue;
    const bool contained = std::ranges::any_of(
        found.axes, [&](Axis axis) { return top.is_contained(axis, definition.radius); });
    tops.push_back(
        {id, static_cast<float>(top.p.pt()), static_cast<float>(top.p.eta()), contained});
    ++flow.tops;
  }
}

Json CutFlow::describe() const {
  return {{"in_window", in_window},        {"central", central},
          {"selected", selected},          {"matched", matched},
          {"contained", contained},        {"without_towers", without_towers},
          {"hadronic_tops", tops},         {"events_with_pile_up", events_with_pile_up},
          {"unknown_truth", unknown_truth}};
}

Table jet_table(const std::vector<JetRow>& rows, const JetDefinition& definition,
                std::int8_t label) {
  const Origin particle = particle_of(label);
  Table table = event_columns(rows);
  table.add("label", rows, [&](const JetRow&) { return label; });
  table.add("matched", rows, [&](const JetRow& row) { return row.truth.origin == particle; });
  table.add("contained", rows, [&](const JetRow& row) { return row.truth.contains(particle); });
  table.add("origin", rows, [](const JetRow& row) { return std::to_underlying(row.truth.origin); });
  std::vector<const Jet*> jets;
  for (const JetRow& row : rows) jets.push_back(&row.jet);
  add_jet_columns(table, jets, definition);
  return table;
}

Table top_table(const std::vector<TopRow>& rows) {
  Table table = event_columns(rows);
  table.add("pt", rows, &TopRow::pt);
  table.add("eta", rows, &TopRow::eta);
  table.add("contained", rows, &TopRow::contained);
  return table;
}

}  // namespace toptag
