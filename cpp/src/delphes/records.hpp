// The records of a ROOT file, read and unpacked without ROOT's locks or messages.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "delphes/header_fields.hpp"

struct libdeflate_decompressor;

namespace toptag {

/// An open file. One thread at a time may use it.
class RecordFile {
 public:
  /// Throws unless `path` is a ROOT file of its full length.
  explicit RecordFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  struct Header {
    std::int64_t begin, name_bytes;
  };
  const Header& header() const { return header_; }
  /// The bytes last until the next call.
  std::span<const unsigned char> read_raw(std::int64_t position, std::int64_t bytes);
  /// Unpacks a record into `content`, and returns its header, which lasts until the next call.
  std::span<const unsigned char> read(std::int64_t position, std::int64_t bytes,
                                      std::vector<unsigned char>& content);

 private:
  struct Descriptor {
    int number;
    ~Descriptor();
  };
  bool unpack(std::span<unsigned char> packed, std::span<unsigned char> content);

  std::filesystem::path path_;
  Descriptor descriptor_;
  std::int64_t size_ = 0;
  Header header_;
  std::vector<unsigned char> raw_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
};

}  // namespace toptag
