#include "delphes/btag_choice.hpp"

#include <format>

#include "delphes/btag_rates.hpp"
#include "delphes/card_family.hpp"
#include "delphes/jet_branches.hpp"
#include "delphes/remedies.hpp"

namespace toptag {
namespace {

// Nearly every hard jet gets a flavour where the card assigns any.
constexpr int many_hard_jets = 20;
constexpr std::size_t most_choices_named = 12;

struct Verdict {
  BTagSource source;
  std::string objection;  ///< Why the source cannot be taken, if so.
};

/// The first of the family's branches that the file has, and that has the bit if one is asked for.
const TaggedBranch* preferred_branch(const CardFamily& family, const Contents& contents, int bit) {
  const TaggedBranch* first = nullptr;
  for (const TaggedBranch& branch : family.tagged) {
    if (!contents.has(branches::jets(branch.name))) continue;
    if (bit < branch.bit_count) return &branch;
    if (!first) first = &branch;
  }
  return first;
}

int medium_bit(const CardFamily& family, const std::string& branch) {
  if (family.tagged.empty()) return 0;
  const auto known = std::ranges::find(family.tagged, branch, &TaggedBranch::name);
  return (known == family.tagged.end() ? family.tagged[0] : *known).medium_bit;
}

Verdict by_branches(const BTagSource& asked, const Contents& contents, const CardFamily& family) {
  BTagSource source = asked;
  source.automatic |= asked.is_open();
  if (asked.branch == BTagSource::any_branch) {
    if (const TaggedBranch* branch = preferred_branch(family, contents, asked.bit)) {
      source.branch = branch->name;
    } else {
      source.branch = family.tagged.empty() ? "Jet" : family.tagged[0].name;
      if (!small_jet_branches(contents).empty()) {
        return {source, std::format("there is no branch '{}', and it is unclear which other holds "
                                    "the b-tags",
                                    source.branch)};
      }
    }
  }
  if (asked.bit == BTagSource::any_bit) {
    source.bit =
        contents.has(branches::jets(source.branch)) ? medium_bit(family, source.branch) : 0;
    if (source.bit == TaggedBranch::in_doubt) {
      return {source, std::format("the b-tag is in doubt, as the branches are those of {}, and "
                                  "such cards differ in where they keep the medium tag",
                                  family.name)};
    }
  }
  return {source};
}

/// What the events have against a source. A branch and bit that were both asked for are refused
/// only if the card has not b-tagged that branch at all.
std::string contradiction(const BTagSource& asked, const BTagSource& source,
                          const DelphesFile& file, const CardFamily& family) {
  const BTagRates rates = BTagRates::measure(file, source.branch);
  const bool is_suspect =
      std::ranges::contains(family.untagged, source.branch) ||
      !std::ranges::contains(small_jet_branches(file.contents()), source.branch);
  const bool is_bare = !rates.has_flavours && rates.hard_jets >= (is_suspect ? 1 : many_hard_jets);
  if (!rates.bits_seen && (is_bare || rates.misses_b_jets(source.bit))) {
    return std::format("the jets of the branch '{}' carry no b-tags", source.branch);
  }
  const bool is_bit_open = asked.bit == BTagSource::any_bit;
  if ((is_bit_open || asked.branch == BTagSource::any_branch) && rates.misses_b_jets(source.bit)) {
    return std::format("bit {} of the branch '{}' is never set, though it has {} b jets",
                       source.bit, source.branch, rates.jets.b);
  }
  if (is_bit_open && rates.is_looser_than_another(source.bit)) {
    return std::format("bit {} of the branch '{}' is a loose b-tag", source.bit, source.branch);
  }
  return "";
}

/// One line for each bit that some jet of the file has set.
std::vector<std::string> measured_choices(const DelphesFile& file) {
  std::vector<std::string> lines;
  for (const std::string& branch : small_jet_branches(file.contents())) {
    const BTagRates rates = BTagRates::measure(file, branch);
    for (int bit = 0; bit < std::ssize(rates.tagged); ++bit) {
      if (!rates.is_seen(bit) || lines.size() == most_choices_named) continue;
      lines.push_back(
          std::format("--btag-branch {} --btag-bit {}  ({})", branch, bit, rates.describe(bit)));
    }
  }
  return lines;
}

/// `file` is null for a data frame.
std::string remedy(const Contents& contents, const DelphesFile* file, bool is_in_doubt) {
  const std::vector lines = file ? measured_choices(*file) : std::vector<std::string>();
  if (lines.empty() && !is_in_doubt) return how_to_get_btags();
  if (lines.empty()) {
    return std::format(
        "Look in the card for the tag that about 1% of light jets pass, and give its --btag-bit "
        "and its --btag-branch, {}.",
        btag_branch_choices(contents));
  }
  std::string text =
      "Give the same one of these for every file of the card. Taggers expect the medium tag, which "
      "about 1% of light jets pass, or fewer. The rates are those of this file's jets.";
  for (const std::string& line : lines) text += "\n  " + line;
  return text;
}

bool has_no_btags(const Verdict& verdict, const Contents& contents, const DelphesFile* file) {
  if (!contents.has(branches::jets(verdict.source.branch))) return true;
  return !verdict.objection.empty() && (!file || measured_choices(*file).empty());
}

BTagSource choose(const BTagSource& asked, const Contents& contents, const DelphesFile* file,
                  const InputCheck& check) {
  const CardFamily family = card_family(contents);
  Verdict verdict = by_branches(asked, contents, family);
  const bool is_in_doubt = !verdict.objection.empty();
  if (!is_in_doubt && verdict.source.exists()) {
    // Without `check` the source is only looked up, for an input that has been accepted already.
    if (file) {
      verdict.objection = contradiction(asked, verdict.source, *file, family);
    } else if (check && asked.branch == BTagSource::any_branch &&
               std::ranges::contains(family.untagged, verdict.source.branch)) {
      verdict.objection = std::format(
          "the branches are those of {}, which has no b-tagging (if yours has, give --btag-branch "
          "{})",
          family.name, verdict.source.branch);
    }
  }
  if (asked.optional && asked.is_open() && !is_in_doubt && has_no_btags(verdict, contents, file)) {
    verdict = {{"none", 0, true}};
  }
  if (verdict.objection.empty()) {
    if (check) check(verdict.source);
    return verdict.source;
  }
  std::string problem = verdict.objection + ". ";
  if (!family.unsuited.empty()) problem += family_statement(family) + " ";
  problem += remedy(contents, file, is_in_doubt);
  try {
    if (check) check({"none", 0});
  } catch (const Error& other) {
    throw Error(std::format("{}\nAlso, {}", other.what(), problem));
  }
  throw file ? Error(file->path(), problem) : Error("In this input, " + problem);
}

}  // namespace

BTagSource choose_btag(const BTagSource& asked, const Contents& contents, const InputCheck& check) {
  return choose(asked, contents, nullptr, check);
}

BTagSource choose_btag(const BTagSource& asked, const DelphesFile& file, const InputCheck& check) {
  return choose(asked, file.contents(), &file, check);
}

}  // namespace toptag
