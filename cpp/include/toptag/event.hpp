#ifndef TOPTAG_EVENT_HPP
#define TOPTAG_EVENT_HPP

#include <span>
#include <vector>

#include "toptag/jet_definition.hpp"
#include "toptag/truth.hpp"

namespace toptag {

/// What fat jets are built from. Only the views that the definition asks for need filling.
struct Event {
  std::vector<Constituent> eflow, tower;
  std::vector<Momentum> bjets;  ///< The b-tagged small-radius jets.

  // The rest may stay empty.
  std::vector<Constituent> puppi;    ///< They replace `eflow` if that has pile-up.
  std::vector<SmallJet> small_jets;  ///< Tagged or not.
  std::vector<Momentum> fat_jets;    ///< The card's own, which TaggedJet::fat_jet counts in.
  ParticleRecord particles;          ///< Gives TaggedJet its truth. It only refers to the columns.

  void clear();
  std::vector<Constituent>& view(View which) { return which == View::eflow ? eflow : tower; }
  const std::vector<Constituent>& view(View which) const {
    return which == View::eflow ? eflow : tower;
  }

  using Floats = std::span<const float>;
  /// Appends tracks, or without `charge` neutral deposits or towers. Throws for unequal lengths.
  void add(View view, Floats pt, Floats eta, Floats phi, std::span<const int> charge = {});
  /// Appends those of the small-radius jets that have `bit` set in their Delphes BTag.
  void add_bjets(Floats pt, Floats eta, Floats phi, Floats mass, std::span<const unsigned> btag,
                 int bit = 0);
};

/// The event's selected fat jets, hardest first. Thread-safe.
std::vector<Jet> find_jets(const Event& event, const JetDefinition& definition);

/// The jet that consists of exactly these constituents. Thread-safe.
Jet make_jet(std::span<const Constituent> constituents, View view, bool btag);
/// The same, with the b-tag and the nearby b-jets that clustering at `radius` would give it.
Jet make_jet(std::span<const Constituent> constituents, View view, std::span<const Momentum> bjets,
             double radius);

}  // namespace toptag

#endif
