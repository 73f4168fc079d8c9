#include "simd/loops/loops.hpp"

namespace toptag::simd::TOPTAG_ISA {
namespace {

using Ints = Vector<std::int32_t>;

// Every node of every tree is evaluated for every jet, so nothing branches on the data.
template <int width>
void vote(const ForestStep* steps, std::size_t step_count, const float* columns,
          std::int32_t* votes) {
  Ints slots[first_free_slot + max_tree_depth + 2][width];
  Ints totals[width]{};
  for (int part = 0; part < width; ++part) {
    slots[background_slot][part] = Ints{};
    slots[signal_slot][part] = ~Ints{};
  }
  for (std::size_t index = 0; index < step_count; ++index) {
    const ForestStep step = steps[index];
    const float* values = columns + step.input * forest_block;
#pragma GCC unroll 4
    for (int part = 0; part < width; ++part) {
      const Ints above = slots[step.above][part], below = slots[step.below][part];
      const Ints verdict = load(values + part * lanes<float>) >= step.cut ? above : below;
      slots[step.result][part] = verdict;
      totals[part] += verdict & step.vote;
    }
  }
  for (int part = 0; part < width; ++part) store(votes + part * lanes<float>, totals[part]);
}

}  // namespace

void forest_votes(const ForestStep* steps, std::size_t step_count, const float* columns,
                  std::size_t count, std::int32_t* votes) {
  if (count <= lanes<float>) return vote<1>(steps, step_count, columns, votes);
  for (std::size_t first = 0; first < count; first += 4 * lanes<float>) {
    vote<4>(steps, step_count, columns + first, votes + first);
  }
}

}  // namespace toptag::simd::TOPTAG_ISA
