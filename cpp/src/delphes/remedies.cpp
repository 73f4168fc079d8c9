#include "delphes/remedies.hpp"

#include <algorithm>
#include <format>

#include "delphes/card_family.hpp"
#include "delphes/jet_branches.hpp"

namespace toptag {
namespace {

constexpr const char* without_btags = "give --btag-branch none, with a tagger that reads no b-tag";

void add_once(std::vector<std::string>& list, const std::string& item) {
  if (!std::ranges::contains(list, item)) list.push_back(item);
}

/// Such as "no branches 'A', 'B' and 'C'".
std::string absence_of(const char* singular, const char* plural,
                       std::span<const std::string> names) {
  std::string text = std::format("no {} ", names.size() == 1 ? singular : plural);
  for (std::size_t i = 0; i < names.size(); ++i) {
    text += std::format("{}'{}'", i == 0 ? "" : i + 1 < names.size() ? ", " : " and ", names[i]);
  }
  return text;
}

/// How to get missing branches from one family's cards.
class Advice {
 public:
  Advice(const Contents& contents, const CardFamily& family)
      : contents_(contents), family_(family) {}

  void add(const BranchSpec& missing) {
    using namespace branches;
    if (missing.source.empty()) {
      note(std::format("Keep '{}' when skimming, or leave this file out.", missing.name));
    } else if (missing.class_name == "Jet") {
      add_small_jets(missing);
    } else if (missing.name == tower.name) {
      line(family_.towers, tower);
      if (!family_.tower_advice.empty()) note(family_.tower_advice);
      if (contents_.has_eflow()) note("Or use eflow constituents alone.");
    } else if (missing.name == candidate.name) {
      if (!family_.puppi.empty()) return line(family_.puppi, candidate);
      note("The card seems not to run PUPPI, so leave out --pile-up puppi.");
    } else if (missing.name == track.name) {
      add_eflow(family_.tracks, track);
    } else if (missing.name == photon.name) {
      add_eflow(family_.photons, photon);
    } else if (missing.name == hadron.name) {
      add_eflow(family_.hadrons, hadron);
    } else {
      line(missing.source, missing);
    }
  }

  std::string text() const {
    std::string text;
    if (!lines_.empty()) text = " Simulate again with this in the Delphes card's TreeWriter:";
    for (const std::string& line : lines_) text += "\n  " + line;
    for (const std::string& note : notes_) text += (lines_.empty() ? " " : "\n") + note;
    return text;
  }

 private:
  void note(const std::string& sentence) { add_once(notes_, sentence); }
  void line(const std::string& array, const BranchSpec& branch) {
    add_once(lines_, std::format("add Branch {} {} {}", array, branch.name, branch.class_name));
  }

  void add_eflow(const std::string& array, const BranchSpec& branch) {
    using branches::candidate;
    // Every stock card merges its eflow under one name, whatever the parts are called.
    const bool is_array_known = !array.empty() && (!family_.name.empty() || contents_.has_eflow());
    if (is_array_known) line(array, branch);
    // Beside JetPUPPI, candidates are taken to be PUPPI's.
    const bool takes_puppi =
        !family_.puppi.empty() && (!is_array_known || contents_.has(branches::jets("JetPUPPI")));
    if (!is_array_known || (takes_puppi && branch.name == branches::hadron.name)) {
      line(takes_puppi ? family_.puppi : candidate.source, candidate);
    }
    if (contents_.has(branches::tower)) {
      note("Or use tower constituents alone, with a tagger that reads those.");
    }
  }

  void add_small_jets(const BranchSpec& missing) {
    if (!small_jet_branches(contents_).empty()) {
      return note(std::format("Set --btag-branch to {}.", btag_branch_choices(contents_)));
    }
    if (family_.tagged.empty()) {
      line("JetEnergyScale/jets", branches::jets());
      note(
          "Where the card lacks them, copy the modules FastJetFinder, JetEnergyScale, "
          "JetFlavorAssociation and BTagging from delphes_card_CMS.tcl, and name them in the "
          "ExecutionPath.");
    } else {
      line(missing.name == "JetPUPPI" ? "JetEnergyScalePUPPI/jets" : family_.jets, missing);
    }
    note(std::format("To do without b-tags, {}.", without_btags));
  }

  const Contents& contents_;
  const CardFamily& family_;
  std::vector<std::string> lines_, notes_;
};

}  // namespace

std::string missing_parts(std::span<const LeafSpec> needed, const Contents& contents) {
  if (std::ranges::all_of(needed, [&](auto& leaf) { return contents.has(leaf); })) return "";
  const CardFamily family = card_family(contents);
  Advice advice(contents, family);
  std::vector<std::string> branches, leaves;
  for (const LeafSpec& leaf : needed) {
    if (contents.has(leaf.branch)) {
      if (!contents.has(leaf)) add_once(leaves, leaf.name());
    } else if (!std::ranges::contains(branches, leaf.branch.name)) {
      branches.push_back(leaf.branch.name);
      advice.add(leaf.branch);
    }
  }
  std::string message;
  if (!branches.empty()) {
    message = absence_of("branch", "branches", branches) + ".";
    if (!family.name.empty()) message += " " + family_statement(family);
    if (family.unsuited.empty()) message += advice.text();
  }
  if (!leaves.empty()) {
    message += std::format(
        "{}{} in the form that Delphes writes. If the file was copied or skimmed, keep every leaf "
        "named here, and the tree's split level.",
        message.empty() ? "" : "\nIt also has ", absence_of("leaf", "leaves", leaves));
  }
  return message;
}

std::string family_statement(const CardFamily& family) {
  return std::format("The branches are those of {}.{}{}", family.name,
                     family.unsuited.empty() ? "" : " ", family.unsuited);
}

std::string how_to_get_btags() {
  return std::format(
      "Simulate again with the modules JetFlavorAssociation and BTagging of delphes_card_CMS.tcl "
      "in the card and its ExecutionPath, and write the small jets that they tag as 'Jet'. Or {}.",
      without_btags);
}

std::string btag_branch_choices(const Contents& contents) {
  std::string text = "one of: ";
  for (const std::string& branch : small_jet_branches(contents)) text += branch + ", ";
  return text + "none";
}

}  // namespace toptag
