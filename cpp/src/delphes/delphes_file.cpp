#include "delphes/delphes_file.hpp"

#include <TBranchElement.h>
#include <TDataType.h>
#include <TObjString.h>
#include <TTree.h>
#include <TVirtualStreamerInfo.h>
#include <sys/stat.h>

#include <format>
#include <nlohmann/json.hpp>

#include "delphes/remedies.hpp"
#include "delphes/root_file.hpp"
#include "formats/object_names.hpp"

namespace toptag {
namespace {

/// The type of a leaf of numbers, or of arrays of them. Else kOther_t.
EDataType number_type(const TBranchElement& leaf) {
  const int stored = leaf.GetStreamerType(), array = TVirtualStreamerInfo::kOffsetL;
  const auto type = static_cast<EDataType>(stored >= 0 && stored < 2 * array ? stored % array : -1);
  EDataType known = kOther_t;
  visit_number_type(type, [&](auto) { known = type; });
  return known;
}

}  // namespace

DelphesFile::DelphesFile(const std::filesystem::path& path,
                         const std::function<bool(const LeafSpec&)>& wanted)
    : path_(path) {
  const auto file = RootFile::open(path);
  TTree* tree = file->find<TTree>("Delphes");
  if (!tree) {
    throw Error(path, file->GetKey("jets")
                          ? "this is a jet file. Give the Delphes file that it came from."
                          : "not a Delphes file (no tree 'Delphes'). Give one that Delphes wrote.");
  }
  entries_ = tree->GetEntries();
  if (const auto* stored = file->find<TObjString>(generation_record)) {
    // After merging or skimming, the record no longer describes the file.
    const auto record = nlohmann::json::parse(stored->GetName(), nullptr, false);
    if (record.contains("events") && record["events"] == entries_) generation_ = stored->GetName();
  }
  for (TObject* object : *tree->GetListOfBranches()) {
    if (object->IsA() == TBranch::Class()) continue;  // The counts, such as Jet_size.
    auto* parent = dynamic_cast<TBranchElement*>(object);
    const BranchSpec& branch =
        contents_.branches.emplace_back(object->GetName(), parent ? parent->GetClonesName() : "");
    auto& leaves = leaves_.emplace_back();
    if (!parent) continue;  // Unsplit: it is listed, without leaves.
    for (TObject* child : *parent->GetListOfBranches()) {
      auto* leaf = dynamic_cast<TBranchElement*>(child);
      const std::string name = child->GetName();  // Such as Jet.PT, or Jet.Tau[5].
      if (!leaf || !name.starts_with(branch.name + ".")) continue;
      const LeafSpec spec{{branch.name, branch.class_name},
                          name.substr(0, name.rfind('[')).substr(branch.name.size() + 1),
                          number_type(*leaf)};
      if (spec.type == kOther_t || !wanted(spec)) continue;
      if (leaf->GetEntries() != entries_) throw corrupt(path, name + " has not one entry an event");
      leaves.emplace(spec.member, Leaf::locate(*leaf, spec.type, path));
      contents_.leaves.insert(spec.name());
    }
  }
}

std::vector<std::int64_t> DelphesFile::boundaries() const {
  // The leaf with the fewest baskets starts one only where all the others do.
  const std::vector<std::int64_t>* fewest = nullptr;
  for (const auto& of_branch : leaves_) {
    for (const auto& [member, leaf] : of_branch) {
      if (!fewest || leaf.first_entries.size() < fewest->size()) fewest = &leaf.first_entries;
    }
  }
  return fewest ? *fewest : std::vector{entries_};
}

const Leaf& DelphesFile::leaf(const LeafSpec& spec) const {
  for (std::size_t i = 0; i < leaves_.size(); ++i) {
    if (!contents_.branches[i].fits(spec.branch)) continue;
    const auto found = leaves_[i].find(spec.member);
    if (found != leaves_[i].end() && found->second.type == spec.type) return found->second;
  }
  Contents without = contents_;
  without.leaves.erase(spec.name());
  throw Error(path_, missing_parts({&spec, 1}, without));
}

std::vector<DelphesFile> open_delphes_files(std::span<const std::string> paths, Progress& progress,
                                            const std::function<bool(const LeafSpec&)>& wanted) {
  if (paths.empty()) throw Error("No input file was given.");
  std::vector<DelphesFile> files;
  std::map<std::pair<dev_t, ino_t>, std::filesystem::path> identities;
  for (const auto& path : paths) {
    progress.expect(files.emplace_back(path, wanted).entries());
    progress.check_in();
    struct stat status{};
    stat(path.c_str(), &status);
    const auto [first, is_new] = identities.try_emplace({status.st_dev, status.st_ino}, path);
    if (!is_new) {
      throw Error(path, "given twice (also as " + first->second.string() + "). Name it once.");
    }
  }
  return files;
}

}  // namespace toptag
