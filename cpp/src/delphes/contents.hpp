#pragma once

#include <set>
#include <span>

#include "delphes/branches.hpp"

namespace toptag {

/// The branches and leaves that a file or a data frame offers.
struct Contents {
  /// A class's name is empty where it is unknown, and then fits any.
  std::vector<BranchSpec> branches;
  std::set<std::string> leaves;  ///< Such as "Jet.PT".

  /// For columns that are named as leaves are. Their members give the classes away.
  static Contents of_columns(std::span<const std::string> columns);

  bool has(const BranchSpec& branch) const;
  bool has(const LeafSpec& leaf) const { return has(leaf.branch) && leaves.contains(leaf.name()); }
  /// The branches that make up the eflow view, whether they are there or not.
  std::vector<BranchSpec> eflow() const;
  /// Whether any part of the eflow view is there.
  bool has_eflow() const;
};

/// Whether `extract` or `tag` can need the leaf.
bool is_read_by_jobs(const LeafSpec& leaf);

}  // namespace toptag
