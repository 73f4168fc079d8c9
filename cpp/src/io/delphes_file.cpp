#include "io/delphes_file.hpp"

#include <TBranchElement.h>
#include <TDataType.h>
#include <TObjString.h>
#include <TTree.h>
#include <sys/stat.h>

#include <format>
#include <nlohmann/json.hpp>

#include "io/root_file.hpp"
#include "toptag/extract.hpp"

namespace toptag {
namespace {

/// The members that toptag reads, by class, with the type that each must have.
std::map<std::string, EDataType> wanted_members(const std::string& name, const std::string& type) {
  if (name == "Event") return {{"Number", kLong64_t}, {"Weight", kFloat_t}};
  if (type == "GenParticle") {
    return {{"PID", kInt_t},  {"D1", kInt_t},   {"D2", kInt_t}, {"Px", kFloat_t},
            {"Py", kFloat_t}, {"Pz", kFloat_t}, {"E", kFloat_t}};
  }
  if (type == "Tower") return {{"ET", kFloat_t}, {"Eta", kFloat_t}, {"Phi", kFloat_t}};
  if (type == "Track" || type == "ParticleFlowCandidate") {
    return {{"PT", kFloat_t}, {"Eta", kFloat_t}, {"Phi", kFloat_t}, {"Charge", kInt_t}};
  }
  if (type != "Jet") return {};
  return {{"PT", kFloat_t},
          {"Eta", kFloat_t},
          {"Phi", kFloat_t},
          {"Mass", kFloat_t},
          {"BTag", kUInt_t}};
}

}  // namespace

DelphesFile::DelphesFile(const std::filesystem::path& path) : path_(path) {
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
    for (const auto& [member, type] : wanted_members(branch.name, branch.class_name)) {
      const std::string name = branch.name + "." + member;
      auto* leaf =
          dynamic_cast<TBranchElement*>(parent->GetListOfBranches()->FindObject(name.c_str()));
      if (!leaf || leaf->GetStreamerType() != type) continue;
      if (leaf->GetEntries() != entries_) throw corrupt(path, name + " has not one entry an event");
      branch.leaves.emplace(member, Leaf::locate(*leaf, path));
    }
  }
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
    return {path_, std::format("no branch '{}'. Delphes always writes it: keep it when skimming.",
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

const Leaf& DelphesFile::leaf(const BranchSpec& spec, const std::string& member) const {
  const Branch* branch = find(spec);
  if (!branch) throw missing(spec);
  const auto found = branch->leaves.find(member);
  if (found == branch->leaves.end()) {
    throw Error(path_, std::format("no leaf '{}.{}' as Delphes writes it. If the file was copied "
                                   "or skimmed, keep that leaf and the tree's split level.",
                                   spec.name, member));
  }
  return found->second;
}

std::vector<DelphesFile> open_delphes_files(std::span<const std::string> paths,
                                            Progress& progress) {
  if (paths.empty()) throw Error("No input file was given.");
  std::vector<DelphesFile> files;
  std::map<std::pair<dev_t, ino_t>, std::filesystem::path> identities;
  for (const auto& path : paths) {
    progress.expect(files.emplace_back(path).entries());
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
