#include "delphes/stored_tree.hpp"

#include <format>

#include "delphes/contents.hpp"
#include "delphes/skims.hpp"

namespace toptag {
namespace {

StoredTree read_tree(RootFile& file, const StoredObject& stored) {
  StoredTree tree =
      stored.is_ntuple() ? read_ntuple(file.records(), stored) : read_ttree(file, stored);
  tree.object = stored;
  gather_columns(tree);
  return tree;
}

/// 2 for a tree with constituents, 1 for one with other branches of Delphes, and else 0.
int likeness(const StoredTree& tree) {
  Contents contents;
  for (const StoredBranch& branch : tree.branches) contents.branches.push_back(branch.spec);
  if (contents.has_eflow() || contents.has(branches::tower)) return 2;
  return contents.has(branches::jets()) || contents.has(branches::particle);
}

std::string paths_of(std::span<const StoredTree> trees) {
  std::string paths;
  for (const StoredTree& tree : trees) paths += (paths.empty() ? "" : ", ") + tree.object.path;
  return paths.empty() ? "none" : paths;
}

}  // namespace

StoredTree choose_tree(RootFile& file, const InputName& named) {
  const std::string wanted = named.tree.empty() ? "Delphes" : named.tree;
  const StoredObject* found = find_object(file.objects(), wanted);
  if (found && found->is_tree()) return read_tree(file, *found);
  const std::vector objects = with_nested(file.records(), file.objects());
  found = find_object(objects, wanted);
  if (found && found->is_tree()) return read_tree(file, *found);

  std::vector<StoredTree> trees;
  int best = 0;
  for (const StoredObject& object : objects) {
    if (!object.is_tree() || find_object(objects, object.path) != &object) continue;
    best = std::max(best, likeness(trees.emplace_back(read_tree(file, object))));
  }
  const std::string path = named.server + named.path;
  if (!named.tree.empty()) {
    throw Error(path, std::format("no tree '{}'. Its trees are: {}.", named.tree, paths_of(trees)));
  }
  if (best == 0 && find_object(objects, "jets") && find_object(objects, "toptag")) {
    throw Error(path, "this is a jet file. Give the Delphes file that it came from.");
  }
  if (best == 0) {
    throw Error(path, std::format("not a Delphes file (no tree has Delphes' branches; its trees "
                                  "are: {}). Give one that Delphes wrote, or a skim of it.",
                                  paths_of(trees)));
  }
  std::erase_if(trees, [&](const StoredTree& tree) { return likeness(tree) < best; });
  if (trees.size() == 1) return trees[0];
  throw Error(path, std::format("several trees hold Delphes events: {}. Choose one, as in {}:{}.",
                                paths_of(trees), path, trees[0].object.path));
}

}  // namespace toptag
