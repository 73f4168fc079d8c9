// One member of a split Delphes branch, read straight from its baskets.
//
// ROOT's own reading goes through emulated classes. That is far slower, and returns wrong
// numbers once a process has seen two Delphes versions.
#pragma once

#include <TDataType.h>

#include <algorithm>
#include <optional>
#include <string>

#include "delphes/records.hpp"

class TBranch;

namespace toptag {

/// Calls `visit` with a value of the C++ type, unless `type` is no plain number.
template <class Visit>
void visit_number_type(EDataType type, Visit visit) {
  const auto offer = [&](EDataType named, auto value) {
    if (type == named) visit(value);
  };
  offer(kFloat_t, Float_t{}), offer(kDouble_t, Double_t{}), offer(kBool_t, Bool_t{});
  offer(kInt_t, Int_t{}), offer(kUInt_t, UInt_t{}), offer(kShort_t, Short_t{});
  offer(kUShort_t, UShort_t{}), offer(kLong64_t, Long64_t{}), offer(kULong64_t, ULong64_t{});
}

/// A leaf's numbers in one entry.
struct LeafValues {
  const void* data;
  std::size_t size;

  template <class T>
  std::span<const T> as() const {
    return {static_cast<const T*>(data), size};
  }
};

inline void require_equal_lengths(std::span<const LeafValues> leaves) {
  if (std::ranges::any_of(leaves, [&](LeafValues each) { return each.size != leaves[0].size; })) {
    throw Error("a branch has the wrong number of values");
  }
}

struct Basket {
  std::vector<unsigned char> content;
  std::vector<std::int32_t> starts;  ///< Of each entry in `content`, and then the end.
};

/// Where a leaf's baskets lie.
struct Leaf {
  std::string name;
  EDataType type;
  std::vector<std::int64_t> first_entries;  ///< Of each basket, and then the end.
  std::vector<std::int64_t> positions;
  std::vector<std::int32_t> sizes;
  std::optional<Basket> embedded;  ///< A last basket that was saved inside the tree.

  static Leaf locate(TBranch& branch, EDataType type, const std::filesystem::path& file);
};

/// Keeps the basket and the entry that it read last.
class LeafReader {
 public:
  LeafReader(const Leaf& leaf, RecordFile& file) : leaf_(leaf), file_(file) {}

  /// The entry's values, which last until another entry is read.
  LeafValues operator[](std::int64_t entry);

 private:
  void load(std::int64_t entry);

  const Leaf& leaf_;
  RecordFile& file_;
  Basket basket_;
  std::int64_t first_ = 0, end_ = 0, decoded_ = -1;
  std::vector<std::byte> values_;
  std::size_t count_ = 0;
};

}  // namespace toptag
