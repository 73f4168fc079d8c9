// One member of a split Delphes branch, read straight from its baskets.
//
// ROOT's own reading goes through emulated classes. That is far slower, and returns wrong
// numbers once a process has seen two Delphes versions.
#pragma once

#include <optional>
#include <string>

#include "io/records.hpp"

class TBranch;

namespace toptag {

struct Basket {
  std::vector<unsigned char> content;
  std::vector<std::int32_t> starts;  ///< Of each entry in `content`, and then the end.
};

/// Where a leaf's baskets lie.
struct Leaf {
  std::string name;
  std::vector<std::int64_t> first_entries;  ///< Of each basket, and then the end.
  std::vector<std::int64_t> positions;
  std::vector<std::int32_t> sizes;
  std::optional<Basket> embedded;  ///< A last basket that was saved inside the tree.

  static Leaf locate(TBranch& branch, const std::filesystem::path& file);
};

/// Keeps the basket that it read last.
class BasketCursor {
 public:
  BasketCursor(const Leaf& leaf, RecordFile& file) : leaf_(leaf), file_(file) {}
  std::span<const unsigned char> bytes(std::int64_t entry, std::size_t value_size);

 private:
  void load(std::int64_t entry);

  const Leaf& leaf_;
  RecordFile& file_;
  Basket basket_;
  std::int64_t first_ = 0, end_ = 0;
};

template <class T>
class LeafReader {
 public:
  LeafReader(const Leaf& leaf, RecordFile& file) : cursor_(leaf, file) {}

  /// The entry's values, which last until the next call.
  std::span<const T> operator[](std::int64_t entry) {
    const auto bytes = cursor_.bytes(entry, sizeof(T));
    values_.resize(bytes.size() / sizeof(T));
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i] = big_endian<T>(&bytes[i * sizeof(T)]);
    }
    return values_;
  }

 private:
  BasketCursor cursor_;
  std::vector<T> values_;
};

}  // namespace toptag
