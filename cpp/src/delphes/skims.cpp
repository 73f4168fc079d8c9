#include "delphes/skims.hpp"

#include <cctype>
#include <format>

#include "delphes/contents.hpp"

namespace toptag {
namespace {

/// The branch and member that a column stands for. Delphes' members have no "_" in their names.
std::optional<std::pair<std::string, std::string>> delphes_name(std::string name) {
  name = name.substr(0, name.find('['));
  const std::size_t split = name.find_last_of("._/");
  if (split == 0 || split == name.npos) return {};
  std::string branch = name.substr(0, split);
  branch.erase(0, branch.find_last_of("./") + 1);
  // A record Jet whose fields kept their full names gives Jet_Jet.PT.
  const std::size_t half = branch.size() / 2;
  if (branch.ends_with("_" + branch.substr(0, half)) && branch.size() % 2) branch.resize(half);
  return std::pair(branch, name.substr(split + 1));
}

std::optional<std::string> weight_by_another_name(const StoredTree& tree) {
  std::vector<std::string> names;
  for (const StoredBranch& branch : tree.branches) names.push_back(branch.spec.name);
  for (const StoredLeaf& column : tree.columns) names.push_back(column.name);
  for (const std::string& name : names) {
    std::string lower;
    for (const unsigned char letter : name) lower += std::tolower(letter);
    if (lower.contains("weight") && !name.ends_with("TauWeight")) return name;
  }
  return {};
}

}  // namespace

void gather_columns(StoredTree& tree) {
  std::set<std::string> counters;
  for (const StoredLeaf& column : tree.columns) counters.insert("n" + column.name);
  std::vector<std::string> names;
  for (StoredLeaf column : tree.columns) {
    const auto name = delphes_name(column.name);
    if (!name || name->second == "size" || counters.contains(column.name)) continue;
    auto branch =
        std::ranges::find(tree.branches, name->first, [](auto& each) { return each.spec.name; });
    if (branch == tree.branches.end())
      branch = tree.branches.insert(branch, {{name->first}, {}, true});
    if (!branch->is_gathered) continue;
    column.member = name->second;
    names.push_back(name->first + "." + name->second);
    branch->leaves.push_back(column);
  }
  for (const BranchSpec& guessed : Contents::of_columns(names).branches) {
    for (StoredBranch& branch : tree.branches) {
      if (branch.spec.name == guessed.name) branch.spec = guessed;
    }
  }
}

void complete_event_branch(StoredTree& tree, const std::filesystem::path& file) {
  auto event = std::ranges::find(tree.branches, branches::event.name,
                                 [](auto& each) { return each.spec.name; });
  if (event == tree.branches.end()) {
    event = tree.branches.insert(event, {{branches::event.name, "not stored"}, {}, true});
  } else if (event->leaves.empty()) {
    return;  // It is unsplit.
  }
  const auto stand_in = [&](const std::string& member, EDataType type, Leaf::Form form) {
    if (std::ranges::contains(event->leaves, member, &StoredLeaf::member)) return;
    const auto rival = form == Leaf::Form::ones ? weight_by_another_name(tree) : std::nullopt;
    const Leaf leaf{branches::event.name + "." + member, kLong64_t, form};
    const auto locate = [=] {
      if (!rival) return leaf;
      throw Error(file,
                  std::format("there is no {0}, and '{1}' may or may not be the event's weight. "
                              "Write the weight as {0}.",
                              leaf.name, *rival));
    };
    event->leaves.push_back({leaf.name, type, locate, member});
  };
  stand_in("Number", kLong64_t, Leaf::Form::entry_numbers);
  stand_in("Weight", kFloat_t, Leaf::Form::ones);
}

EDataType offered_type(const LeafSpec& stored) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> members) {
    return std::ranges::contains(members, stored.member);
  };
  if (is_one_of({"Number"})) return kLong64_t;
  if (is_one_of({"BTag", "BTagAlgo", "BTagPhys", "Flavor", "FlavorAlgo", "FlavorPhys", "TauTag"})) {
    return kUInt_t;
  }
  if (is_one_of({"Charge", "PID", "Status", "IsPU", "IsRecoPU", "M1", "M2", "D1", "D2", "NCharged",
                 "NNeutrals"})) {
    return kInt_t;
  }
  if (is_read_by_jobs(stored)) return kFloat_t;
  return stored.type == kChar_t || stored.type == kUChar_t ? kInt_t : stored.type;
}

}  // namespace toptag
