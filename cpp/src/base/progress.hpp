#pragma once

#include <atomic>
#include <exception>
#include <mutex>

#include "toptag/run_options.hpp"

namespace toptag {

/// Tells the caller how far a job is, and thereby lets it stop the job. Thread-safe.
class Progress {
 public:
  explicit Progress(const RunOptions& options) : options_(options) {}

  void expect(std::int64_t events) { total_ += events; }
  /// Reports at once.
  void advance(std::int64_t events);
  /// For every turn of a long loop: it reports only now and then. Once the caller has thrown on one
  /// thread, it throws on all.
  void check_in();

 private:
  const RunOptions& options_;
  std::atomic<std::int64_t> done_ = 0, total_ = 0;
  std::atomic<bool> stopped_ = false;
  std::once_flag first_stop_;
  std::exception_ptr reason_;
};

}  // namespace toptag
