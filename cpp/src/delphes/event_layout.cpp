#include "delphes/event_layout.hpp"

#include "formats/jet_columns.hpp"

namespace toptag {
namespace {

/// Delphes stores every whole number as an int.
template <class Field>
using Stored = std::conditional_t<std::is_integral_v<typename Field::Value>, int, float>;

}  // namespace

EventLayout::EventLayout(const JetDefinition& definition, const HasBranch& has) {
  if (definition.eflow) {
    for (const BranchSpec& branch : branches::eflow(has)) add_constituents(View::eflow, branch);
  }
  if (definition.tower) add_constituents(View::tower, branches::tower);
  if (definition.btag.exists()) add_bjets(definition.btag);
}

void EventLayout::add_constituents(View view, const BranchSpec& branch) {
  const auto for_each_leaf = [has_tracks = branch.class_name != "Tower"](auto visit) {
    for_each_field<Constituent>([&](const auto& field) {
      if (has_tracks || !field.tracks_only) visit(field);
    });
  };
  const std::size_t first = leaves_.size();
  for_each_leaf([&]<class Field>(const Field& field) {
    leaves_.push_back(
        {branch, branch.member(field.leaf), TDataType::GetType(typeid(Stored<Field>))});
  });
  const auto fill = [=](Event& event, std::span<const LeafValues> values) {
    std::vector<Constituent>& list = event.view(view);
    list.resize(list.size() + values[0].size);
    const std::span added = std::span(list).last(values[0].size);
    auto leaf = values.begin();
    for_each_leaf([&]<class Field>(const Field& field) {
      const std::span stored = leaf++->template as<Stored<Field>>();
      for (std::size_t i = 0; i < added.size(); ++i) added[i].*field.member = stored[i];
    });
  };
  groups_.push_back({leaves_.size() - first, fill});
}

void EventLayout::add_bjets(const BTagSource& source) {
  const BranchSpec branch = branches::jets(source.branch);
  for (const char* member : {"PT", "Eta", "Phi", "Mass"}) leaves_.push_back({branch, member});
  leaves_.push_back({branch, "BTag", kUInt_t});
  groups_.push_back({5, [bit = source.bit](Event& event, std::span<const LeafValues> values) {
                       const auto floats = [&](int i) { return values[i].as<float>(); };
                       event.add_bjets(floats(0), floats(1), floats(2), floats(3),
                                       values[4].as<unsigned>(), bit);
                     }});
}

void EventLayout::fill(Event& event, std::span<const LeafValues> values) const {
  event.eflow.clear();
  event.tower.clear();
  event.bjets.clear();
  for (const Group& group : groups_) {
    const std::span own = values.first(group.leaf_count);
    require_equal_lengths(own);
    group.fill(event, own);
    values = values.subspan(own.size());
  }
}

}  // namespace toptag
