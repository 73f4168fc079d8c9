#pragma once

#include <map>
#include <string>
#include <vector>

#include "io/leaf.hpp"
#include "io/progress.hpp"

namespace toptag {

/// A Delphes branch that toptag can use.
struct BranchSpec {
  std::string name, class_name;
  std::string source;  ///< The module array that the stock ATLAS card writes to it.

  std::string remedy() const {
    return "Simulate with the line 'add Branch " + source + " " + name + " " + class_name +
           "' in the Delphes card's TreeWriter";
  }
};

namespace branches {
inline const BranchSpec event{"Event", "", ""};
inline const BranchSpec particle{"Particle", "GenParticle", "Delphes/allParticles"};
inline const BranchSpec tower{"Tower", "Tower", "Calorimeter/towers"};
inline const BranchSpec track{"EFlowTrack", "Track", "HCal/eflowTracks"};
inline const BranchSpec photon{"EFlowPhoton", "Tower", "ECal/eflowPhotons"};
inline const BranchSpec hadron{"EFlowNeutralHadron", "Tower", "HCal/eflowNeutralHadrons"};
inline const BranchSpec candidate{"ParticleFlowCandidate", "ParticleFlowCandidate",
                                  "EFlowMerger/eflow"};
inline BranchSpec jets(const std::string& name = "Jet") {
  return {name, "Jet", "UniqueObjectFinder/jets"};
}

/// The branches that make up the eflow view, given a test of which ones there are.
template <class Has>
std::vector<BranchSpec> eflow(Has has) {
  if (has(candidate) && !(has(track) && has(photon) && has(hadron))) return {candidate};
  return {track, photon, hadron};
}
}  // namespace branches

/// What a Delphes file holds and where. It keeps no file open, and threads may share it.
class DelphesFile {
 public:
  explicit DelphesFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  std::int64_t entries() const { return entries_; }
  /// JSON that says how toptag made these events, or "null".
  const std::string& generation() const { return generation_; }
  /// The names and classes of all its branches.
  std::vector<std::pair<std::string, std::string>> contents() const;

  bool has(const BranchSpec& spec) const { return find(spec) != nullptr; }
  /// Whether any part of the eflow view is there.
  bool has_eflow() const;
  /// Throws, naming the remedy, if the branch or the member is missing or of another type.
  const Leaf& leaf(const BranchSpec& spec, const std::string& member) const;

 private:
  struct Branch {
    std::string name, class_name;
    std::map<std::string, Leaf> leaves;
  };
  const Branch* find(const BranchSpec& spec) const;
  Error missing(const BranchSpec& spec) const;

  std::filesystem::path path_;
  std::int64_t entries_;
  std::string generation_ = "null";
  std::vector<Branch> branches_;
};

/// Opens every file, so that none can fail late. Refuses one that is given twice.
std::vector<DelphesFile> open_delphes_files(std::span<const std::string> paths, Progress& progress);

}  // namespace toptag
