// The fields of a ROOT file's headers.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>

#include "toptag/error.hpp"

namespace toptag {

inline Error corrupt(const std::filesystem::path& file, const std::string& cause) {
  return {file, "the file is corrupt (" + cause + "). Copy or produce it again."};
}

/// ROOT stores numbers with the most significant byte first.
template <class T>
T big_endian(const unsigned char* bytes) {
  if constexpr (sizeof(T) == 1) {
    return static_cast<T>(*bytes);
  } else {
    using Bits =
        std::conditional_t<sizeof(T) == 8, std::uint64_t,
                           std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;
    Bits bits;
    std::memcpy(&bits, bytes, sizeof bits);
    return std::bit_cast<T>(std::byteswap(bits));
  }
}

/// The header of a record.
struct Key {
  std::int64_t bytes, content_bytes, header_bytes, cycle, position;
  std::string_view type, name;  ///< They last as long as the bytes that they were read from.
  bool operator==(const Key&) const = default;
};

/// Reads one field after the other, and throws at the end of the bytes.
class Fields {
 public:
  Fields(std::span<const unsigned char> bytes, const std::filesystem::path& file)
      : bytes_(bytes), file_(file) {}

  void require(bool holds) const {
    if (!holds) throw corrupt(file_, "a header is damaged");
  }
  std::int64_t offset() const { return offset_; }

  const unsigned char* take(std::int64_t count) {
    require(count >= 0 && count <= std::ssize(bytes_) - offset_);
    offset_ += count;
    return bytes_.data() + offset_ - count;
  }
  template <class T>
  T next() {
    return big_endian<T>(take(sizeof(T)));
  }
  /// An RNTuple stores the least significant byte first.
  template <class T>
  T next_little() {
    return std::byteswap(next<T>());
  }
  std::int64_t position(bool wide) { return wide ? next<std::int64_t>() : next<std::int32_t>(); }

  std::string_view text() {
    std::int64_t length = *take(1);
    if (length == 255) length = next<std::int32_t>();
    const unsigned char* letters = take(length);
    return {reinterpret_cast<const char*>(letters), static_cast<std::size_t>(length)};
  }

  Key key() {
    const std::int64_t start = offset_;
    Key key{next<std::int32_t>()};
    const bool wide = next<std::int16_t>() > 1000;
    key.content_bytes = next<std::int32_t>();
    next<std::int32_t>();  // The date.
    key.header_bytes = next<std::int16_t>();
    key.cycle = std::abs(next<std::int16_t>());  // Its sign protects it from being purged.
    key.position = position(wide);
    position(wide);  // Its directory.
    key.type = text();
    key.name = text();
    text();  // The title.
    require(offset_ - start <= key.header_bytes && key.header_bytes <= key.bytes &&
            key.content_bytes >= 0);
    return key;
  }

 private:
  std::span<const unsigned char> bytes_;
  const std::filesystem::path& file_;
  std::int64_t offset_ = 0;
};

}  // namespace toptag
