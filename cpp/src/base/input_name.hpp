#pragma once

#include <string>

namespace toptag {

/// A file on a disk or an XRootD server, and perhaps a tree in it. In full:
/// root://host:port//folder/file.root:directory/tree?query
struct InputName {
  std::string server;  ///< Such as "root://host:port/", or empty for a file on a disk.
  std::string path;
  std::string tree;   ///< Empty if it is to be found.
  std::string query;  ///< With its "?".

  /// The name of an existing file is taken literally. Throws for a URL of another protocol.
  static InputName parse(std::string text);

  bool is_remote() const { return !server.empty(); }
  /// For messages and records. It leaves out the query, which can hold a secret token.
  std::string shown() const { return server + path + (tree.empty() ? "" : ":" + tree); }
  /// What `parse` reads.
  std::string text() const { return shown() + query; }
};

}  // namespace toptag
