#include "toptag/dataframe.hpp"

#include "delphes/data_source.hpp"
#include "delphes/event_layout.hpp"
#include "tagger/tagger_set.hpp"
#include "toptag/macros.hpp"

namespace toptag {
namespace {

using ROOT::RDF::RNode;
using Leaves = ROOT::RVec<LeafValues>;

/// Defines `name` as the values of the layout's leaves. A step takes a fixed number of columns, so
/// they are gathered one by one.
RNode define_leaves(RNode frame, const std::string& name, const EventLayout& layout) {
  frame = frame.Define(name, [] { return Leaves(); });
  for (const LeafSpec& leaf : layout.leaves()) {
    if (!frame.HasColumn(leaf.name())) {
      throw Error("The data frame has no column " + leaf.name() + ". " + leaf.branch.remedy() +
                  ".");
    }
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

RNode delphes_frame(const std::vector<std::string>& files) {
  std::vector<std::string> paths;
  for (const std::string& pattern : files) {
    for (const std::string& path : matching_files(pattern)) {
      paths.push_back(std::filesystem::absolute(path));  // They are read later.
    }
  }
  return ROOT::RDataFrame(std::make_unique<DelphesSource>(paths));
}

RNode define_jets(RNode frame, const Tagger& tagger, const std::string& name,
                  const JetChoice& choice) {
  const EventLayout layout(tagger.settings(), [&](const BranchSpec& spec) {
    return frame.HasColumn(spec.name + ".Eta");
  });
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
