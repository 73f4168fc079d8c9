#pragma once

#include "delphes/contents.hpp"
#include "delphes/leaf.hpp"
#include "toptag/event.hpp"

namespace toptag {

/// What is read of an event beside its fat jets' ingredients, where the input has it.
struct Extras {
  bool truth = false;
  bool small_jets = false;  ///< All of them, with their flavours, and not only the b-tagged ones.
  bool fat_jets = false;    ///< The card's own.
};

/// Which leaves make up an Event, and how. The commands and `define_jets` both go by it.
class EventLayout {
 public:
  /// Throws, without naming a file, if the b-tag is in doubt. `leaves` may name missing ones.
  EventLayout(const JetDefinition& definition, const Contents& contents, Extras extras);

  std::span<const LeafSpec> leaves() const { return leaves_; }
  /// Replaces `event` by that of one entry, whose `values` are in the order of `leaves`.
  void fill(Event& event, std::span<const LeafValues> values) const;

 private:
  using List = std::vector<Constituent> Event::*;
  using Values = std::span<const LeafValues>;
  void add_constituents(List list, const BranchSpec& branch, const JetDefinition& definition,
                        const Contents& contents);
  void add_small_jets(const BTagSource& source, bool all, const Contents& contents);
  void add_fat_jets(const BranchSpec& branch, const Contents& contents);

  /// The leaves of one branch.
  struct Group {
    std::size_t leaf_count;
    std::function<void(Event&, Values)> fill;
  };
  std::vector<LeafSpec> leaves_;
  std::vector<Group> groups_;
};

}  // namespace toptag
