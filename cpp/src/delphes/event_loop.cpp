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

/// Whether the card smeared the impact parameters, which gives them errors.
bool has_measured_tracks(const DelphesFile& file) {
  constexpr std::int64_t events_looked_at = 100;
  const LeafSpec errors{file.contents().eflow()[0], "ErrorD0"};
  if (!file.contents().has(errors)) return false;
  LeafReaders leaves(file);
  for (std::int64_t entry = 0; entry < std::min(file.entries(), events_looked_at); ++entry) {
    const std::span values = leaves[errors][entry].as<float>();
    if (std::ranges::any_of(values, [](float error) { return error > 0; })) return true;
  }
  return false;
}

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

void EventLoop::check_files(Progress& progress) {
  of_files.assign(files.size(), definition);
  for (std::size_t i = 0; i < files.size(); ++i) {
    progress.check_in();
    if (files[i].entries() == 0) continue;
    JetDefinition& own = of_files[i];
    choose_btag(definition.btag, files[i], [&](const BTagSource& btag) {
      own.btag = btag;
      EventReader(files[i], own, extras);
    });
    own.impact_parameters = own.impact_parameters &&
                            own.track_resolution != TrackResolution::none &&
                            (own.smears_tracks() || has_measured_tracks(files[i]));
  }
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
        slot.reader.emplace(at.leaves(), of_files[at.block.file], extras);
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
