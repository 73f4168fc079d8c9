// The branches of a Delphes tree that toptag reads.
#pragma once

#include <TDataType.h>

#include <functional>
#include <string>
#include <vector>

namespace toptag {

struct BranchSpec {
  std::string name, class_name;
  std::string source;  ///< The module array that the stock ATLAS card writes to it.

  std::string remedy() const {
    return "Simulate with the line 'add Branch " + source + " " + name + " " + class_name +
           "' in the Delphes card's TreeWriter";
  }
  /// Towers call their pT "ET".
  std::string member(std::string name) const {
    return class_name == "Tower" && name == "PT" ? "ET" : name;
  }
};

struct LeafSpec {
  BranchSpec branch;
  std::string member;
  EDataType type = kFloat_t;

  std::string name() const { return branch.name + "." + member; }
};

using HasBranch = std::function<bool(const BranchSpec&)>;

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

/// The branches that make up the eflow view.
inline std::vector<BranchSpec> eflow(const HasBranch& has) {
  if (has(candidate) && !(has(track) && has(photon) && has(hadron))) return {candidate};
  return {track, photon, hadron};
}
}  // namespace branches

}  // namespace toptag
