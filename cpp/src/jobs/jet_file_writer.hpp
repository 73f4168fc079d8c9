#pragma once

#include "base/pending_output.hpp"
#include "formats/json.hpp"
#include "jobs/tree_writer.hpp"

namespace toptag {

/// A jet file as it grows. It appears only with `commit`.
class JetFileWriter {
 public:
  /// Throws at once if `output` exists or cannot be written.
  explicit JetFileWriter(const std::filesystem::path& output);

  /// Appends to the tree "jets" or "tops". Its first table, which may be empty, sets its layout.
  void fill(const std::string& tree, const Table& table);
  /// Stores `record` with the columns' checksums, and returns its text.
  std::string commit(Json record);

 private:
  PendingOutput pending_;
  std::unique_ptr<RootFile> file_;
  std::map<std::string, TreeWriter> trees_;
};

}  // namespace toptag
