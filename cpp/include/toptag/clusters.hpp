// The inputs of the swift network: a jet as its last few kT clusters, and how they join.
#ifndef TOPTAG_CLUSTERS_HPP
#define TOPTAG_CLUSTERS_HPP

#include <span>

#include "toptag/jet.hpp"

namespace toptag::clusters {

inline constexpr std::size_t count = 16;
inline constexpr std::size_t jet_inputs = 62, cluster_inputs = 48, pair_inputs = 10;
/// `products` are in units of this mass squared, in GeV.
inline constexpr double mass_unit = 100;

inline constexpr std::array input_names{"jet", "clusters", "pairs", "products"};
/// The shapes of the inputs of `rows` jets.
std::array<std::vector<std::int64_t>, input_names.size()> shapes(std::int64_t rows);

/// Room for the inputs. `products` are the Minkowski products of the clusters' momenta.
struct Slots {
  float *jet, *clusters, *pairs, *products;

  Slots of_row(std::size_t row) const {
    return {jet + row * jet_inputs, clusters + row * count * cluster_inputs,
            pairs + row * count * count * pair_inputs, products + row * count * count};
  }
};

/// Fills one row of slots, hardest cluster first, with zeros where a jet has too few constituents.
/// Of `bjets`, only the directions are read. Nothing depends on the jet's own direction.
/// Stored taggers rely on every value, so none may change.
void describe(JetViewRef jet, std::span<const Momentum> bjets, const Slots& slots);

}  // namespace toptag::clusters

#endif
