// Status codes differ between generators, so only identities and daughters are used.
#include "jets/truth_decays.hpp"

namespace toptag::decays {
namespace {

// The walk through a tangled record would otherwise take a high power of its length.
constexpr std::int64_t visits_a_particle = 100;
// A top's daughters miss its momentum by less than 1e-7 of its energy, which is rounding, in Pythia
// and in Herwig's own decays. In Herwig's showers of LHE files they miss it by 4e-4 to 2.
constexpr double same_frame_imbalance = 1e-4;

/// Ends the walk through links that no generator would write.
struct Tangled {};

class Ancestry {
 public:
  explicit Ancestry(const ParticleRecord& record)
      : record_(record), visits_left_(visits_a_particle * record.pid.size()) {}

  int pid(int index) const { return record_.pid[index]; }
  Product particle(int index) const { return particle_at(record_, index); }

  std::vector<int> daughters(int index) const {
    const std::int64_t count = daughter_count(record_, index);
    if ((visits_left_ -= count) < 0) throw Tangled();
    const int first = record_.d1[index];
    if (count == 2) return {first, record_.d2[index]};
    std::vector<int> range;
    for (int i = 0; i < count; ++i) range.push_back(first + i);
    return range;
  }

  /// A daughter of the same kind.
  std::optional<int> copy_of(int index) const {
    const std::vector<int> next = daughters(index);
    const auto copy = std::ranges::find(next, pid(index), [&](int i) { return pid(i); });
    return copy == next.end() ? std::nullopt : std::optional(*copy);
  }

  /// The budget of visits ends any cycle.
  int last_copy(int index) const {
    while (const std::optional<int> copy = copy_of(index)) index = *copy;
    return index;
  }

  FourVector sum_of_daughters(int index) const {
    FourVector total;
    for (const int daughter : daughters(index)) total = total + particle(daughter).p;
    return total;
  }

 private:
  const ParticleRecord& record_;
  mutable std::int64_t visits_left_;
};

/// Filtering leaves the indices as they were, so that the last ones point beyond the end.
bool has_links(const ParticleRecord& record) {
  int highest = -1;
  for (std::size_t i = 0; i < record.d1.size(); ++i) {
    highest = std::max({highest, record.d1[i], record.d2[i]});
  }
  return highest >= 0 && highest < std::ssize(record.pid);
}

bool decays_in_another_frame(const Ancestry& tree, int index) {
  const FourVector p = tree.particle(index).p, total = tree.sum_of_daughters(index);
  return std::hypot(total.px - p.px, total.py - p.py, total.pz - p.pz) > same_frame_imbalance * p.e;
}

/// Empty if a step has fewer than two daughters, and so is no whole decay.
std::vector<int> products_of(const Ancestry& tree, int index) {
  const std::vector<int> daughters = tree.daughters(index);
  if (daughters.size() < 2) return {};
  if (!is_either(tree.pid(index), top)) return daughters;
  std::vector<int> products;
  for (const int daughter : daughters) {
    const std::vector<int> own = is_either(tree.pid(daughter), w_boson)
                                     ? products_of(tree, tree.last_copy(daughter))
                                     : std::vector{daughter};
    if (own.empty()) return {};
    products.insert(products.end(), own.begin(), own.end());
  }
  return products;
}

Decay decay_of(const Ancestry& tree, int index) {
  // Herwig boosts the products of a decay in an LHE file only in their next step: a copy, perhaps
  // beside a gluon. Any other copy carries the shower's recoil, and is not the decay's.
  const bool boosted_later = decays_in_another_frame(tree, index);
  Decay decay{tree.particle(index)};
  for (const int product : products_of(tree, index)) {
    decay.products.push_back(tree.particle(product));
    if (boosted_later && tree.copy_of(product)) {
      decay.products.back().p = tree.sum_of_daughters(product);
    }
  }
  return decay;
}

}  // namespace

Decays by_links(const ParticleRecord& record) try {
  // Every shower has gluons. Without them this is a skim, even if its links were renewed.
  if (!has_links(record) || !std::ranges::contains(record.pid, gluon)) return {};
  const Ancestry tree(record);
  std::vector<Decay> found;
  for (int index = 0; index < std::ssize(record.pid); ++index) {
    if (!is_heavy(tree.pid(index)) || tree.last_copy(index) != index) continue;
    if (!is_virtual(tree.particle(index).p)) found.push_back(decay_of(tree, index));
  }
  return found;
} catch (Tangled) {
  return {};
}

}  // namespace toptag::decays
