#include "toptag/dataframe.hpp"

#include "delphes/btag_choice.hpp"
#include "delphes/event_layout.hpp"
#include "delphes/remedies.hpp"
#include "delphes/truth_layout.hpp"
#include "tagger/tagger_set.hpp"

namespace toptag {
namespace {

using ROOT::RDF::RNode;
using Leaves = ROOT::RVec<LeafValues>;
using TaggedJets = std::vector<TaggedJet>;

/// Defines `name` as the values of the leaves. A step takes a fixed number of columns, so they are
/// gathered one by one.
RNode define_leaves(RNode frame, const std::string& name, std::span<const LeafSpec> specs) {
  frame = frame.Define(name, [] { return Leaves(); });
  for (const LeafSpec& leaf : specs) {
    visit_number_type(leaf.type, [&]<class T>(T) {
      // The layouts use no others, and each type costs seconds of compiling.
      if constexpr (sizeof(T) == 4) {
        const auto gather = [](Leaves leaves, const ROOT::RVec<T>& values) {
          leaves.push_back({values.data(), values.size()});
          return leaves;
        };
        frame = frame.Redefine(name, gather, {name, leaf.name()});
      }
    });
  }
  return frame;
}

template <class T>
RNode define_column(RNode frame, const std::string& name, const std::string& jets_name,
                    TaggedColumn::Getter<T> get) {
  const auto values = [get](const TaggedJets& jets) {
    ROOT::RVec<std::conditional_t<std::is_same_v<T, bool>, int, T>> column;
    for (const TaggedJet& jet : jets) column.push_back(get(jet));
    return column;
  };
  return frame.Define(name, values, {jets_name});
}

EventLayout checked_layout(const JetDefinition& definition, const Contents& contents) {
  const auto layout_with = [&](const BTagSource& btag) {
    JetDefinition chosen = definition;
    chosen.btag = btag;
    EventLayout layout(chosen, contents, {.small_jets = true, .fat_jets = true});
    const std::string missing = missing_parts(layout.leaves(), contents);
    if (!missing.empty()) throw Error(missing);
    return layout;
  };
  try {
    return layout_with(choose_btag(definition.btag, contents, layout_with));
  } catch (const Error& problem) {
    throw Error("The data frame", problem.what());
  }
}

}  // namespace

RNode define_jets(RNode frame, const Tagger& tagger, const std::string& name,
                  const JetChoice& choice) {
  const TaggerSet taggers({&tagger, 1}, choice);
  const Contents contents = Contents::of_columns(frame.GetColumnNames());
  const EventLayout layout = checked_layout(taggers.definition(), contents);
  const TruthLayout truth(contents);
  const auto tag = [=](const Leaves& leaves) {
    Event event;
    layout.fill(event, leaves);
    return tagger.tag(event, choice);
  };
  const auto with_truth = [truth, radius = tagger.settings().radius](TaggedJets jets,
                                                                     const Leaves& leaves) {
    if (!jets.empty()) set_truth(jets, radius, truth.read([&](auto i) { return leaves[i]; }));
    return jets;
  };
  // The record is large, so only the columns that need it depend on it.
  const std::string measured = name + "_without_truth";
  frame = define_leaves(frame, measured, layout.leaves()).Redefine(measured, tag, {measured});
  frame = define_leaves(frame, name, truth.leaves()).Redefine(name, with_truth, {measured, name});
  for (const TaggedColumn& column : taggers.columns()) {
    const std::string& source = column.is_truth ? name : measured;
    std::visit(
        [&](const auto& get) {
          frame = define_column(frame, name + "_" + column.name, source, get);
        },
        column.of);
  }
  return frame;
}

}  // namespace toptag
