#include "scoring/forest.hpp"

#include <algorithm>
#include <cmath>

#include "simd/dispatch.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace {

// Integer votes add up exactly, so a score is the same on every processor.
constexpr double all_votes = 1 << 30;

}  // namespace

Forest::Forest(std::span<const Tree> trees, std::size_t input_count) : input_count_(input_count) {
  if (input_count == 0 || input_count > max_inputs) throw Error("it needs 1 to 64 inputs");
  double total = 0, magnitude = 0;
  for (const Tree& tree : trees) {
    total += tree.weight;
    magnitude += std::abs(tree.weight);
  }
  if (!(total > 0 && magnitude < 1.5 * total)) throw Error("its tree weights are not positive");
  for (const Tree& tree : trees) {
    const auto vote = static_cast<std::int32_t>(std::lround(tree.weight / total * all_votes));
    const std::uint8_t result = compile(tree, 0, 0, simd::first_free_slot);
    if (result == simd::signal_slot) constant_votes_ += vote;
    if (result >= simd::first_free_slot) steps_.back().vote = vote;
  }
}

// Emits the subtree in post-order, and returns the slot that will hold its verdict.
std::uint8_t Forest::compile(const Tree& tree, int index, int depth, std::uint8_t slot) {
  if (index < 0 || index >= std::ssize(tree.nodes)) throw Error("a tree lacks a node");
  if (depth > max_depth) throw Error("a tree is deeper than 30");
  const Node& node = tree.nodes[index];
  if (node.input < 0) return node.signal ? simd::signal_slot : simd::background_slot;
  if (static_cast<std::size_t>(node.input) >= input_count_ || !std::isfinite(node.cut)) {
    throw Error("a tree has an impossible cut");
  }
  const std::uint8_t below = compile(tree, node.below, depth + 1, slot);
  const std::uint8_t above = compile(tree, node.above, depth + 1, slot + 1);
  if (below == above) return below;
  steps_.push_back({node.cut, 0, static_cast<std::uint16_t>(node.input), below, above, slot});
  return slot;
}

void Forest::score(std::span<const float> inputs, std::span<float> scores) const {
  if (inputs.size() != scores.size() * input_count_) {
    throw Error("The BDT needs " + std::to_string(input_count_) + " inputs for each jet.");
  }
  constexpr std::size_t block = simd::forest_block;
  alignas(64) float columns[max_inputs * block]{};
  alignas(64) std::int32_t votes[block];
  for (std::size_t first = 0; first < scores.size(); first += block) {
    const std::size_t count = std::min(block, scores.size() - first);
    bool undefined[block]{};
    for (std::size_t jet = 0; jet < count; ++jet) {
      for (std::size_t input = 0; input < input_count_; ++input) {
        const float value = inputs[(first + jet) * input_count_ + input];
        columns[input * block + jet] = value;
        undefined[jet] |= std::isnan(value);
      }
    }
    simd::kernels().forest_votes(steps_.data(), steps_.size(), columns, count, votes);
    for (std::size_t jet = 0; jet < count; ++jet) {
      const double share = (votes[jet] + constant_votes_) / all_votes;
      scores[first + jet] = undefined[jet] ? NAN : static_cast<float>(2 * share - 1);
    }
  }
}

}  // namespace toptag
