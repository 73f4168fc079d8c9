#include "delphes/delphes_file.hpp"

#include <TBranchElement.h>
#include <TDataType.h>
#include <TObjString.h>
#include <TTree.h>
#include <TVirtualStreamerInfo.h>
#include <sys/stat.h>

#include <format>
#include <nlohmann/json.hpp>

#include "delphes/root_file.hpp"
#include "formats/jet_columns.hpp"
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

bool is_read_by_jobs(const LeafSpec& leaf) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> members) {
    return std::ranges::contains(members, leaf.member);
  };
  const std::string& kind = leaf.branch.class_name;
  if (leaf.branch.name == branches::event.name) return is_one_of({"Number", "Weight"});
  if (kind == "GenParticle") return is_one_of({"PID", "D1", "D2", "Px", "Py", "Pz", "E"});
  if (kind == "Jet") return is_one_of({"PT", "Eta", "Phi", "Mass", "BTag"});
  bool is_field = false;
  for_each_field<Constituent>(
      [&](const auto& field) { is_field |= leaf.branch.member(field.leaf) == leaf.member; });
  return is_field && (kind == "Tower" || kind == "Track" || kind == "ParticleFlowCandidate");
}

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
    Branch& branch =
        branches_.emplace_back(object->GetName(), parent ? parent->GetClonesName() : "");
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
      branch.leaves.emplace(spec.member, Leaf::locate(*leaf, spec.type, path));
    }
  }
}

std::vector<std::int64_t> DelphesFile::boundaries() const {
  // The leaf with the fewest baskets starts one only where all the others do.
  const std::vector<std::int64_t>* fewest = nullptr;
  for (const Branch& branch : branches_) {
    for (const auto& [member, leaf] : branch.leaves) {
      if (!fewest || leaf.first_entries.size() < fewest->size()) fewest = &leaf.first_entries;
    }
  }
  return fewest ? *fewest : std::vector{entries_};
}

std::vector<std::pair<std::string, std::string>> DelphesFile::contents() const {
  std::vector<std::pair<std::string, std::string>> listing;
  for (const Branch& branch : branches_) listing.emplace_back(branch.name, branch.class_name);
  return listing;
}

// A file can hold two branches of one name.
const DelphesFile::Branch* DelphesFile::find(const BranchSpec& spec) const {
  for (const Branch& branch : branches_) {
    const bool class_fits = spec.class_name.empty() || branch.class_name == spec.class_name;
    if (branch.name == spec.name && (class_fits || branch.class_name.empty())) return &branch;
  }
  return nullptr;
}

bool DelphesFile::has_eflow() const {
  using namespace branches;
  return has(track) || has(photon) || has(hadron) || has(candidate);
}

Error DelphesFile::missing(const BranchSpec& spec) const {
  if (spec.source.empty()) {
    return {path_, std::format("no branch '{}'. Keep it when skimming, or leave this file out.",
                               spec.name)};
  }
  std::string message = "no branch '" + spec.name + "'. " + spec.remedy();
  if (spec.class_name == "Jet") {
    message += ", or set --btag-branch to one of:";
    for (const Branch& branch : branches_) {
      if (branch.class_name == "Jet") message += " " + branch.name + ",";
    }
    message += " none";
  } else if (spec.name == branches::particle.name) {
    message += ": top jets are labelled from it";
  } else if (spec.name == branches::tower.name ? has_eflow() : has(branches::tower)) {
    message += spec.name == branches::tower.name ? ", or use eflow constituents alone"
                                                 : ", or use tower constituents alone";
  }
  return {path_, message + "."};
}

const Leaf& DelphesFile::leaf(const LeafSpec& spec) const {
  const Branch* branch = find(spec.branch);
  if (!branch) throw missing(spec.branch);
  const auto found = branch->leaves.find(spec.member);
  if (found == branch->leaves.end() || found->second.type != spec.type) {
    throw Error(path_, std::format("no leaf '{}' as Delphes writes it. If the file was copied "
                                   "or skimmed, keep that leaf and the tree's split level.",
                                   spec.name()));
  }
  return found->second;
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
