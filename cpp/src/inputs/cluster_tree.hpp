#pragma once

#include <array>
#include <vector>

#include "kinematics/particle.hpp"

namespace toptag {

/// The top of a jet's kT tree: its exclusive clusters, and the merges that lead from them to the
/// jet.
class ClusterTree {
 public:
  struct Node {
    FourVector p;
    Axis axis;
    double pt, mass;
    std::uint32_t leaves;  ///< One bit for each leaf that it holds.
    double kt = 0;         ///< Of the merge that made it.
    int parent = -1;
  };

  /// `particles` is not empty. The leaves are at most `leaf_limit`, which is at most 32.
  ClusterTree(std::span<const Particle> particles, std::size_t leaf_limit);

  /// By falling pT.
  std::span<const Node> leaves() const { return std::span(nodes_).first(leaf_count_); }
  /// In the order in which they happen.
  std::span<const Node> merges() const { return std::span(nodes_).subspan(leaf_count_); }
  const Node& jet() const { return nodes_.back(); }
  std::size_t leaf_of(std::size_t particle) const { return leaf_of_[particle]; }
  /// The jet split into `count` exclusive prongs, or into its leaves if they are fewer. By falling
  /// pT.
  std::vector<const Node*> prongs(std::size_t count) const;

 private:
  std::vector<Node> nodes_;
  std::vector<std::size_t> leaf_of_;
  std::size_t leaf_count_;
};

const ClusterTree::Node& prong_holding(const ClusterTree::Node& leaf,
                                       std::span<const ClusterTree::Node* const> prongs);

}  // namespace toptag
