// The bytes of a file, from a disk or a server.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "base/remote.hpp"

namespace toptag {

/// A file to read. It keeps nothing open, and threads may share it.
class Source {
 public:
  explicit Source(InputName name, CheckIn check_in = {})
      : name(std::move(name)), check_in(std::move(check_in)) {}

  const InputName name;
  const CheckIn check_in;

 private:
  friend class ByteReader;
  /// What the readers of a remote file share while there are any.
  struct Connection;
  std::mutex mutex_;
  std::weak_ptr<Connection> connection_;
};

/// An open file. One thread at a time may use it.
class ByteReader {
 public:
  explicit ByteReader(std::shared_ptr<Source> source);

  const std::filesystem::path& path() const { return path_; }
  std::int64_t size() const { return size_; }
  bool holds(ByteRange range) const {
    return range.bytes >= 0 && range.position >= 0 && range.position <= size_ - range.bytes;
  }
  /// The file must hold the range.
  void read(std::int64_t position, std::span<unsigned char> into);

  /// Whether reading the range would take a round trip to a server.
  bool is_far(ByteRange range) const { return connection_ && !find_near(range); }
  /// Fetches the ranges of a remote file together, and lets go of all that was fetched before.
  void read_ahead(std::vector<ByteRange> ranges);

 private:
  using Pieces = std::map<std::int64_t, std::shared_ptr<const Bytes>>;  // By position.
  struct Descriptor {
    int number = -1;
    ~Descriptor();
  };
  void with_server(const std::function<void(Source::Connection&)>& work);
  Pieces fetch(std::span<const ByteRange> ranges);
  const unsigned char* find_near(ByteRange range) const;

  std::shared_ptr<Source> source_;
  std::filesystem::path path_;
  std::int64_t size_ = 0;
  Descriptor descriptor_;
  std::shared_ptr<Source::Connection> connection_;
  Pieces near_;
};

}  // namespace toptag
