#include "toptag/clusters.hpp"

#include <functional>

#include "inputs/cluster_inputs.hpp"
#include "inputs/scaled_inputs.hpp"

namespace toptag::clusters {
namespace {

using Node = ClusterTree::Node;
using Prongs = std::vector<const Node*>;

// The small jets of Delphes' cards are this wide, or a little wider.
constexpr double bjet_cone = 0.4;
constexpr double no_bjet = 3;  // A distance beyond all that are stored.
constexpr std::size_t most_prongs = 4;
constexpr double largest_product = 1e20;  // Beyond any real jet's, and safe in a float.

double mass_of(const FourVector& p) { return std::sqrt(p.mass2()); }

/// The constituents of a leaf, or of several.
struct Contents {
  double tracks = 0, neutrals = 0, hard_tracks = 0, charge = 0;
  double pt = 0, pt2 = 0, track_pt = 0, charge_pt = 0, width = 0, track_width = 0;

  void add(const Constituent& c, Axis axis) {
    const double apart = distance({c.eta, c.phi}, axis), track = c.charge != 0;
    tracks += track;
    neutrals += 1 - track;
    hard_tracks += track * (c.pt > 3);
    charge += c.charge;
    pt += c.pt;
    pt2 += double{c.pt} * c.pt;
    track_pt += track * c.pt;
    charge_pt += c.charge * std::sqrt(c.pt);
    width += c.pt * apart;
    track_width += track * c.pt * apart;
  }
};

class Description {
 public:
  Description(std::span<const Particle> particles, const ClusterTree& tree,
              std::span<const Momentum> bjets)
      : particles_(particles), tree_(tree), contents_(tree_.leaves().size()) {
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const std::size_t leaf = tree_.leaf_of(i);
      contents_[leaf].add(particles[i].stored, tree_.leaves()[leaf].axis);
      all_.add(particles[i].stored, tree_.jet().axis);
    }
    for (std::size_t n = 1; n <= most_prongs; ++n) prongs_[n] = tree_.prongs(n);
    for (const Momentum& bjet : bjets) bjets_.push_back({bjet.eta, bjet.phi});
    std::ranges::sort(bjets_, {}, [&](Axis bjet) { return distance(bjet, tree_.jet().axis); });
  }

  std::size_t leaf_count() const { return contents_.size(); }
  void of_jet(std::span<const Momentum> subjets, Inputs out) const;
  void of_leaf(std::size_t index, Inputs out) const;
  void of_pairs(const Slots& slots) const;

 private:
  template <class Choose>
  FourVector sum_of_leaves(Choose choose) const {
    FourVector sum;
    for (const Node& leaf : tree_.leaves()) sum = choose(leaf) ? sum + leaf.p : sum;
    return sum;
  }
  double tracks_in(const Node& node) const {
    double tracks = 0;
    for (std::size_t i = 0; i < leaf_count(); ++i)
      tracks += (node.leaves >> i & 1) * contents_[i].tracks;
    return tracks;
  }
  double bjet_distance(Axis axis) const {
    double nearest = no_bjet;
    for (const Axis bjet : bjets_) nearest = std::min(nearest, distance(axis, bjet));
    return nearest;
  }
  void add_closeness(Axis axis, Inputs& out) const {
    const double apart = bjet_distance(axis);
    out.add_peak(apart, 0, 0.08);
    out.add_peak(apart, 0, bjet_cone);
  }
  void add_splittings(Inputs& out) const;
  void add_bjets(Inputs& out) const;

  std::span<const Particle> particles_;
  const ClusterTree& tree_;
  std::vector<Contents> contents_;
  Contents all_;
  std::array<Prongs, most_prongs + 1> prongs_;
  std::vector<Axis> bjets_;  // The nearest to the jet's axis first.
};

/// The mass of three momenta, then those of their pairs from the lightest up.
void add_triplet(const std::array<FourVector, 3>& p, Inputs& out) {
  out.add_heavy_mass(mass_of(p[0] + p[1] + p[2]));
  std::array masses{mass_of(p[0] + p[1]), mass_of(p[0] + p[2]), mass_of(p[1] + p[2])};
  std::ranges::sort(masses);
  for (const double mass : masses) out.add_mass(mass);
}

/// The last kT scales, and N-subjettiness in GeV about the kT axes.
void Description::add_splittings(Inputs& out) const {
  const auto merges = tree_.merges();
  for (const std::size_t back : {1, 2, 3, 4, 6, 9}) {
    out.add_log(back <= merges.size() ? merges[merges.size() - back].kt : 0, 0.5,
                40.0 / back / back);
  }
  double before = 0;
  for (std::size_t n = 1; n <= most_prongs; ++n) {
    double tau = 1;
    for (const Particle& particle : particles_) {
      double nearest = HUGE_VAL;
      for (const Node* prong : prongs_[n]) {
        nearest = std::min(nearest, squared_distance(particle.axis(), prong->axis));
      }
      tau += particle.stored.pt * std::sqrt(nearest);
    }
    out.add_log(tau, 0, 100.0 / n);
    if (n > 1) out.add(4 * (tau / before - 0.6));
    before = tau;
  }
}

void Description::add_bjets(Inputs& out) const {
  for (std::size_t i = 0; i < 2; ++i) {
    const bool exists = i < bjets_.size();
    const double apart = exists ? distance(bjets_[i], tree_.jet().axis) : no_bjet;
    out.add(2 * exists);
    out.add_peak(apart, 0, 0.08);
    out.add_peak(apart, 0, bjet_cone);
  }
  const auto is_near = [&](const Node& leaf) { return bjet_distance(leaf.axis) < bjet_cone; };
  const FourVector near = sum_of_leaves(is_near), far = sum_of_leaves(std::not_fn(is_near));
  out.add_share(near.pt() / all_.pt);
  out.add_heavy_mass(mass_of(near));
  out.add_heavy_mass(mass_of(far));
}

void Description::of_jet(std::span<const Momentum> subjets, Inputs out) const {
  const Node& jet = tree_.jet();
  out.add(2 * std::log((jet.pt + 1) / 900));
  out.add_heavy_mass(jet.mass);
  out.add(std::log((jet.mass + 10) / top_mass) * 2);
  out.add(2 * std::log((all_.tracks + 3) / 30));
  out.add(2 * std::log((all_.hard_tracks + 3) / 20));
  out.add(2 * std::log((all_.neutrals + 3) / 30));
  out.add_share(all_.track_pt / all_.pt);
  out.add_share(all_.pt2 / (all_.pt * all_.pt));
  out.add_log(std::abs(all_.charge_pt) / std::sqrt(all_.pt), 0.3, 0.5);
  add_splittings(out);
  add_bjets(out);

  std::array<FourVector, 3> prongs{}, trimmed{};
  FourVector all_trimmed;
  for (std::size_t i = 0; i < prongs_[3].size(); ++i) prongs[i] = prongs_[3][i]->p;
  for (std::size_t i = 0; i < subjets.size(); ++i) {
    const FourVector p = FourVector::from(subjets[i]);
    if (i < trimmed.size()) trimmed[i] = p;
    all_trimmed = all_trimmed + p;
  }
  add_triplet(prongs, out);
  add_triplet(trimmed, out);
  out.add_heavy_mass(mass_of(all_trimmed));
  out.add(subjets.size() - 2.0);
  for (const FourVector& p : prongs) out.add_share(p.pt() / all_.pt);
}

void Description::of_leaf(std::size_t index, Inputs out) const {
  const Node& leaf = tree_.leaves()[index];
  const Contents& held = contents_[index];
  const auto mass_without = [&](const Node& part) {
    return mass_of(sum_of_leaves([&](const Node& each) { return !(each.leaves & part.leaves); }));
  };
  out.add(1);
  out.add_log(leaf.pt, 0.3, 15);
  out.add_share(leaf.pt / all_.pt);
  out.add_log(leaf.mass, 0.3, 1.5);
  out.add_distance(distance(leaf.axis, tree_.jet().axis));
  out.add_log(held.tracks, 0.5, 1.5);
  out.add_log(held.neutrals, 0.5, 1.5);
  out.add(held.tracks / 2 - 1);
  out.add(2 * held.track_pt / held.pt - 1);
  out.add(3 * held.pt2 / (held.pt * held.pt) - 2);
  out.add(held.charge_pt / std::sqrt(held.pt));
  out.add_log(held.width / held.pt, 0.003, 0.02);
  out.add_log(held.track_width / (held.track_pt + 0.1), 0.003, 0.02);
  add_closeness(leaf.axis, out);
  // The prong that holds it, with the jet split ever more finely. Without a top's b, a W is left.
  for (std::size_t n = 2; n <= most_prongs; ++n) {
    const Node& prong = prong_holding(leaf, prongs_[n]);
    out.add_share(prong.pt / all_.pt);
    out.add_mass(prong.mass);
    out.add_heavy_mass(mass_without(prong));
    out.add_distance(distance(leaf.axis, prong.axis));
    out.add_log(tracks_in(prong), 2, 10);
    out.add_distance(distance(prong.axis, tree_.jet().axis));
    add_closeness(prong.axis, out);
  }
}

void Description::of_pairs(const Slots& slots) const {
  const auto leaves = tree_.leaves();
  for (std::size_t i = 0; i < leaf_count(); ++i) {
    const Node& a = leaves[i];
    const Node* common = &a;
    for (std::size_t j = i; j < leaf_count(); ++j) {
      const Node& b = leaves[j];
      if (j > i) {
        const std::uint32_t both = a.leaves | b.leaves;
        common = &*std::ranges::find_if(
            tree_.merges(), [&](const Node& merge) { return (merge.leaves & both) == both; });
      }
      const double apart = distance(a.axis, b.axis);
      const double product =
          std::clamp(a.p.e * b.p.e - a.p.px * b.p.px - a.p.py * b.p.py - a.p.pz * b.p.pz, 0.0,
                     largest_product);
      slots.products[i * count + j] = slots.products[j * count + i] =
          product / (mass_unit * mass_unit);

      float* const forward = slots.pairs + (i * count + j) * pair_inputs;
      Inputs out(forward);
      out.add_log(a.pt + 0.3, 0, b.pt + 0.3);
      out.add(i == j ? -2 : 1);
      out.add_distance(apart);
      out.add_log(apart * all_.pt, 10, 200);
      out.add_log(b.pt * apart, 0.1, 2);
      out.add_log(std::sqrt(2 * product), 0.3, 6);
      out.add_log(common->kt, 0.3, 10);
      out.add_mass(common->mass);
      out.add(contents_[i].charge_pt * contents_[j].charge_pt /
              std::sqrt(contents_[i].pt * contents_[j].pt));
      if (j == i) continue;
      float* const backward = slots.pairs + (j * count + i) * pair_inputs;
      std::copy_n(forward, pair_inputs, backward);
      backward[0] = -forward[0];
    }
  }
}

}  // namespace

std::array<std::vector<std::int64_t>, input_names.size()> shapes(std::int64_t rows) {
  const std::int64_t n = count;
  return {{{rows, jet_inputs}, {rows, n, cluster_inputs}, {rows, n, n, pair_inputs}, {rows, n, n}}};
}

void describe(std::span<const Particle> particles, const ClusterTree& tree,
              std::span<const Momentum> subjets, std::span<const Momentum> bjets,
              const Slots& slots) {
  const Description description(particles, tree, bjets);
  description.of_jet(subjets, Inputs(slots.jet));
  for (std::size_t leaf = 0; leaf < description.leaf_count(); ++leaf) {
    description.of_leaf(leaf, Inputs(slots.clusters + leaf * cluster_inputs));
  }
  description.of_pairs(slots);
}

void describe(JetViewRef jet, std::span<const Momentum> bjets, const Slots& slots) {
  std::fill_n(slots.jet, jet_inputs, 0.0f);
  std::fill_n(slots.clusters, count * cluster_inputs, 0.0f);
  std::fill_n(slots.pairs, count * count * pair_inputs, 0.0f);
  std::fill_n(slots.products, count * count, 0.0f);
  if (jet.constituents.empty()) return;
  const std::vector<Particle> particles(jet.constituents.begin(), jet.constituents.end());
  describe(particles, ClusterTree(particles, count), jet.subjets, bjets, slots);
}

}  // namespace toptag::clusters
