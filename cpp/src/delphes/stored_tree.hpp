// What a TTree or an RNTuple holds, in Delphes' terms.
#pragma once

#include "delphes/branches.hpp"
#include "delphes/leaf.hpp"
#include "delphes/root_file.hpp"

namespace toptag {

struct StoredLeaf {
  std::string name;              ///< In the file.
  EDataType type;                ///< kOther_t for anything but one list of numbers an entry.
  std::function<Leaf()> locate;  ///< It works while the file is open.
  std::string member;            ///< Delphes' name for it, such as "PT".
};

struct StoredBranch {
  BranchSpec spec;
  std::vector<StoredLeaf> leaves;
  bool is_gathered = false;  ///< From a skim's columns.
};

struct StoredTree {
  std::int64_t entries;
  std::vector<StoredBranch> branches;
  std::vector<StoredLeaf> columns;  ///< All that lies outside Delphes' own branches.
  StoredObject object;
};

StoredTree read_ttree(RootFile& file, const StoredObject& stored);
StoredTree read_ntuple(RecordFile& file, const StoredObject& stored);

/// The tree that is `named`, or else "Delphes", or else the only one with Delphes' branches.
/// Throws, listing the trees, if there is no such tree.
StoredTree choose_tree(RootFile& file, const InputName& named);

}  // namespace toptag
