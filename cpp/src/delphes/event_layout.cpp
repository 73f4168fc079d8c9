#include "delphes/event_layout.hpp"

#include "delphes/btag_choice.hpp"
#include "delphes/fat_jet_branch.hpp"
#include "formats/jet_columns.hpp"

namespace toptag {
namespace {

/// Delphes stores every whole number as an int.
template <class Field>
using Stored = std::conditional_t<std::is_integral_v<typename Field::Value>, int, float>;

/// Copies one leaf into the constituents that its branch adds.
using Setter = std::function<void(std::span<Constituent>, LeafValues)>;

template <class T, class Set>
Setter setter(Set set) {
  return [set](std::span<Constituent> added, LeafValues values) {
    const std::span stored = values.as<T>();
    for (std::size_t i = 0; i < added.size(); ++i) set(added[i], stored[i]);
  };
}

std::int8_t kind_of_deposits(const BranchSpec& branch) {
  if (branch.name == branches::photon.name) return Constituent::photon;
  return branch.name == branches::hadron.name ? Constituent::neutral_hadron : Constituent::unknown;
}

std::vector<LeafSpec> momentum_leaves(const BranchSpec& branch) {
  std::vector<LeafSpec> leaves;
  for_each_field<Momentum>(
      [&](auto& field) { leaves.push_back({branch, std::string(field.leaf)}); });
  return leaves;
}

Momentum momentum_at(std::span<const LeafValues> values, std::size_t i) {
  const auto at = [&](int leaf) { return values[leaf].as<float>()[i]; };
  return {at(0), at(1), at(2), at(3)};
}

}  // namespace

EventLayout::EventLayout(const JetDefinition& definition, const Contents& contents, Extras extras) {
  using namespace branches;
  if (definition.eflow) {
    const std::vector eflow = contents.eflow();
    for (const BranchSpec& branch : eflow) {
      add_constituents(&Event::eflow, branch, definition, contents);
    }
    // Cards that run PUPPI write its output as their candidates.
    const bool offers_puppi = contents.has(candidate) && contents.has(jets("JetPUPPI"));
    const bool is_beside_eflow = eflow[0].name != candidate.name;
    if (is_beside_eflow && (definition.pile_up == PileUp::puppi ||
                            (definition.pile_up == PileUp::automatic && offers_puppi))) {
      add_constituents(&Event::puppi, candidate, definition, contents);
    }
  }
  if (definition.tower) add_constituents(&Event::tower, tower, definition, contents);
  if (definition.btag.exists()) {
    add_small_jets(choose_btag(definition.btag, contents), extras.small_jets, contents);
  }
  if (extras.fat_jets) {
    if (const auto branch = fat_jet_branch(contents, definition.radius)) {
      add_fat_jets(*branch, contents);
    }
  }
}

void EventLayout::add_constituents(List list, const BranchSpec& branch,
                                   const JetDefinition& definition, const Contents& contents) {
  const bool has_tracks = branch.class_name != "Tower";
  std::vector<Setter> setters;
  const auto read = [&]<class T>(std::string_view member, T, bool required, auto set) {
    const LeafSpec leaf{branch, branch.member(member), TDataType::GetType(typeid(T))};
    if (!required && !contents.has(leaf)) return;
    leaves_.push_back(leaf);
    setters.push_back(setter<T>(set));
  };
  for_each_field<Constituent>([&]<class Field>(const Field& field) {
    if (field.leaf.empty() || !is_stored(field.presence, has_tracks, definition)) return;
    // To smear tracks takes their impact parameters, but not the errors.
    const bool is_smeared = definition.smears_tracks() && !field.leaf.starts_with("Error");
    read(field.leaf, Stored<Field>(), field.presence != Presence::measured || is_smeared,
         [member = field.member](Constituent& c, auto value) { c.*member = value; });
  });
  if (has_tracks) {
    read("PID", 0, false, [](Constituent& c, int pid) { c.kind = kind_of(pid, c.charge); });
    read("IsRecoPU", 0, false, [](Constituent& c, int flag) { c.from_pile_up = flag != 0; });
  }
  const Constituent blank{.kind = kind_of_deposits(branch)};
  const auto fill = [=](Event& event, Values values) {
    std::vector<Constituent>& all = event.*list;
    all.resize(all.size() + values[0].size, blank);
    for (std::size_t i = 0; i < setters.size(); ++i) {
      setters[i](std::span(all).last(values[0].size), values[i]);
    }
  };
  groups_.push_back({setters.size(), fill});
}

void EventLayout::add_small_jets(const BTagSource& source, bool all, const Contents& contents) {
  if (!source.exists()) return;
  const BranchSpec branch = branches::jets(source.branch);
  std::vector leaves = momentum_leaves(branch);
  leaves.push_back({branch, "BTag", kUInt_t});
  const LeafSpec flavour{branch, "Flavor", kUInt_t};
  const bool has_flavour = all && contents.has(flavour);
  if (has_flavour) leaves.push_back(flavour);
  std::ranges::copy(leaves, std::back_inserter(leaves_));
  const auto fill = [=](Event& event, Values values) {
    const std::span tags = values[4].as<unsigned>();
    for (std::size_t i = 0; i < tags.size(); ++i) {
      const Momentum jet = momentum_at(values, i);
      if (tags[i] >> source.bit & 1) event.bjets.push_back(jet);
      if (!all) continue;
      event.small_jets.push_back({jet, static_cast<std::int32_t>(tags[i])});
      if (has_flavour) event.small_jets.back().flavour = values[5].as<unsigned>()[i];
    }
  };
  groups_.push_back({leaves.size(), fill});
}

void EventLayout::add_fat_jets(const BranchSpec& branch, const Contents& contents) {
  const std::vector leaves = momentum_leaves(branch);
  if (!std::ranges::all_of(leaves, [&](auto& leaf) { return contents.has(leaf); })) return;
  std::ranges::copy(leaves, std::back_inserter(leaves_));
  groups_.push_back({leaves.size(), [](Event& event, Values values) {
                       for (std::size_t i = 0; i < values[0].size; ++i) {
                         event.fat_jets.push_back(momentum_at(values, i));
                       }
                     }});
}

void EventLayout::fill(Event& event, std::span<const LeafValues> values) const {
  event.clear();
  for (const Group& group : groups_) {
    const std::span own = values.first(group.leaf_count);
    require_equal_lengths(own);
    group.fill(event, own);
    values = values.subspan(own.size());
  }
}

}  // namespace toptag
