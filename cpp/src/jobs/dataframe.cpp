#include "toptag/dataframe.hpp"

#include "delphes/event_layout.hpp"
#include "delphes/remedies.hpp"
#include "tagger/tagger_set.hpp"

namespace toptag {
namespace {

using ROOT::RDF::RNode;
using Leaves = ROOT::RVec<LeafValues>;

/// Defines `name` as the values of the layout's leaves. A step takes a fixed number of columns, so
/// they are gathered one by one.
RNode define_leaves(RNode frame, const std::string& name, const EventLayout& layout) {
  frame = frame.Define(name, [] { return Leaves(); });
  for (const LeafSpec& leaf : layout.leaves()) {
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
RNode define_column(RNode frame, const std::string& jets_name, const std::string& name,
                    TaggedColumn::Getter<T> get) {
  const auto values = [get](const std::vector<TaggedJet>& jets) {
    ROOT::RVec<std::conditional_t<std::is_same_v<T, bool>, int, T>> column;
    for (const TaggedJet& jet : jets) column.push_back(get(jet));
    return column;
  };
  return frame.Define(jets_name + "_" + name, values, {jets_name});
}

}  // namespace

RNode define_jets(RNode frame, const Tagger& tagger, const std::string& name,
                  const JetChoice& choice) {
  const Contents contents = Contents::of_columns(frame.GetColumnNames());
  const EventLayout layout(tagger.settings(), contents, {});
  if (const std::string missing = missing_parts(layout.leaves(), contents); !missing.empty()) {
    throw Error("The data frame has " + missing);
  }
  const auto tag = [=](const Leaves& leaves) {
    Event event;
    layout.fill(event, leaves);
    return tagger.tag(event, choice);
  };
  frame = define_leaves(frame, name, layout).Redefine(name, tag, {name});
  for (const TaggedColumn& column : TaggerSet({&tagger, 1}, choice).columns()) {
    std::visit([&](const auto& get) { frame = define_column(frame, name, column.name, get); },
               column.of);
  }
  return frame;
}

}  // namespace toptag
