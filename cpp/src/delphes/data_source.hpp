// Delphes files as RDataFrame's data source. Its entries are events, and its columns are leaves.
#pragma once

#include <ROOT/RDataSource.hxx>
#include <atomic>

#include "delphes/delphes_file.hpp"

namespace toptag {

/// Consecutive events of one file, which one thread works through.
struct Block {
  std::size_t file;
  std::int64_t begin, end;
};

/// The event that a thread is at. Every column reads through one.
class Cursor {
 public:
  explicit Cursor(const std::vector<DelphesFile>& files) : files_(files) {}

  std::size_t block_number = 0;
  Block block{};
  std::int64_t entry = 0;  ///< Within its file.

  /// They stay the same, and keep their baskets, for as long as the cursor stays in one file.
  const std::shared_ptr<LeafReaders>& leaves();
  void close() { leaves_.reset(); }

 private:
  const std::vector<DelphesFile>& files_;
  std::shared_ptr<LeafReaders> leaves_;
};

class DelphesSource final : public ROOT::RDF::RDataSource {
 public:
  /// A column that gives the Cursor itself. RDataFrame reads all columns of a step for every event,
  /// so this is how `extract` and `tag` leave most leaves of most events packed.
  static constexpr const char* cursor_column = "toptag_cursor";

  static constexpr const char* label = "Delphes files";

  /// With a column for every leaf of the files.
  explicit DelphesSource(std::span<const std::string> paths);
  /// For files whose leaves are already chosen, in blocks of at most `max_block` events. Threads
  /// take the blocks in input order, so that results which wait for their turn do not pile up.
  DelphesSource(const std::vector<DelphesFile>& files, std::int64_t max_block);

  void SetNSlots(unsigned count) override;
  std::size_t GetNFiles() const override { return files_.size(); }
  const std::vector<std::string>& GetColumnNames() const override { return names_; }
  bool HasColumn(std::string_view name) const override;
  std::string GetTypeName(std::string_view name) const override;
  std::string GetLabel() override { return label; }
  std::unique_ptr<ROOT::Detail::RDF::RColumnReaderBase> GetColumnReaders(
      unsigned slot, std::string_view name, const std::type_info& type) override;

  void Initialize() override;
  std::vector<std::pair<ULong64_t, ULong64_t>> GetEntryRanges() override;
  void InitSlot(unsigned slot, ULong64_t first_entry) override;
  bool SetEntry(unsigned slot, ULong64_t entry) override;
  void Finalize() override;

 private:
  struct LeafColumn {
    LeafSpec leaf;
    bool counts;  ///< It gives the number of the leaf's values, as Jet_size does.
  };
  struct Slot {
    Cursor cursor;
    ULong64_t first = 0, end = 0;  ///< RDataFrame's entries that stand for the cursor's block.
  };

  Record_t GetColumnReadersImpl(std::string_view, const std::type_info&) override { return {}; }
  ROOT::RDF::RSampleInfo CreateSampleInfo(
      unsigned slot,
      const std::unordered_map<std::string, ROOT::RDF::Experimental::RSample*>&) const override;
  void offer(const LeafSpec& leaf);
  const LeafColumn& column(std::string_view name) const;
  std::size_t block_at(ULong64_t entry) const;

  RunOptions silent_;
  Progress progress_{silent_};
  std::vector<DelphesFile> own_files_;
  const std::vector<DelphesFile>& files_;
  std::int64_t max_block_;
  bool in_order_;
  std::vector<std::string> names_;
  std::map<std::string, LeafColumn, std::less<>> columns_;
  std::map<std::string, LeafSpec> requested_;
  bool requested_more_ = false;

  std::vector<Block> blocks_;
  std::vector<ULong64_t> starts_;  // RDataFrame's first entry of each block, and the end.
  std::size_t announced_ = 0;
  std::atomic<std::size_t> taken_ = 0;
  std::vector<Slot> slots_;
};

}  // namespace toptag
