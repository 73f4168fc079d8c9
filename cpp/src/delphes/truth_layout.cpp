#include "delphes/truth_layout.hpp"

namespace toptag {

TruthLayout::TruthLayout(const Contents& contents) {
  using branches::particle;
  leaves_ = {{particle, "PID", kInt_t},
             {particle, "D1", kInt_t},
             {particle, "D2", kInt_t},
             {particle, "Px"},
             {particle, "Py"},
             {particle, "Pz"},
             {particle, "E"}};
  if (!std::ranges::all_of(leaves_, [&](auto& leaf) { return contents.has(leaf); })) leaves_ = {};
}

EventTruth TruthLayout::read(const std::function<LeafValues(std::size_t)>& values) const {
  if (leaves_.empty()) return {};
  if (!has_heavy_particles(values(0).as<int>())) return std::vector<HeavyParticle>();
  std::vector<LeafValues> all;
  for (std::size_t i = 0; i < leaves_.size(); ++i) all.push_back(values(i));
  require_equal_lengths(all);
  const auto ints = [&](int i) { return all[i].as<int>(); };
  const auto floats = [&](int i) { return all[i].as<float>(); };
  return find_heavy_particles(
      {ints(0), ints(1), ints(2), floats(3), floats(4), floats(5), floats(6)});
}

}  // namespace toptag
