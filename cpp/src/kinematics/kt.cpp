#include "kinematics/kt.hpp"

#include <bit>

namespace toptag {
namespace {

using simd::padding;

static_assert(max_event_constituents < simd::index_mask);

// An empty slot is too far to be a neighbour, and too heavy to be next.
constexpr double far_away = 1e9, too_heavy = 1e200;
// Fewer clusters are searched sooner than one more strip is opened.
constexpr std::size_t clusters_a_strip = 64;
// The outermost strips take whatever lies beyond.
constexpr double max_strip_rap = 5;

constexpr simd::Neighbours empty_block = [] {
  simd::Neighbours block{};
  std::ranges::fill(block.rap, far_away);
  std::ranges::fill(block.weight, too_heavy);
  std::ranges::fill(block.nearest, 1);
  return block;
}();

double with_index(double value, std::int64_t index) {
  return std::bit_cast<double>((std::bit_cast<std::int64_t>(value) & ~simd::index_mask) | index);
}

std::size_t index_of(double indexed) {
  return std::bit_cast<std::int64_t>(indexed) & simd::index_mask;
}

void copy_slot(const simd::Neighbours& from, std::size_t i, simd::Neighbours& to, std::size_t j) {
  to.rap[j] = from.rap[i];
  to.phi[j] = from.phi[i];
  to.weight[j] = from.weight[i];
  to.nearest[j] = from.nearest[i];
  to.index[j] = from.index[i];
}

/// The axis of `hard + soft`, from that of `hard`. Each step of a clustering waits for it, and a
/// series for the small shift comes sooner than a logarithm and an arc tangent.
Axis axis_of_sum(const FourVector& hard, Axis from, const FourVector& soft) {
  using Pair [[gnu::vector_size(16)]] = double;
  const FourVector sum = hard + soft;
  // The hyperbolic tangent of the shift in rapidity, and the tangent of that in azimuth.
  const Pair across{soft.pz * hard.e - soft.e * hard.pz, soft.py * hard.px - soft.px * hard.py};
  const Pair along{sum.e * hard.e - sum.pz * hard.pz, sum.px * hard.px + sum.py * hard.py};
  const Pair t = across / along;
  // Far forward, the differences above lose their digits.
  const bool suits_series = std::abs(t[0]) < 0.2 && std::abs(t[1]) < 0.2 && std::abs(from.rap) < 5;
  if (!suits_series) return sum.axis();
  const Pair s = t * t * Pair{1, -1}, s2 = s * s, s4 = s2 * s2;
  const auto two_terms = [&](double order) { return 1 / order + s * (1 / (order + 2)); };
  const auto four_terms = [&](double order) {
    return two_terms(order) + s2 * two_terms(order + 4);
  };
  const Pair shift = t * (four_terms(1) + s4 * four_terms(9) + s4 * s4 * four_terms(17));
  const double phi = from.phi + shift[1];
  return {from.rap + shift[0],
          std::abs(phi) > std::numbers::pi ? phi - std::copysign(2 * std::numbers::pi, phi) : phi};
}

}  // namespace

KtClustering::KtClustering(std::span<const Particle> particles, double radius, Algorithm algorithm)
    : algorithm_(algorithm),
      beam_(std::nextafter(with_index(radius * radius, 0), 0)),
      reach_(1.001 * radius),
      active_count_(particles.size()),
      clusters_(particles.size()) {
  lay_out_strips(particles);
  for (std::size_t i = 0; i < particles.size(); ++i) {
    clusters_[i].p = particles[i].p;
    clusters_[i].merged_into = i;
    place(i, particles[i].axis());
  }
}

void KtClustering::lay_out_strips(std::span<const Particle> particles) {
  double low = max_strip_rap, high = -max_strip_rap;
  for (const Particle& particle : particles) {
    low = std::min<double>(low, particle.stored.eta);
    high = std::max<double>(high, particle.stored.eta);
  }
  lowest_rap_ = std::max(low, -max_strip_rap);
  const double range = std::min(high, max_strip_rap) - lowest_rap_;
  const double count =
      std::floor(std::min<double>(3 * range / reach_, particles.size() / clusters_a_strip));
  if (count > 1) strips_a_rap_ = count / range;
  strips_.resize(std::max(count, 1.0), {.closest = too_heavy});
  for (Strip& strip : strips_) {
    strip.blocks.reserve(particles.size() / strips_.size() / padding + 1);
  }
}

std::size_t KtClustering::strip_at(double rap) const {
  return std::clamp<double>((rap - lowest_rap_) * strips_a_rap_, 0, strips_.size() - 1);
}

double KtClustering::weight(const FourVector& p) const {
  if (algorithm_ == Algorithm::cambridge_aachen) return 1;
  return algorithm_ == Algorithm::kt ? p.pt2() : 1 / p.pt2();
}

// Returns the indexed squared distance to the strip's nearest cluster.
double KtClustering::offer(Strip& strip, std::size_t index, Axis at) {
  const simd::Closest found = kernels_.offer_neighbour(strip.blocks.data(), strip.count, at, index);
  strip.closest = found.pair;
  return found.neighbour;
}

void KtClustering::place(std::size_t index, Axis at) {
  double nearest = beam_;
  std::size_t own = 0;
  if (strips_.size() == 1) {  // The search need not wait for the strips to be worked out.
    nearest = std::min(nearest, offer(strips_[0], index, at));
  } else {
    own = strip_at(at.rap);
    for (std::size_t i = strip_at(at.rap - reach_), last = strip_at(at.rap + reach_); i <= last;
         ++i) {
      nearest = std::min(nearest, offer(strips_[i], index, at));
    }
  }
  Strip& strip = strips_[own];
  Entry& cluster = clusters_[index];
  cluster.axis = at;
  cluster.strip = own;
  cluster.slot = strip.count++;
  if (cluster.slot == strip.blocks.size() * padding) strip.blocks.push_back(empty_block);
  simd::Neighbours& block = strip.blocks[cluster.slot / padding];
  const std::size_t lane = cluster.slot % padding;
  block.rap[lane] = at.rap;
  block.phi[lane] = at.phi;
  block.weight[lane] = weight(cluster.p);
  block.nearest[lane] = nearest;
  block.index[lane] = index;
  strip.closest = std::min(strip.closest, with_index(block.weight[lane] * nearest, index));
}

// The strip's `closest` is wrong until its next offer.
void KtClustering::remove(std::size_t index) {
  Entry& cluster = clusters_[index];
  Strip& strip = strips_[cluster.strip];
  const std::size_t slot = cluster.slot, last = --strip.count;
  simd::Neighbours& block = strip.blocks[last / padding];
  clusters_[block.index[last % padding]].slot = slot;
  copy_slot(block, last % padding, strip.blocks[slot / padding], slot % padding);
  copy_slot(empty_block, 0, block, last % padding);
  cluster.axis.rap = far_away;
}

KtClustering::Step KtClustering::step() {
  for (;;) {
    double closest = too_heavy;
    for (const Strip& strip : strips_) closest = std::min(closest, strip.closest);
    const std::size_t index = index_of(closest);
    const Entry& cluster = clusters_[index];
    Strip& strip = strips_[cluster.strip];
    const double nearest = strip.blocks[cluster.slot / padding].nearest[cluster.slot % padding];
    const std::size_t other = index_of(nearest);
    const Axis at = cluster.axis;
    remove(index);
    if (other == simd::index_mask) {
      offer(strip, 0, {-far_away, 0});
      --active_count_;
      return {index, index};
    }
    // A recorded neighbour may have moved or gone. Its distance is then still a lower bound, so it
    // needs renewing only once it comes out on top.
    if (with_index(squared_distance(at, clusters_[other].axis), other) != nearest) {
      place(index, at);
      continue;
    }
    const Entry* pair[]{&cluster, &clusters_[other]};
    const Axis axes[]{at, pair[1]->axis};
    const bool harder = pair[1]->p.pt2() > pair[0]->p.pt2();
    const Axis merged = axis_of_sum(pair[harder]->p, axes[harder], pair[!harder]->p);
    remove(other);
    const std::size_t kept = std::min(index, other), gone = std::max(index, other);
    clusters_[gone].merged_into = kept;
    clusters_[kept].p = clusters_[kept].p + clusters_[gone].p;
    // The sum's rapidity lies between its parts', so this offers it to both their strips.
    place(kept, merged);
    --active_count_;
    return {kept, gone};
  }
}

std::vector<Axis> KtClustering::active_axes() const {
  std::vector<Axis> axes;
  for (const Entry& cluster : clusters_) {
    if (cluster.axis.rap != far_away) axes.push_back(cluster.axis);
  }
  return axes;
}

std::size_t KtClustering::cluster_of(std::size_t particle) const {
  while (clusters_[particle].merged_into != particle) particle = clusters_[particle].merged_into;
  return particle;
}

}  // namespace toptag
