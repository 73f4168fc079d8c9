#include "toptag/dataframe.hpp"

#include "delphes/btag_choice.hpp"
#include "delphes/data_source.hpp"
#include "delphes/event_layout.hpp"
#include "delphes/remedies.hpp"
#include "delphes/truth_layout.hpp"
#include "scoring/scorer.hpp"
#include "tagger/tagger_set.hpp"

namespace toptag {
namespace {

using ROOT::RDF::RNode;
using Leaves = ROOT::RVec<LeafValues>;
using TaggedJets = std::vector<TaggedJet>;

/// Defines `name` as the values of the leaves. A step takes a fixed number of columns, so they are
/// gathered one by one.
RNode define_leaves(RNode frame, const std::string& name, std::span<const LeafSpec> specs,
                    bool may_be_missing = false) {
  frame = frame.Define(name, [] { return Leaves(); });
  for (const LeafSpec& leaf : specs) {
    visit_number_type(leaf.type, [&]<class T>(T) {
      // The layouts use no others, and each type costs seconds of compiling.
      if constexpr (sizeof(T) == 4) {
        const auto gather = [](Leaves leaves, const ROOT::RVec<T>& values) {
          leaves.push_back({values.data(), values.size()});
          return leaves;
        };
        if (may_be_missing) frame = frame.DefaultValueFor(leaf.name(), ROOT::RVec<T>());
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

/// The definition with its b-tag chosen. Throws for all that the frame lacks.
JetDefinition checked(const JetDefinition& definition, const Contents& contents) {
  JetDefinition chosen = definition;
  const auto check = [&](const BTagSource& btag) {
    chosen.btag = btag;
    const EventLayout layout(chosen, contents, {.small_jets = true});
    const std::string missing = missing_parts(layout.leaves(), contents);
    if (!missing.empty()) throw Error(missing);
  };
  try {
    choose_btag(definition.btag, contents, check);
    return chosen;
  } catch (const Error& problem) {
    throw Error("The data frame", problem.what());
  }
}

}  // namespace

RNode define_jets(RNode frame, const Tagger& tagger, const std::string& name,
                  const JetChoice& choice) {
  const TaggerSet taggers({&tagger, 1}, choice);
  tagger.scorer().folder().check_takes_towers("The data frame");
  const Contents contents = Contents::of_columns(frame.GetColumnNames());
  const JetDefinition definition = checked(taggers.definition(), contents);
  const EventLayout layout(definition, contents, {.small_jets = true});
  JetChoice settled = choice;
  settled.btag_branch = definition.btag.branch;
  const TruthLayout truth(contents);
  const auto tag = [=](const Leaves& leaves) {
    Event event;
    layout.fill(event, leaves);
    return tagger.tag(event, settled);
  };
  const double radius = tagger.settings().radius;
  const EventLayout card({.radius = radius, .btag = {"none"}}, contents, {.fat_jets = true});
  const auto with_fat_jets = [=](TaggedJets jets, const Leaves& leaves) {
    Event event;
    card.fill(event, leaves);
    set_fat_jets(jets, radius, event.fat_jets);
    return jets;
  };
  const auto with_truth = [=](TaggedJets jets, const Leaves& leaves) {
    if (!jets.empty()) set_truth(jets, radius, truth.read([&](auto i) { return leaves[i]; }));
    return jets;
  };
  // Each column depends only on the branches that it needs: the record is large, and in a chain
  // some files may lack it or the fat jets.
  const std::string scored = name + "_step_scored", placed = name + "_step_placed",
                    whole = name + "_step_whole";
  frame = define_leaves(frame, scored, layout.leaves()).Redefine(scored, tag, {scored});
  frame = define_leaves(frame, placed, card.leaves(), true)
              .Redefine(placed, with_fat_jets, {scored, placed});
  frame = define_leaves(frame, whole, truth.leaves(), true)
              .Redefine(whole, with_truth, {placed, whole});
  for (const TaggedColumn& column : taggers.columns()) {
    const std::string& source = column.is_truth            ? whole
                                : column.name == "fat_jet" ? placed
                                                           : scored;
    std::visit(
        [&](const auto& get) {
          frame = define_column(frame, name + "_" + column.name, source, get);
        },
        column.of);
  }
  // ROOT crashes when it reads a branch that a later file of its own chain lacks.
  const bool is_root_s_chain = frame.GetNFiles() > 1 && ROOT::Internal::RDF::GetDataSourceLabel(
                                                            frame) != DelphesSource::label;
  return frame.Define(name, [](const TaggedJets& jets) { return jets; },
                      {is_root_s_chain ? scored : whole});
}

}  // namespace toptag
