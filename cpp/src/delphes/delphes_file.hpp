#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/progress.hpp"
#include "delphes/contents.hpp"
#include "delphes/leaf_reader.hpp"

namespace toptag {

/// What a Delphes file holds and where. It keeps no file open, and threads may share it.
class DelphesFile {
 public:
  /// `name` is that of one file, in the form that InputName reads. `wanted` is asked about each
  /// leaf that holds numbers, and only those that it wants are kept. `check_in` is kept for all
  /// reading.
  explicit DelphesFile(const std::filesystem::path& name,
                       const std::function<bool(const LeafSpec&)>& wanted = is_read_by_jobs,
                       CheckIn check_in = {});

  const InputName& name() const { return source_->name; }
  /// The name as messages and records give it.
  const std::filesystem::path& path() const { return path_; }
  /// The tree's path within the file.
  const std::string& tree() const { return tree_; }
  std::int64_t entries() const { return entries_; }
  /// JSON that says how toptag made these events, or "null".
  const std::string& generation() const { return generation_; }
  /// All its branches, and the leaves that were wanted.
  const Contents& contents() const { return contents_; }
  /// The entries at which reading can start without unpacking a basket twice, and the end.
  std::vector<std::int64_t> boundaries() const;
  /// A hash of the file's header and the tree's record, which its copies share.
  std::uint64_t fingerprint() const { return fingerprint_; }

  /// Throws, naming the remedy, if the branch or the member is missing.
  const Leaf& leaf(const LeafSpec& spec) const;

 private:
  friend class LeafReaders;
  /// uproot makes one basket of all that it is given at once, so threads share the large ones.
  struct SharedBasket {
    std::mutex unpacking;
    std::weak_ptr<Basket> in_use;
  };
  struct LargeBaskets {
    std::mutex mutex;
    std::map<std::pair<const Leaf*, std::size_t>, SharedBasket> all;
  };

  std::shared_ptr<Source> source_;
  std::filesystem::path path_;
  std::string tree_;
  std::int64_t entries_;
  std::uint64_t fingerprint_;
  std::string generation_ = "null";
  Contents contents_;
  std::vector<std::map<std::string, Leaf>> leaves_;  // Of each branch, by member.
  std::unique_ptr<LargeBaskets> large_ = std::make_unique<LargeBaskets>();
};

/// The readers of a file's leaves, each made on first use. One thread at a time may use them.
class LeafReaders {
 public:
  explicit LeafReaders(const DelphesFile& file) : file_(file) {}
  LeafReaders(const LeafReaders&) = delete;

  const DelphesFile& file() const { return file_; }
  LeafReader& operator[](const LeafSpec& spec);

 private:
  void load(const Leaf& leaf, std::int64_t entry, std::shared_ptr<Basket>& basket);
  void read_ahead(const Leaf& needed, std::int64_t entry);

  const DelphesFile& file_;
  std::optional<RecordFile> records_;  // Opened for the first basket.
  std::map<std::pair<const Leaf*, EDataType>, LeafReader> readers_;
  std::map<const Leaf*, std::string> branch_of_;
  std::int64_t stored_bytes_ = 0;  // Of all leaves with a reader.
  std::set<std::string> branches_read_;
};

/// Opens every file that the names stand for, so that none can fail late. Refuses one that is given
/// twice. `progress` must outlive the files.
std::vector<DelphesFile> open_delphes_files(
    std::span<const std::string> names, Progress& progress,
    const std::function<bool(const LeafSpec&)>& wanted = is_read_by_jobs);

}  // namespace toptag
