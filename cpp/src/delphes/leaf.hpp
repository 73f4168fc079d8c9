// One member of a Delphes branch, read straight from its baskets or pages.
//
// ROOT's own reading goes through emulated classes. That is far slower, and returns wrong
// numbers once a process has seen two Delphes versions.
#pragma once

#include <TDataType.h>

#include <algorithm>
#include <optional>
#include <string>

#include "delphes/ntuple_pages.hpp"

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

/// The same, with the single bytes that skims can have and Delphes does not.
template <class Visit>
void visit_stored_type(EDataType type, Visit visit) {
  if (type == kChar_t) return visit(std::int8_t{});
  if (type == kUChar_t) return visit(std::uint8_t{});
  visit_number_type(type, visit);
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

/// A run of one leaf's entries, unpacked.
struct Basket {
  Bytes content;
  std::vector<std::int32_t> starts;  ///< Of each entry in `content`, and then the end.
  bool is_shared = false;            ///< Between threads, so that it must not be filled again.
};

/// Where a leaf's baskets lie.
struct Leaf {
  enum class Form {
    lists,          ///< As Delphes writes them.
    vectors,        ///< Each entry starts with the header of a std::vector or RVec.
    fixed,          ///< Each entry has `item_bytes`.
    pages,          ///< Of an RNTuple. Its clusters stand for baskets.
    entry_numbers,  ///< This and the next stand in for a leaf that is not stored.
    ones,
  };
  std::string name;
  EDataType type;  ///< As it is stored.
  Form form = Form::lists;
  std::int64_t item_bytes = 0;
  std::vector<std::int64_t> first_entries;  ///< Of each basket, and then the end.
  std::vector<std::int64_t> positions;
  std::vector<std::int32_t> sizes;
  std::optional<Basket> embedded;  ///< A last basket that was saved inside the tree.
  std::vector<LeafCluster> clusters;

  /// Fills in where the baskets of a TTree's branch lie.
  void locate(TBranch& branch, const std::filesystem::path& file);
  bool is_stored() const { return form != Form::entry_numbers && form != Form::ones; }
  /// The basket of an entry. Past the last entry, it is the number of baskets.
  std::size_t basket_at(std::int64_t entry) const;
  /// The parts of the file that a basket is read from.
  std::vector<ByteRange> ranges(std::size_t basket) const;
  void read(std::size_t basket, RecordFile& file, Basket& into) const;
};

Error bad_basket(const std::filesystem::path& file, const Leaf& leaf);

}  // namespace toptag
