#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "simd/dispatch.hpp"

namespace toptag {

/// A boosted forest of yes/no trees, scored for many jets at once. Thread-safe.
class Forest {
 public:
  struct Node {
    int input = -1;  ///< Negative in a leaf.
    float cut = 0;
    int below = 0, above = 0;  ///< Children, after their parent; `above` takes input >= cut.
    bool signal = false;       ///< A leaf's vote.
  };
  struct Tree {
    double weight;
    std::vector<Node> nodes;  ///< The root comes first.
  };
  static constexpr int max_depth = simd::max_tree_depth;
  static constexpr std::size_t max_inputs = 64;

  Forest(std::span<const Tree> trees, std::size_t input_count);

  std::size_t input_count() const { return input_count_; }
  /// Scores from -1 to 1 for row-major `inputs`; NaN for a row that holds a NaN.
  void score(std::span<const float> inputs, std::span<float> scores) const;

 private:
  std::uint8_t compile(const Tree& tree, int node, int depth, std::uint8_t slot);

  std::size_t input_count_;
  std::vector<simd::ForestStep> steps_;
  std::int32_t constant_votes_ = 0;
};

}  // namespace toptag
