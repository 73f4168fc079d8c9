#include "toptag/dataframe.hpp"

#include "io/delphes_file.hpp"

namespace toptag {
namespace {

using ROOT::RVecF, ROOT::RVecI, ROOT::RVecU;
using ROOT::RDF::RNode;

/// Builds an Event in a column, one branch at a time.
class EventColumn {
 public:
  EventColumn(RNode frame, const std::string& name)
      : frame_(frame.Define(name, [] { return Event(); })), name_(name) {}

  void add(View view, const BranchSpec& spec) {
    if (spec.class_name == "Tower") {
      return extend(spec, {"ET", "Eta", "Phi"},
                    [view](Event event, const RVecF& pt, const RVecF& eta, const RVecF& phi) {
                      event.add(view, pt, eta, phi);
                      return event;
                    });
    }
    extend(spec, {"PT", "Eta", "Phi", "Charge"},
           [view](Event event, const RVecF& pt, const RVecF& eta, const RVecF& phi,
                  const RVecI& charge) {
             event.add(view, pt, eta, phi, charge);
             return event;
           });
  }

  void add_bjets(const BTagSource& source) {
    extend(branches::jets(source.branch), {"PT", "Eta", "Phi", "Mass", "BTag"},
           [bit = source.bit](Event event, const RVecF& pt, const RVecF& eta, const RVecF& phi,
                              const RVecF& mass, const RVecU& btag) {
             event.add_bjets(pt, eta, phi, mass, btag, bit);
             return event;
           });
  }

  RNode frame() const { return frame_; }

 private:
  template <class Step>
  void extend(const BranchSpec& spec, std::initializer_list<const char*> members, Step step) {
    std::vector columns{name_};
    for (const char* member : members) {
      if (!frame_.HasColumn(columns.emplace_back(spec.name + "." + member))) {
        throw Error("The data frame has no column " + columns.back() + ". " + spec.remedy() + ".");
      }
    }
    frame_ = frame_.Redefine(name_, step, columns);
  }

  RNode frame_;
  std::string name_;
};

template <class T>
RNode define_field(RNode frame, const std::string& name, std::string_view suffix,
                   std::function<T(const TaggedJet&)> field) {
  const auto values = [field](const std::vector<TaggedJet>& jets) {
    ROOT::RVec<T> column;
    for (const TaggedJet& jet : jets) column.push_back(field(jet));
    return column;
  };
  return frame.Define(name + "_" + std::string(suffix), values, {name});
}

}  // namespace

RNode define_jets(RNode frame, const Tagger& tagger, const std::string& name,
                  const JetChoice& choice) {
  EventColumn event(frame, name);
  if (tagger.settings().eflow) {
    const auto has = [&](const BranchSpec& spec) { return frame.HasColumn(spec.name + ".Eta"); };
    for (const BranchSpec& spec : branches::eflow(has)) event.add(View::eflow, spec);
  }
  if (tagger.settings().tower) event.add(View::tower, branches::tower);
  if (tagger.btag_source().branch != "none") event.add_bjets(tagger.btag_source());
  frame =
      event.frame().Redefine(name, [=](const Event& e) { return tagger.tag(e, choice); }, {name});

  for (const auto& [suffix, member] : momentum_fields) {
    frame =
        define_field<float>(frame, name, suffix, [=](auto& jet) { return jet.momentum.*member; });
  }
  frame = define_field<float>(frame, name, "score", &TaggedJet::score);
  frame = define_field<int>(frame, name, "scored", &TaggedJet::scored);
  for (std::size_t point = 0; point < tagger.cuts().size(); ++point) {
    frame = define_field<int>(frame, name, working_point_names[point], working_point_flags[point]);
  }
  return frame;
}

}  // namespace toptag
