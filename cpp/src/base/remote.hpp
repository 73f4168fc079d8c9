// What toptag needs of an XRootD server.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "base/input_name.hpp"

namespace toptag {

/// Called now and then during a wait for a server. An exception from it ends the wait.
using CheckIn = std::function<void()>;
using Bytes = std::vector<unsigned char>;

struct ByteRange {
  std::int64_t position, bytes;
  auto operator<=>(const ByteRange&) const = default;
};

struct FolderEntry {
  std::string name;
  bool is_folder;
};

class RemoteFile {
 public:
  virtual ~RemoteFile() = default;
  virtual std::int64_t size() const = 0;
  /// In as few round trips as the protocol allows. The ranges must lie within the file.
  virtual std::vector<Bytes> read(std::span<const ByteRange> ranges, const CheckIn& check_in) = 0;
};

class RemoteClient {
 public:
  virtual ~RemoteClient() = default;
  virtual std::unique_ptr<RemoteFile> open(const InputName& file,
                                           const CheckIn& check_in) const = 0;
  /// Nothing if there is no such folder.
  virtual std::vector<FolderEntry> list(const InputName& folder, const CheckIn& check_in) const = 0;
};

/// Loads the client on first use, so that only those who read URLs need XRootD or wait for it.
const RemoteClient& remote_client(const InputName& needed_for);

}  // namespace toptag
