#include "inputs/constituent_inputs.hpp"

#include <numeric>

#include "inputs/scaled_inputs.hpp"

namespace toptag {
namespace {

void describe_kinds(std::span<const Particle> particles, const ClusterTree& tree, float* slots) {
  struct Held {
    std::array<float, Constituent::muon + 1> pt{}, count{};
    float lepton_charge = 0;
  };
  std::vector<Held> leaves(tree.leaves().size());
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const Constituent& c = particles[i].stored;
    if (c.kind <= Constituent::unknown || c.kind > Constituent::muon) continue;
    Held& held = leaves[tree.leaf_of(i)];
    held.pt[c.kind] += c.pt;
    held.count[c.kind] += 1;
    held.lepton_charge += c.is_lepton() * c.charge;
  }
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const auto& [pt, count, lepton_charge] = leaves[i];
    Inputs out(slots + i * kind_inputs);
    for (const auto lepton : {Constituent::electron, Constituent::muon}) {
      out.add(2 * std::sqrt(pt[lepton] / tree.leaves()[i].pt));
      out.add_signed(pt[lepton], 2);
    }
    out.add(lepton_charge);
    out.add(2 * pt[Constituent::photon] / tree.leaves()[i].pt);
    out.add_signed(count[Constituent::photon], 1);
    out.add_signed(count[Constituent::neutral_hadron], 1);
  }
}

}  // namespace

void describe_constituents(std::span<const Particle> particles, const ClusterTree& tree,
                           const ConstituentSlots& slots) {
  describe_kinds(particles, tree, slots.kinds);
  std::vector<std::size_t> order(particles.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](auto i) { return particles[i].stored.pt; });
  const std::vector prongs = tree.prongs(3);
  for (std::size_t row = 0; row < std::min(slots.room, order.size()); ++row) {
    const Constituent& c = particles[order[row]].stored;
    const Axis axis = particles[order[row]].axis();
    const std::size_t place = tree.leaf_of(order[row]);
    const ClusterTree::Node& leaf = tree.leaves()[place];
    slots.places[place * slots.room + row] = 1;
    Inputs out(slots.constituents + row * constituent_inputs);
    out.add_log(c.pt, 0.2, 5);
    out.add_log(c.pt / tree.jet().pt, 1e-4, 0.01);
    out.add_share(c.pt / leaf.pt);
    out.add_log(distance(axis, leaf.axis), 0.003, 0.03);
    // Together they say where between the prongs it lies, which tells of their colour connections.
    std::array<double, 3> to_prongs{1, 1, 1};
    for (std::size_t i = 0; i < prongs.size(); ++i) to_prongs[i] = distance(axis, prongs[i]->axis);
    std::ranges::sort(to_prongs);
    for (const double apart : to_prongs) out.add_distance(apart);
    double to_harder = 1;
    for (std::size_t harder = 0; harder < row; ++harder) {
      to_harder = std::min(to_harder, squared_distance(axis, particles[order[harder]].axis()));
    }
    out.add_log(std::sqrt(to_harder), 0.003, 0.04);
    out.add_log(c.pt * std::sqrt(to_harder), 0.03, 0.3);
    out.add(c.charge);
    out.add(2 * (c.charge != 0) - 1);
    out.add((c.kind == Constituent::photon) - (c.kind == Constituent::neutral_hadron));
    out.add(3 * (c.kind == Constituent::electron));
    out.add(3 * (c.kind == Constituent::muon));
    out.add_signed(c.is_measured() ? std::abs(c.d0) / c.d0_error : 0, 2);
    out.add_signed(c.is_measured() ? std::abs(c.dz) / c.dz_error : 0, 2);
  }
}

}  // namespace toptag
