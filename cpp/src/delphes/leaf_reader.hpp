#pragma once

#include <functional>

#include "delphes/leaf.hpp"

namespace toptag {

/// Keeps the basket and the entry that it read last.
class LeafReader {
 public:
  /// Gives the basket of an entry. It may reuse the one that it is handed.
  using Load = std::function<void(std::int64_t entry, std::shared_ptr<Basket>&)>;

  /// Gives the values as `type`. It rounds to a float, and throws rather than round to an integer.
  LeafReader(const Leaf& leaf, EDataType type, const std::filesystem::path& file, Load load)
      : leaf_(leaf), type_(type), file_(file), load_(std::move(load)) {}

  /// The entry's values, which last until another entry is read.
  LeafValues operator[](std::int64_t entry);

 private:
  std::span<const unsigned char> stored(std::int64_t entry);
  template <class Stored, class T>
  void decode(std::span<const unsigned char> bytes, std::int64_t entry);

  const Leaf& leaf_;
  EDataType type_;
  const std::filesystem::path& file_;
  Load load_;
  std::shared_ptr<Basket> basket_;
  std::int64_t first_ = 0, end_ = 0, decoded_ = -1;
  std::uint64_t stand_in_;
  std::vector<std::byte> values_;
  std::size_t count_ = 0;
};

}  // namespace toptag
