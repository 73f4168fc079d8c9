#include "delphes/truth_layout.hpp"

namespace toptag {

TruthLayout::TruthLayout(const Contents& contents) {
  for (const BranchSpec& offered : contents.branches) {
    const BranchSpec branch{offered.name, branches::particle.class_name, ""};
    if (!offered.fits(branch)) continue;
    const auto add_all = [&](EDataType type, std::initializer_list<const char*> members) {
      std::vector<std::size_t> places;
      for (const char* member : members) {
        if (!contents.has(LeafSpec{branch, member})) return places;
      }
      for (const char* member : members) {
        places.push_back(leaves_.size());
        leaves_.push_back({branch, member, type});
      }
      return places;
    };
    if (!contents.has(LeafSpec{branch, "PID"})) continue;
    const std::vector momentum = add_all(kFloat_t, {"Px", "Py", "Pz", "E"});
    if (momentum.empty()) continue;
    branches_.push_back({add_all(kInt_t, {"PID"}), momentum, add_all(kInt_t, {"D1", "D2"}),
                         add_all(kInt_t, {"Status"}), add_all(kInt_t, {"M1"}),
                         add_all(kInt_t, {"M2"})});
  }
}

ParticleRecord TruthLayout::Branch::record(const Values& values, bool with_mothers) const {
  const auto ints = [&](const std::vector<std::size_t>& places, int i = 0) {
    return places.empty() ? std::span<const int>() : values(places[i]).as<int>();
  };
  const auto floats = [&](int i) { return values(momentum[i]).as<float>(); };
  ParticleRecord all{ints(pid), ints(daughters), ints(daughters, 1), floats(0),
                     floats(1), floats(2),       floats(3)};
  if (with_mothers) {
    all.status = ints(status);
    all.m1 = ints(first_mother);
    if (!all.m1.empty()) all.m2 = ints(second_mother);
  }
  return all;
}

EventTruth TruthLayout::read(const Values& values) const {
  const auto pid_of = [&](const Branch& branch) { return values(branch.pid[0]).as<int>(); };
  std::vector<const Branch*> longest_first;
  for (const Branch& branch : branches_) longest_first.push_back(&branch);
  std::ranges::stable_sort(longest_first, std::greater(),
                           [&](const Branch* branch) { return pid_of(*branch).size(); });
  // A whole record beats any skim, and needs fewer leaves unpacked.
  for (const Branch* branch : longest_first) {
    if (rules_out_heavy_particles(pid_of(*branch))) return std::vector<HeavyParticle>();
    if (EventTruth truth = follow_daughters(branch->record(values, false))) return truth;
  }
  for (const Branch* branch : longest_first) {
    if (EventTruth truth = find_heavy_particles(branch->record(values, true))) return truth;
  }
  return {};
}

}  // namespace toptag
