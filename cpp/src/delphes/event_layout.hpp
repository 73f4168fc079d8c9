#pragma once

#include "delphes/branches.hpp"
#include "delphes/leaf.hpp"
#include "toptag/event.hpp"

namespace toptag {

/// Which leaves make up an Event, and how. The commands and `define_jets` both go by it.
class EventLayout {
 public:
  EventLayout(const JetDefinition& definition, const HasBranch& has);

  std::span<const LeafSpec> leaves() const { return leaves_; }
  /// Replaces `event` by that of one entry, whose `values` are in the order of `leaves`.
  void fill(Event& event, std::span<const LeafValues> values) const;

 private:
  void add_constituents(View view, const BranchSpec& branch);
  void add_bjets(const BTagSource& source);

  /// The leaves of one branch.
  struct Group {
    std::size_t leaf_count;
    std::function<void(Event&, std::span<const LeafValues>)> fill;
  };
  std::vector<LeafSpec> leaves_;
  std::vector<Group> groups_;
};

}  // namespace toptag
