#include "base/progress.hpp"

#include <chrono>

namespace toptag {

void Progress::advance(std::int64_t events) {
  if (!options_.progress || total_ == 0) return;
  try {
    options_.progress(done_ += events, total_);
  } catch (...) {
    std::call_once(first_stop_, [&] { reason_ = std::current_exception(); });
    stopped_ = true;
    throw;
  }
}

void Progress::check_in() {
  using namespace std::chrono;
  if (stopped_) std::rethrow_exception(reason_);
  // Each thread keeps its own time, since Python hears Ctrl-C on its main thread alone.
  thread_local steady_clock::time_point due;
  if (const auto now = steady_clock::now(); now >= due) {
    due = now + 100ms;
    advance(0);
  }
}

}  // namespace toptag
