#include <TBranchElement.h>
#include <TLeaf.h>
#include <TTree.h>
#include <TVirtualStreamerInfo.h>

#include "delphes/stored_tree.hpp"

namespace toptag {
namespace {

/// The type of a member that is a number, or an array of them. Else kOther_t.
EDataType member_type(const TBranchElement& leaf) {
  const int stored = leaf.GetStreamerType(), array = TVirtualStreamerInfo::kOffsetL;
  const auto type = static_cast<EDataType>(stored >= 0 && stored < 2 * array ? stored % array : -1);
  EDataType known = kOther_t;
  visit_number_type(type, [&](auto) { known = type; });
  return known;
}

/// By the name that a TLeaf or a vector's class gives it. TROOT::GetType would start cling.
EDataType type_named(std::string_view name) {
  static const std::map<std::string_view, EDataType> types{{"Bool_t", kBool_t},
                                                           {"bool", kBool_t},
                                                           {"Char_t", kChar_t},
                                                           {"char", kChar_t},
                                                           {"UChar_t", kUChar_t},
                                                           {"unsigned char", kUChar_t},
                                                           {"Short_t", kShort_t},
                                                           {"short", kShort_t},
                                                           {"UShort_t", kUShort_t},
                                                           {"unsigned short", kUShort_t},
                                                           {"Int_t", kInt_t},
                                                           {"int", kInt_t},
                                                           {"UInt_t", kUInt_t},
                                                           {"unsigned int", kUInt_t},
                                                           {"Long64_t", kLong64_t},
                                                           {"Long_t", kLong64_t},
                                                           {"long", kLong64_t},
                                                           {"long long", kLong64_t},
                                                           {"ULong64_t", kULong64_t},
                                                           {"ULong_t", kULong64_t},
                                                           {"unsigned long", kULong64_t},
                                                           {"unsigned long long", kULong64_t},
                                                           {"Float_t", kFloat_t},
                                                           {"float", kFloat_t},
                                                           {"Double_t", kDouble_t},
                                                           {"double", kDouble_t}};
  const auto found = types.find(name);
  return found == types.end() ? kOther_t : found->second;
}

/// A branch of plain numbers, as uproot writes them, or of vectors, as RDataFrame does.
Leaf describe_column(TBranch& branch) {
  Leaf leaf{branch.GetName(), kOther_t};
  if (branch.IsA() != TBranch::Class()) {
    const std::string_view name = branch.GetClassName();
    for (const std::string_view start : {"vector<", "ROOT::VecOps::RVec<"}) {
      if (!name.starts_with(start)) continue;
      leaf.type = type_named(name.substr(start.size(), name.size() - start.size() - 1));
      leaf.form = Leaf::Form::vectors;
    }
  } else if (branch.GetListOfLeaves()->GetEntriesFast() == 1) {
    const auto* only = dynamic_cast<TLeaf*>(branch.GetListOfLeaves()->UncheckedAt(0));
    if (!only || only->ClassName() == std::string_view("TLeafC")) return leaf;  // A text.
    leaf.type = type_named(only->GetTypeName());
    if (only->GetLeafCount()) return leaf;
    leaf.form = Leaf::Form::fixed;
    visit_stored_type(leaf.type,
                      [&](auto value) { leaf.item_bytes = sizeof value * only->GetLenStatic(); });
  }
  return leaf;
}

}  // namespace

StoredTree read_ttree(RootFile& file, const StoredObject& stored) {
  TTree& tree = file.load<TTree>(stored);
  StoredTree found{tree.GetEntries()};
  const auto offer = [&](TBranch& branch, const Leaf& described, const std::string& member) {
    const auto locate = [&branch, described, &path = file.records().path(),
                         entries = found.entries] {
      if (branch.GetEntries() != entries) {
        throw corrupt(path, described.name + " has not one entry an event");
      }
      Leaf leaf = described;
      leaf.locate(branch, path);
      return leaf;
    };
    return StoredLeaf{described.name, described.type, locate, member};
  };
  for (TObject* object : *tree.GetListOfBranches()) {
    auto& branch = static_cast<TBranch&>(*object);
    auto* parent = dynamic_cast<TBranchElement*>(object);
    if (branch.GetClassName() != std::string_view("TClonesArray")) {
      found.columns.push_back(offer(branch, describe_column(branch), ""));
      continue;
    }
    auto& [spec, leaves, is_gathered] = found.branches.emplace_back(
        BranchSpec{branch.GetName(), parent ? parent->GetClonesName() : ""});
    // An unsplit branch has no leaves.
    for (TObject* child : *branch.GetListOfBranches()) {
      auto* leaf = dynamic_cast<TBranchElement*>(child);
      const std::string name = child->GetName();  // Such as Jet.PT, or Jet.Tau[5].
      if (!leaf || !name.starts_with(spec.name + ".") || member_type(*leaf) == kOther_t) continue;
      const std::string member = name.substr(0, name.rfind('[')).substr(spec.name.size() + 1);
      leaves.push_back(offer(*leaf, {name, member_type(*leaf)}, member));
    }
  }
  return found;
}

}  // namespace toptag
