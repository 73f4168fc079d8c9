#include "jets/soft_drop.hpp"

#include "kinematics/kt.hpp"

namespace toptag {

// Soft drop walks down the Cambridge/Aachen tree along the harder branch, to the first splitting
// whose softer branch has more than z_cut of the pT. Noting at each merge where a walk from there
// would end needs no tree.
double softdrop_mass(const Cluster& jet) {
  constexpr double z_cut = 0.1, least_pt_ratio = z_cut / (1 - z_cut);
  struct Branch {
    double pt2, groomed_mass2 = 0;
  };
  std::vector<Branch> branches;
  branches.reserve(jet.particles.size());
  for (const Particle& particle : jet.particles) branches.push_back({particle.p.pt2()});

  KtClustering clustering(jet.particles, KtClustering::no_beam,
                          KtClustering::Algorithm::cambridge_aachen);
  while (clustering.active_count() > 1) {
    const auto [kept, gone] = clustering.step();
    const auto [softer, harder] =
        std::ranges::minmax({branches[gone], branches[kept]}, {}, &Branch::pt2);
    const FourVector& sum = clustering.momentum(kept);
    const bool passes = softer.pt2 > least_pt_ratio * least_pt_ratio * harder.pt2;
    branches[kept] = {sum.pt2(), passes ? sum.mass2() : harder.groomed_mass2};
  }
  return std::sqrt(branches.front().groomed_mass2);
}

}  // namespace toptag
