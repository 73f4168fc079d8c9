// Status codes differ between generators, so only identities and daughters are used.
#include "jets/truth.hpp"

#include <optional>

#include "toptag/error.hpp"

namespace toptag {
namespace {

constexpr int top = 6, z_boson = 23, w_boson = 24, higgs_boson = 25;
// The walk through a tangled record would otherwise take a high power of its length.
constexpr std::int64_t visits_a_particle = 100;
// A top's daughters miss its momentum by less than 1e-7 of its energy, which is rounding, in Pythia
// and in Herwig's own decays. In Herwig's showers of LHE files they miss it by 4e-4 to 2.
constexpr double same_frame_imbalance = 1e-4;

bool is_heavy(int pid) {
  return pid == top || pid == -top || pid == -w_boson || (pid >= z_boson && pid <= higgs_boson);
}
bool is_quark(int pid) { return pid != 0 && pid > -top && pid < top; }
bool is_lepton(int pid) { return (pid >= 11 && pid <= 16) || (pid <= -11 && pid >= -16); }

class Ancestry {
 public:
  explicit Ancestry(const ParticleRecord& record)
      : record_(record), visits_left_(visits_a_particle * record.pid.size()) {
    int highest = -1;
    for (std::size_t i = 0; i < record.pid.size(); ++i) {
      highest = std::max({highest, record.d1[i], record.d2[i]});
    }
    if (highest >= std::ssize(record.pid)) {
      throw Error("its particles point to daughters that are gone, as after skimming Particle");
    }
  }

  int pid(int index) const { return record_.pid[index]; }

  FourVector momentum(int index) const {
    const FourVector p{record_.px[index], record_.py[index], record_.pz[index], record_.e[index]};
    if (!std::isfinite(p.px + p.py + p.pz + p.e))
      throw Error("a particle's momentum is not finite");
    return p;
  }

  std::vector<int> daughters(int index) const {
    const int first = record_.d1[index], last = record_.d2[index];
    if (first < 0) return {};
    if ((visits_left_ -= 1 + std::max(0, std::max(last, 0) - first)) < 0) {
      throw Error("its decays are too tangled to be a generator's");
    }
    if (last < 0 || last == first) return {first};
    if (last < first) return {first, last};
    std::vector<int> range;
    for (int daughter = first; daughter <= last; ++daughter) range.push_back(daughter);
    return range;
  }

  /// A daughter of the same kind.
  std::optional<int> copy_of(int index) const {
    const std::vector<int> next = daughters(index);
    const auto copy = std::ranges::find(next, pid(index), [&](int i) { return pid(i); });
    return copy == next.end() ? std::nullopt : std::optional(*copy);
  }

  int last_copy(int index) const {
    for (std::size_t step = 0; step < record_.pid.size(); ++step) {
      const std::optional<int> copy = copy_of(index);
      if (!copy) return index;
      index = *copy;
    }
    throw Error("a particle is its own descendant");
  }

 private:
  const ParticleRecord& record_;
  mutable std::int64_t visits_left_;
};

/// The three fermions of a top's decay; fewer if this copy of the top does not decay.
std::vector<int> decay_products(const Ancestry& tree, int index) {
  std::vector<int> fermions;
  const auto keep_fermion = [&](int i) {
    if (is_quark(tree.pid(i)) || is_lepton(tree.pid(i))) fermions.push_back(i);
  };
  for (const int daughter : tree.daughters(index)) {
    keep_fermion(daughter);
    if (tree.pid(daughter) != w_boson && tree.pid(daughter) != -w_boson) continue;
    std::ranges::for_each(tree.daughters(tree.last_copy(daughter)), keep_fermion);
  }
  return fermions;
}

FourVector momentum_of_daughters(const Ancestry& tree, int index) {
  FourVector total;
  for (const int daughter : tree.daughters(index)) total = total + tree.momentum(daughter);
  return total;
}

bool decays_in_another_frame(const Ancestry& tree, int index) {
  const FourVector p = tree.momentum(index), total = momentum_of_daughters(tree, index);
  return std::hypot(total.px - p.px, total.py - p.py, total.pz - p.pz) > same_frame_imbalance * p.e;
}

std::optional<HeavyParticle> decaying_top(const Ancestry& tree, int index) {
  const std::vector<int> products = decay_products(tree, index);
  if (products.size() != 3) return {};
  const FourVector p = tree.momentum(index);
  if (!std::ranges::all_of(products, [&](int i) { return is_quark(tree.pid(i)); })) {
    return HeavyParticle{Origin::leptonic_top, p, p.axis()};
  }
  // Herwig boosts the products of a top decayed in an LHE file only in their next step: a copy,
  // perhaps beside a gluon. Any other copy carries the shower's recoil, and is not the decay's.
  const bool boosted_later = decays_in_another_frame(tree, index);
  HeavyParticle found{Origin::hadronic_top, p, p.axis()};
  std::ranges::transform(products, found.quarks.begin(), [&](int quark) {
    const bool take_next = boosted_later && tree.copy_of(quark);
    return (take_next ? momentum_of_daughters(tree, quark) : tree.momentum(quark)).axis();
  });
  return found;
}

}  // namespace

bool HeavyParticle::is_contained(Axis jet, double radius) const {
  return kind == Origin::hadronic_top && is_matched(jet, radius) &&
         std::ranges::all_of(quarks, [&](Axis quark) { return distance(quark, jet) < radius; });
}

bool has_heavy_particles(std::span<const std::int32_t> pid) {
  return std::ranges::any_of(pid, is_heavy);
}

EventTruth find_heavy_particles(const ParticleRecord& record) {
  const Ancestry tree(record);
  std::vector<HeavyParticle> found;
  for (int index = 0; index < std::ssize(record.pid); ++index) {
    if (!is_heavy(tree.pid(index)) || tree.copy_of(index)) continue;
    const int kind = std::abs(tree.pid(index));
    if (kind == top) {
      if (const auto decaying = decaying_top(tree, index)) found.push_back(*decaying);
      continue;
    }
    const FourVector p = tree.momentum(index);
    const Origin boson = kind == w_boson ? Origin::w : kind == z_boson ? Origin::z : Origin::higgs;
    found.push_back({boson, p, p.axis()});
  }
  return found;
}

JetTruth truth_of(Axis jet, double radius, const EventTruth& heavy) {
  if (!heavy) return {};
  JetTruth truth{Origin::other};
  for (const HeavyParticle& particle : *heavy) {
    if (particle.is_matched(jet, radius)) truth.origin = std::min(truth.origin, particle.kind);
    truth.contained |= particle.is_contained(jet, radius);
  }
  return truth;
}

}  // namespace toptag
