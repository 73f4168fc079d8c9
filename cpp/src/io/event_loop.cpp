#include "io/event_loop.hpp"

#include <TROOT.h>

#include <ROOT/RDataFrame.hxx>
#include <ROOT/RDataSource.hxx>
#include <atomic>
#include <condition_variable>
#include <mutex>

namespace toptag {
namespace {

constexpr std::int64_t min_block = 100;
constexpr std::size_t blocks_ahead_per_thread = 4;

class ScopedThreads {
 public:
  explicit ScopedThreads(unsigned threads) : ours_(threads > 1 && !ROOT::IsImplicitMTEnabled()) {
    if (ours_) ROOT::EnableImplicitMT(threads);
  }
  ~ScopedThreads() {
    if (ours_) ROOT::DisableImplicitMT();
  }

 private:
  bool ours_;
};

std::vector<Block> plan_blocks(std::span<const DelphesFile> files, const ReadPlan& plan,
                               std::int64_t max_block) {
  std::vector<Block> blocks;
  for (std::size_t file = 0; file < files.size(); ++file) {
    const EventReader reader(files[file], plan);
    std::int64_t begin = 0;
    for (const std::int64_t boundary : reader.boundaries()) {
      if (boundary - begin < min_block && boundary < files[file].entries()) continue;
      for (std::int64_t parts = (boundary - begin + max_block - 1) / max_block; parts > 0;
           --parts) {
        const std::int64_t end = begin + (boundary - begin) / parts;
        blocks.push_back({file, begin, end, nullptr});
        begin = end;
      }
    }
  }
  return blocks;
}

/// Each entry of this source is the next block that no thread has taken. RDataFrame visits its
/// entries in no fixed order; handing blocks out in theirs keeps finished ones from piling up.
class BlockSource final : public ROOT::RDF::RDataSource {
 public:
  BlockSource(std::span<const DelphesFile> files, const ReadPlan& plan, std::vector<Block> blocks)
      : files_(files), plan_(plan), blocks_(std::move(blocks)) {}

  void SetNSlots(unsigned count) override {
    RDataSource::SetNSlots(count);
    slots_ = std::vector<Slot>(count);
  }
  const std::vector<std::string>& GetColumnNames() const override { return columns_; }
  bool HasColumn(std::string_view name) const override { return name == columns_[0]; }
  std::string GetTypeName(std::string_view) const override { return "ULong64_t"; }
  std::string GetLabel() override { return "Delphes baskets"; }

  std::vector<std::pair<ULong64_t, ULong64_t>> GetEntryRanges() override {
    std::vector<std::pair<ULong64_t, ULong64_t>> ranges;
    for (; announced_ < blocks_.size(); ++announced_)
      ranges.emplace_back(announced_, announced_ + 1);
    return ranges;
  }
  bool SetEntry(unsigned slot, ULong64_t) override {
    slots_[slot].index = taken_++;
    return true;
  }

  /// A slot keeps its reader, and so its baskets, for as long as it stays in one file.
  Block open(unsigned slot_number, std::size_t index) {
    Slot& slot = slots_[slot_number];
    Block block = blocks_[index];
    if (!slot.reader || slot.file != block.file) {
      slot.reader = std::make_unique<EventReader>(files_[block.file], plan_);
      slot.file = block.file;
    }
    block.reader = slot.reader.get();
    return block;
  }

 private:
  struct Slot {
    ULong64_t index = 0;
    ULong64_t* column = &index;
    std::size_t file = 0;
    std::unique_ptr<EventReader> reader;
  };

  Record_t GetColumnReadersImpl(std::string_view, const std::type_info&) override {
    Record_t readers;
    for (Slot& slot : slots_) readers.push_back(&slot.column);
    return readers;
  }

  std::span<const DelphesFile> files_;
  ReadPlan plan_;
  std::vector<Block> blocks_;
  std::vector<std::string> columns_{"block"};
  std::vector<Slot> slots_;
  std::size_t announced_ = 0;
  std::atomic<std::size_t> taken_ = 0;
};

/// Runs numbered actions in order, on whichever thread brings the one that is due. Of several
/// failures it keeps that of the earliest block, so the message does not depend on the threads.
class Sequencer {
 public:
  explicit Sequencer(std::size_t window) : window_(window) {}

  /// Waits until `index` is close enough to its turn. False if the job has failed before it.
  bool admit(std::size_t index) {
    std::unique_lock lock(mutex_);
    advanced_.wait(lock, [&] { return index > failed_at_ || index < due_ + window_; });
    return index < failed_at_;
  }

  void submit(std::size_t index, std::move_only_function<void()> action) {
    std::unique_lock lock(mutex_);
    waiting_.emplace(index, std::move(action));
    while (auto ready = waiting_.extract(due_)) {
      lock.unlock();
      ready.mapped()();
      ready = {};
      lock.lock();
      ++due_;
      advanced_.notify_all();
    }
  }

  void fail(std::size_t index) {
    const std::lock_guard lock(mutex_);
    if (index < failed_at_) {
      failed_at_ = index;
      failure_ = std::current_exception();
    }
    advanced_.notify_all();
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::size_t window_, due_ = 0, failed_at_ = SIZE_MAX;
  std::map<std::size_t, std::move_only_function<void()>> waiting_;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable advanced_;
};

}  // namespace

void run_event_loop(std::span<const DelphesFile> files, const ReadPlan& plan, unsigned threads,
                    Progress& progress, const BlockTask& task, std::int64_t max_block) {
  std::vector<Block> blocks = plan_blocks(files, plan, max_block);
  if (blocks.empty()) return;
  auto owned = std::make_unique<BlockSource>(files, plan, std::move(blocks));
  BlockSource& source = *owned;

  const ScopedThreads scoped(threads);
  ROOT::RDataFrame frame(std::move(owned));
  Sequencer sequencer(blocks_ahead_per_thread * frame.GetNSlots());
  frame.ForeachSlot(
      [&](unsigned slot, ULong64_t index) {
        // RDataFrame would print a message of its own for an exception that passed through it.
        try {
          if (!sequencer.admit(index)) return;
          const Block block = source.open(slot, index);
          sequencer.submit(index, task(block));
          progress.advance(block.end - block.begin);
        } catch (...) {
          sequencer.fail(index);
        }
      },
      {"block"});
  sequencer.rethrow();
}

FoundJets search_entry(EventReader& reader, std::int64_t entry, const JetSettings& settings,
                       bool need_all_axes) {
  const Event& event = reader.event(entry);
  try {
    return search_event(event, settings, need_all_axes);
  } catch (const Error& problem) {
    throw reader.bad_event(entry, problem.what());
  }
}

}  // namespace toptag
