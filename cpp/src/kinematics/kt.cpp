#include "kinematics/kt.hpp"

#include <bit>

namespace toptag {
namespace {

static_assert(max_event_constituents < simd::index_mask);

// A removed cluster is too far to be a neighbour and too hard to be next.
constexpr double far_away = 1e9, too_hard = 1e200;

double with_index(double value, std::int64_t index) {
  return std::bit_cast<double>((std::bit_cast<std::int64_t>(value) & ~simd::index_mask) | index);
}

std::size_t index_of(double indexed) {
  return std::bit_cast<std::int64_t>(indexed) & simd::index_mask;
}

}  // namespace

KtClustering::KtClustering(std::span<const Particle> particles, double radius)
    : beam_(with_index(radius * radius, simd::index_mask)),
      active_count_(particles.size()),
      momenta_(particles.size()),
      merged_into_(particles.size()),
      rap_(simd::padded(particles.size()), far_away),
      phi_(rap_.size()),
      pt2_(rap_.size(), too_hard),
      nearest_(rap_.size(), beam_) {
  for (std::size_t i = 0; i < particles.size(); ++i) {
    momenta_[i] = particles[i].p;
    merged_into_[i] = i;
    place(i, particles[i].axis());
  }
}

void KtClustering::remove(std::size_t index) {
  rap_[index] = far_away;
  pt2_[index] = too_hard;
  nearest_[index] = beam_;
}

simd::Closest KtClustering::offer(std::size_t index, Axis at) {
  return simd::kernels().offer_neighbour(
      {rap_.data(), phi_.data(), pt2_.data(), nearest_.data(), momenta_.size()}, at, index);
}

// Enters a cluster into a free slot, and finds the cluster that acts next.
void KtClustering::place(std::size_t index, Axis at) {
  const simd::Closest found = offer(index, at);
  rap_[index] = at.rap;
  phi_[index] = at.phi;
  pt2_[index] = momenta_[index].pt2();
  nearest_[index] = std::min(found.neighbour, beam_);
  closest_ = index_of(std::min(found.pair, with_index(pt2_[index] * nearest_[index], index)));
}

void KtClustering::step() {
  // A recorded neighbour may have moved or gone. Its distance is then still a lower bound, so it
  // needs renewing only once it comes out on top.
  std::size_t other;
  while ((other = index_of(nearest_[closest_])) != simd::index_mask &&
         with_index(squared_distance(axis(closest_), axis(other)), other) != nearest_[closest_]) {
    const Axis at = axis(closest_);
    remove(closest_);
    place(closest_, at);
  }
  --active_count_;
  remove(closest_);
  if (other == simd::index_mask) {
    closest_ = index_of(offer(0, {-far_away, 0}).pair);
    return;
  }
  remove(other);
  const std::size_t kept = std::min(closest_, other), gone = std::max(closest_, other);
  merged_into_[gone] = kept;
  momenta_[kept] = momenta_[kept] + momenta_[gone];
  place(kept, momenta_[kept].axis());
}

std::vector<Axis> KtClustering::active_axes() const {
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < momenta_.size(); ++i) {
    if (rap_[i] != far_away) axes.push_back(axis(i));
  }
  return axes;
}

std::size_t KtClustering::cluster_of(std::size_t particle) const {
  while (merged_into_[particle] != particle) particle = merged_into_[particle];
  return particle;
}

}  // namespace toptag
