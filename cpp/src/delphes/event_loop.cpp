#include "delphes/event_loop.hpp"

#include <TROOT.h>

#include <ROOT/RDataFrame.hxx>
#include <condition_variable>
#include <mutex>

#include "delphes/btag_choice.hpp"
#include "delphes/data_source.hpp"

namespace toptag {
namespace {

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

std::vector<BTagSource> EventLoop::check_files(Progress& progress) const {
  std::vector btags(files.size(), definition.btag);
  for (std::size_t i = 0; i < files.size(); ++i) {
    progress.check_in();
    if (files[i].entries() == 0) continue;
    btags[i] = choose_btag(definition.btag, files[i], [&](const BTagSource& btag) {
      JetDefinition chosen = definition;
      chosen.btag = btag;
      EventReader(files[i], chosen, extras);
    });
  }
  return btags;
}

void EventLoop::run(unsigned threads, Progress& progress,
                    const std::function<std::unique_ptr<BlockWork>(std::size_t)>& start) const {
  struct Slot {
    std::optional<EventReader> reader;
    std::unique_ptr<BlockWork> work;  // Null in a block that has failed or is skipped.
  };
  const ScopedThreads scoped(threads);
  ROOT::RDataFrame frame(std::make_unique<DelphesSource>(files, max_block));
  std::vector<Slot> slots(frame.GetNSlots());
  Sequencer sequencer(blocks_ahead_per_thread * slots.size());
  const auto step = [&](Slot& slot, Cursor& at) {
    if (at.entry == at.block.begin && sequencer.admit(at.block_number)) {
      if (!slot.reader || &slot.reader->file() != &files[at.block.file]) {
        slot.reader.emplace(at.leaves(), definition, extras);
      }
      slot.work = start(at.block.file);
    }
    if (!slot.work) return;
    progress.check_in();
    slot.work->add(*slot.reader, at.entry);
    if (at.entry + 1 < at.block.end) return;
    slot.work->finish();
    sequencer.submit(at.block_number, [work = std::move(slot.work)] { work->write(); });
    progress.advance(at.block.end - at.block.begin);
  };
  frame.ForeachSlot(
      [&](unsigned slot, Cursor& at) {
        // RDataFrame would print a message of its own for an exception that passed through it.
        try {
          step(slots[slot], at);
        } catch (...) {
          slots[slot].work.reset();
          sequencer.fail(at.block_number);
        }
      },
      {DelphesSource::cursor_column});
  sequencer.rethrow();
}

}  // namespace toptag
