#include "inputs/cluster_tree.hpp"

#include "kinematics/kt.hpp"

namespace toptag {
namespace {

ClusterTree::Node node_of(const FourVector& p, std::uint32_t leaves) {
  return {p, p.axis(), p.pt(), std::sqrt(p.mass2()), leaves};
}

}  // namespace

ClusterTree::ClusterTree(std::span<const Particle> particles, std::size_t leaf_limit)
    : leaf_of_(particles.size()) {
  KtClustering clustering(particles, KtClustering::no_beam);
  while (clustering.active_count() > leaf_limit) clustering.step();

  std::vector<std::size_t> active;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if ((leaf_of_[i] = clustering.cluster_of(i)) == i) active.push_back(i);
  }
  std::ranges::stable_sort(active, std::greater{},
                           [&](std::size_t cluster) { return clustering.momentum(cluster).pt2(); });
  leaf_count_ = active.size();
  std::vector<std::size_t> node_at(particles.size());
  nodes_.reserve(2 * leaf_count_);
  for (const std::size_t cluster : active) {
    node_at[cluster] = nodes_.size();
    nodes_.push_back(node_of(clustering.momentum(cluster), 1u << nodes_.size()));
  }
  for (std::size_t& leaf : leaf_of_) leaf = node_at[leaf];

  while (active.size() > 1) {
    clustering.step();
    const auto gone = std::ranges::find_if(
        active, [&](std::size_t cluster) { return clustering.cluster_of(cluster) != cluster; });
    const std::size_t kept = clustering.cluster_of(*gone);
    Node &a = nodes_[node_at[kept]], &b = nodes_[node_at[*gone]];
    Node merged = node_of(a.p + b.p, a.leaves | b.leaves);
    merged.kt = std::min(a.pt, b.pt) * distance(a.axis, b.axis);
    node_at[kept] = a.parent = b.parent = nodes_.size();
    nodes_.push_back(merged);
    active.erase(gone);
  }
}

std::vector<const ClusterTree::Node*> ClusterTree::prongs(std::size_t count) const {
  const int end = nodes_.size() + 1 - std::min(count, leaf_count_);
  std::vector<const Node*> found;
  for (const Node& node : std::span(nodes_).first(end)) {
    if (node.parent < 0 || node.parent >= end) found.push_back(&node);
  }
  std::ranges::stable_sort(found, std::greater{}, &Node::pt);
  return found;
}

const ClusterTree::Node& prong_holding(const ClusterTree::Node& leaf,
                                       std::span<const ClusterTree::Node* const> prongs) {
  return **std::ranges::find_if(prongs, [&](auto* each) { return each->leaves & leaf.leaves; });
}

}  // namespace toptag
