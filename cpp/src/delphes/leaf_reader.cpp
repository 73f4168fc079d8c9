#include "delphes/leaf_reader.hpp"

#include <cmath>
#include <format>
#include <limits>

namespace toptag {
namespace {

/// A length, a class version and the number of values.
constexpr std::size_t vector_header_bytes = 10;

template <class T>
bool is_exact(long double value) {
  using limits = std::numeric_limits<T>;
  return value >= limits::lowest() && value <= limits::max() && value == static_cast<T>(value);
}

Error inexact(const std::filesystem::path& file, const Leaf& leaf, std::int64_t entry, double value,
              EDataType type) {
  return {file, std::format("{} is {} in entry {}, but Delphes stores it as the integer type {}. "
                            "Write the file again with the original values.",
                            leaf.name, value, entry, TDataType::GetTypeName(type))};
}

}  // namespace

std::span<const unsigned char> LeafReader::stored(std::int64_t entry) {
  if (!leaf_.is_stored()) {
    stand_in_ = std::byteswap<std::uint64_t>(leaf_.form == Leaf::Form::ones ? 1 : entry);
    return {reinterpret_cast<unsigned char*>(&stand_in_), sizeof stand_in_};
  }
  if (entry < first_ || entry >= end_) {
    first_ = end_ = 0;
    load_(entry, basket_);
    const std::size_t index = leaf_.basket_at(entry);
    first_ = leaf_.first_entries[index];
    end_ = leaf_.first_entries[index + 1];
  }
  const std::int32_t* start = &basket_->starts[entry - first_];
  return std::span(basket_->content).subspan(start[0], start[1] - start[0]);
}

template <class Stored, class T>
void LeafReader::decode(std::span<const unsigned char> bytes, std::int64_t entry) {
  if (leaf_.form == Leaf::Form::vectors) {
    if (bytes.size() < vector_header_bytes) throw bad_basket(file_, leaf_);
    const auto count = big_endian<std::uint32_t>(&bytes[vector_header_bytes - 4]);
    bytes = bytes.subspan(vector_header_bytes);
    if (count * sizeof(Stored) != bytes.size()) throw bad_basket(file_, leaf_);
  }
  if (bytes.size() % sizeof(Stored) != 0) throw bad_basket(file_, leaf_);
  const std::size_t count = count_ = bytes.size() / sizeof(Stored);
  if (count * sizeof(T) > values_.size()) values_.resize(2 * count * sizeof(T));
  T* values = reinterpret_cast<T*>(values_.data());
  for (std::size_t i = 0; i < count; ++i) {
    const Stored value = big_endian<Stored>(bytes.data() + i * sizeof(Stored));
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, Stored>) {
      if (!is_exact<T>(value)) throw inexact(file_, leaf_, entry, value, type_);
    }
    values[i] = value;
  }
}

LeafValues LeafReader::operator[](std::int64_t entry) {
  if (entry == decoded_) return {values_.data(), count_};
  decoded_ = -1;
  const std::span bytes = stored(entry);
  visit_number_type(type_, [&]<class T>(T) {
    visit_stored_type(leaf_.type, [&]<class Stored>(Stored) { decode<Stored, T>(bytes, entry); });
  });
  decoded_ = entry;
  return {values_.data(), count_};
}

}  // namespace toptag
