#include "jets/substructure.hpp"

#include "kinematics/kt.hpp"

namespace toptag {
namespace {

constexpr std::size_t described_subjets = 3;

double ratio(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : 0;
}

/// tau_1 to tau_4 at their own indices, without the normalisation that cancels in their ratios.
/// One exclusive kT clustering seeds all four.
std::array<double, simd::max_axes + 1> subjettiness(std::span<const Particle> particles) {
  std::array<double, simd::max_axes + 1> tau{};
  const PointColumns columns(particles);
  KtClustering clustering(particles, KtClustering::no_beam);
  while (clustering.active_count() > 1) {
    clustering.step();
    const std::size_t count = clustering.active_count();
    if (count > simd::max_axes) continue;
    std::vector<Axis> axes = clustering.active_axes();
    tau[count] = simd::kernels().minimise_axes(columns.points(), axes.data(), count);
  }
  return tau;
}

/// ntrk, wtrk, wcalo, efrac, cbeta and charge.
std::array<double, 6> describe(const Cluster& subjet) {
  const Axis axis = subjet.p.axis();
  double tracks = 0, track_pt = 0, track_width = 0, charge = 0, pt = 0, width = 0, hardest = 0;
  for (const Particle& particle : subjet.particles) {
    const double weight = particle.stored.pt, spread = weight * distance(particle.axis(), axis);
    pt += weight;
    width += spread;
    hardest = std::max(hardest, particle.p.e);
    if (particle.stored.charge == 0) continue;
    tracks += 1;
    track_pt += weight;
    track_width += spread;
    charge += weight * particle.stored.charge;
  }
  const double pairs = simd::kernels().pair_correlation(PointColumns(subjet.particles).points());
  return {tracks,
          ratio(track_width, track_pt),
          width / pt,
          hardest / subjet.p.e,
          2 * pairs / (pt * pt),
          ratio(charge, track_pt)};
}

}  // namespace

std::vector<Cluster> trimmed_subjets(const Cluster& jet) {
  KtClustering clustering(jet.particles, subjet_radius);
  while (clustering.active_count() > 0) clustering.step();

  const double threshold = subjet_pt_fraction * subjet_pt_fraction * jet.p.pt2();
  std::vector<Cluster> subjets;
  std::vector<std::size_t> position(jet.particles.size());
  for (std::size_t i = 0; i < jet.particles.size(); ++i) {
    const std::size_t cluster = clustering.cluster_of(i);
    if (clustering.momentum(cluster).pt2() < threshold) continue;
    if (cluster == i) {
      position[i] = subjets.size();
      subjets.push_back({clustering.momentum(i), {}});
      subjets.back().particles.reserve(jet.particles.size() - i);
    }
    subjets[position[cluster]].particles.push_back(jet.particles[i]);
  }
  std::ranges::stable_sort(subjets, std::greater{}, [](const Cluster& c) { return c.p.pt2(); });
  return subjets;
}

Features compute_features(const Cluster& jet, std::span<const Cluster> subjets, bool btag) {
  Features features{};
  auto next = features.begin();
  *next++ = std::sqrt(jet.p.mass2());
  const auto tau = subjettiness(jet.particles);
  for (int n = 2; n <= simd::max_axes; ++n) *next++ = ratio(tau[n], tau[n - 1]);
  *next++ = btag;
  for (std::size_t i = 0; i < described_subjets; ++i) {
    const std::size_t j = (i + 1) % described_subjets;
    const bool both = std::max(i, j) < subjets.size();
    *next++ = both ? distance(subjets[i].p.axis(), subjets[j].p.axis()) : 0;
  }
  for (const Cluster& subjet : subjets.first(std::min(subjets.size(), described_subjets))) {
    next = std::ranges::copy(describe(subjet), next).out;
  }
  return features;
}

}  // namespace toptag
