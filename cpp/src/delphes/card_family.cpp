// The marks and arrays are those of the cards of Delphes 3.5.1, against which
// benchmarks/stock_cards.py checks them, and of the public cards of the other projects named.
#include "delphes/card_family.hpp"

#include <algorithm>

#include "delphes/jet_branches.hpp"

namespace toptag {
namespace {

constexpr int in_doubt = TaggedBranch::in_doubt;
constexpr const char* subtracted_tracks = "TrackPileUpSubtractor/eflowTracks";
constexpr const char* puppi_particles = "RunPUPPI/PuppiParticles";
constexpr const char* scaled_jets = "JetEnergyScale/jets";
constexpr const char* merged_towers = "TowerMerger/towers";

/// Asks for branches by name.
struct Marks {
  const Contents& contents;

  bool has(std::string_view name) const {
    return std::ranges::contains(contents.branches, name, &BranchSpec::name);
  }
  bool any(std::initializer_list<std::string_view> names) const {
    return std::ranges::any_of(names, [&](auto name) { return has(name); });
  }
  bool all(std::initializer_list<std::string_view> names) const {
    return std::ranges::all_of(names, [&](auto name) { return has(name); });
  }
};

/// For cards whose one module `Calorimeter` stands for `ECal` and `HCal`.
CardFamily with_one_calorimeter(CardFamily family, const char* tracks) {
  family.tracks = tracks;
  family.photons = "Calorimeter/eflowPhotons";
  family.hadrons = "Calorimeter/eflowNeutralHadrons";
  return family;
}

CardFamily with_candidates_only(CardFamily family) {
  family.tracks = family.photons = family.hadrons = "";
  return family;
}

CardFamily phase_two(const Marks& marks) {
  CardFamily family{.name = "a CMS Phase-II card",
                    .photons = "PhotonEnergySmearing/eflowPhotons",
                    .towers = merged_towers,
                    .jets = scaled_jets};
  if (marks.any({"Vertex", "JetPUPPI", "PuppiMissingET", "Rho"})) {
    family.tracks = subtracted_tracks;
    family.puppi = puppi_particles;
  }
  if (marks.any({"PhotonLoose", "PhotonTight"})) {  // v03 and v04
    family.tagged = {{"Jet"}, {"JetPUPPI", 1, 6}};
  } else if (marks.has("FatJet") && !marks.has("JetPUPPI")) {  // 0PU and 200PU
    family.tagged = {{"Jet", 1, 3}};
  } else if (marks.has("Rho")) {  // v02, of which only 0PU has three bits in JetPUPPI
    family.tagged = {{"Jet"}, {"JetPUPPI", in_doubt, 3}};
  } else if (marks.all({"JetPUPPI", "JetAK8", "JetPUPPIAK8", "GenJetAK8", "Photon", "Vertex",
                        "PuppiMissingET", "GenPileUpMissingET", "ScalarHT"})) {
    // Substructure. It is v02 without Rho, so only a whole file tells. Its Jet keeps the pile-up.
    family.tagged = {{"JetPUPPI", 1, 3}, {"Jet", 1, 3}};
  } else {
    family.name = "a skim from a CMS Phase-II card";
    family.tagged = {{"Jet", in_doubt}, {"JetPUPPI", in_doubt}};
  }
  return family;
}

CardFamily with_puppi_jets(const Marks& marks) {
  CardFamily family{.name = "JetClass-II's card",
                    .tagged = {{"JetPUPPI"}},
                    .untagged = {"Jet"},
                    .towers = merged_towers,
                    .jets = scaled_jets,
                    .puppi = puppi_particles};
  if (!marks.any({"JetPUPPIAK15", "JetAK15"})) {
    family.name = "a card with PUPPI";
    family.tagged = {{"JetPUPPI", in_doubt}, {"Jet", in_doubt}};
    family.untagged = {};
  }
  return with_candidates_only(family);
}

}  // namespace

CardFamily card_family(const Contents& contents) {
  const Marks marks{contents};
  const bool has_jets =
      !small_jet_branches(contents).empty() || !fat_jet_branches(contents).empty();
  if (marks.any({"KTjet", "ExclusiveJets_N2", "JetDurhamN2", "Jet_N2"})) {
    return {.name = "a lepton collider's card",
            .unsuited = "toptag's jets and taggers are made for hadron colliders."};
  }
  if (!has_jets && marks.has("NeutralHadron")) {
    return {.name = "the LHCb card",
            .unsuited = "That detector sees only forward particles, and toptag tags central jets."};
  }
  if (!has_jets && marks.has("Particle") && !contents.has_eflow() &&
      !marks.any({"Tower", "MissingET"})) {
    return {.name = "a card without calorimeters, such as a generator-level one",
            .unsuited =
                "toptag needs a simulated detector: run the events through a card such as "
                "delphes_card_CMS.tcl."};
  }
  if (marks.any({"MuonLoose", "MuonTight", "MuonLooseCHS", "MuonTightCHS"}) && !marks.has("Muon")) {
    return phase_two(marks);
  }
  if (marks.any({"JetPUPPI", "JetPUPPIAK15"})) return with_puppi_jets(marks);
  if (marks.any({"JetNoIso", "PhotonNoIso"}) && marks.any({"ParticleFlowJet04", "GenJet04"})) {
    return with_one_calorimeter(
        {.name = "an FCC-hh scenario's card", .tagged = {{"Jet", 1, 7}}, .towers = merged_towers},
        "EFlowTrackMerger/eflowTracks");
  }
  if (marks.has("PuppiMissingET")) {
    return {.name = "the card FCChh_PileUp", .tracks = subtracted_tracks, .puppi = puppi_particles};
  }
  if (marks.all({"RecoHT", "Rho"})) {
    return with_one_calorimeter({.name = "the card CMS_PhaseII_140PU_conf4",
                                 .tagged = {{"Jet", 1, 3}},
                                 .jets = "JetPileUpSubtractor/jets"},
                                subtracted_tracks);
  }
  if (marks.has("JetMA5") && !marks.has("Jet")) {
    return with_candidates_only({.name = "a MadAnalysis card", .tagged = {{"JetMA5"}}});
  }
  if (marks.has("Rho")) {
    // Without their constituents, ATLAS_PileUp and CMS_PileUp have the same branches.
    return with_candidates_only(
        {.name = "a card with pile-up",
         .tower_advice = "In CMS_PileUp, also name Calorimeter after HCal in the ExecutionPath."});
  }
  if (marks.all({"Particle", "Track", "Tower"}) && marks.any({"GenParticle", "LLPMothers"}) &&
      !marks.has("GenJet")) {
    return with_one_calorimeter(
        {.name = "a CheckMATE card", .untagged = {"Jet"}, .jets = scaled_jets},
        "Calorimeter/eflowTracks");
  }
  if (marks.all({"GenFatJet", "FatJet"}) && !marks.has("Jet")) {
    return {.name = "JetClass's card", .tagged = {}};
  }
  return {};
}

}  // namespace toptag
