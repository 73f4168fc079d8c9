#include "delphes/remedies.hpp"

#include <format>

namespace toptag {
namespace {

std::string missing_branch(const BranchSpec& spec, const Contents& contents) {
  if (spec.source.empty()) {
    return std::format("no branch '{}'. Keep it when skimming, or leave this file out.", spec.name);
  }
  std::string message = std::format(
      "no branch '{1}'. Simulate with the line 'add Branch {0} {1} {2}' in the Delphes card's "
      "TreeWriter",
      spec.source, spec.name, spec.class_name);
  if (spec.class_name == "Jet") {
    message += ", or set --btag-branch to one of:";
    for (const BranchSpec& branch : contents.branches) {
      if (branch.class_name == "Jet") message += " " + branch.name + ",";
    }
    message += " none";
  } else if (spec.name == branches::tower.name) {
    if (contents.has_eflow()) message += ", or use eflow constituents alone";
  } else if (contents.has(branches::tower)) {
    message += ", or use tower constituents alone";
  }
  return message + ".";
}

}  // namespace

std::string missing_parts(std::span<const LeafSpec> needed, const Contents& contents) {
  for (const LeafSpec& leaf : needed) {
    if (!contents.has(leaf.branch)) return missing_branch(leaf.branch, contents);
    if (contents.has(leaf)) continue;
    return std::format(
        "no leaf '{}' as Delphes writes it. If the file was copied or skimmed, keep that leaf and "
        "the tree's split level.",
        leaf.name());
  }
  return "";
}

}  // namespace toptag
