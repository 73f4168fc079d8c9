// The records of a ROOT file, read and unpacked without ROOT's locks or messages.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "toptag/error.hpp"

struct libdeflate_decompressor;

namespace toptag {

Error corrupt(const std::filesystem::path& file, const std::string& cause);

/// ROOT stores numbers with the most significant byte first.
template <class T>
T big_endian(const unsigned char* bytes) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint16_t>>;
  Bits bits;
  std::memcpy(&bits, bytes, sizeof bits);
  return std::bit_cast<T>(std::byteswap(bits));
}

/// An open file. One thread at a time may use it.
class RecordFile {
 public:
  /// Throws unless `path` is a ROOT file of its full length.
  explicit RecordFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  /// Unpacks a record into `content`, and returns its header, which lasts until the next call.
  std::span<const unsigned char> read(std::int64_t position, std::int64_t bytes,
                                      std::vector<unsigned char>& content);

 private:
  struct Descriptor {
    int number;
    ~Descriptor();
  };
  void read_raw(std::int64_t position, std::int64_t bytes);
  bool unpack(std::span<unsigned char> packed, std::span<unsigned char> content);

  std::filesystem::path path_;
  Descriptor descriptor_;
  std::int64_t size_ = 0;
  std::vector<unsigned char> raw_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
};

}  // namespace toptag
