// The records of a ROOT file, read and unpacked without ROOT's locks or messages.
#pragma once

#include "delphes/byte_reader.hpp"
#include "delphes/header_fields.hpp"

struct libdeflate_decompressor;

namespace toptag {

inline constexpr std::int64_t max_record_bytes = 1 << 30;

/// An open ROOT file. One thread at a time may use it.
class RecordFile : public ByteReader {
 public:
  /// Throws unless the source is a ROOT file of its full length.
  explicit RecordFile(std::shared_ptr<Source> source);

  struct Header {
    std::int64_t begin, name_bytes;
  };
  const Header& header() const { return header_; }
  /// The bytes last until the next call.
  std::span<unsigned char> read_raw(std::int64_t position, std::int64_t bytes);
  /// Unpacks a record into `content`, and returns its header, which lasts until the next call.
  std::span<const unsigned char> read_record(std::int64_t position, std::int64_t bytes,
                                             Bytes& content);
  /// Unpacks what was read at `position` into `content`, which gets the length `bytes`.
  void unpack(std::int64_t position, std::span<unsigned char> packed, std::int64_t bytes,
              Bytes& content);

 private:
  bool unpack_blocks(std::span<unsigned char> packed, std::span<unsigned char> content);

  Header header_;
  Bytes raw_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
};

}  // namespace toptag
