#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "delphes/contents.hpp"
#include "delphes/leaf.hpp"

namespace toptag {

/// What a Delphes file holds and where. It keeps no file open, and threads may share it.
class DelphesFile {
 public:
  /// `wanted` is asked about each leaf that holds numbers, and only those that it wants are kept.
  explicit DelphesFile(const std::filesystem::path& path,
                       const std::function<bool(const LeafSpec&)>& wanted = is_read_by_jobs);

  const std::filesystem::path& path() const { return path_; }
  std::int64_t entries() const { return entries_; }
  /// JSON that says how toptag made these events, or "null".
  const std::string& generation() const { return generation_; }
  /// All its branches, and the leaves that were wanted.
  const Contents& contents() const { return contents_; }
  /// The entries at which reading can start without unpacking a basket twice, and the end.
  std::vector<std::int64_t> boundaries() const;

  /// Throws, naming the remedy, if the branch or the member is missing or of another type.
  const Leaf& leaf(const LeafSpec& spec) const;

 private:
  std::filesystem::path path_;
  std::int64_t entries_;
  std::string generation_ = "null";
  Contents contents_;
  std::vector<std::map<std::string, Leaf>> leaves_;  // Of each branch, by member.
};

/// The readers of a file's leaves, each made on first use. One thread at a time may use them.
class LeafReaders {
 public:
  explicit LeafReaders(const DelphesFile& file) : file_(file), records_(file.path()) {}

  const DelphesFile& file() const { return file_; }
  LeafReader& operator[](const LeafSpec& spec) {
    const Leaf& leaf = file_.leaf(spec);
    return readers_.try_emplace(&leaf, leaf, records_).first->second;
  }

 private:
  const DelphesFile& file_;
  RecordFile records_;
  std::map<const Leaf*, LeafReader> readers_;
};

/// Opens every file, so that none can fail late. Refuses one that is given twice.
std::vector<DelphesFile> open_delphes_files(
    std::span<const std::string> paths, Progress& progress,
    const std::function<bool(const LeafSpec&)>& wanted = is_read_by_jobs);

}  // namespace toptag
