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

  bool fits(const BranchSpec& wanted) const {
    return name == wanted.name &&
           (class_name.empty() || wanted.class_name.empty() || class_name == wanted.class_name);
  }
  /// Towers call their pT "ET".
  std::string member(std::string_view name) const {
    return std::string(class_name == "Tower" && name == "PT" ? "ET" : name);
  }
};

struct LeafSpec {
  BranchSpec branch;
  std::string member;
  EDataType type = kFloat_t;

  std::string name() const { return branch.name + "." + member; }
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
}  // namespace branches

}  // namespace toptag
