#ifndef TOPTAG_RUN_OPTIONS_HPP
#define TOPTAG_RUN_OPTIONS_HPP

#include <cstdint>
#include <functional>

namespace toptag {

struct RunOptions {
  /// 0 follows the process's implicit multithreading. If that is off, a larger number switches it
  /// on for this call only.
  unsigned threads = 0;
  /// Called now and then, from any of the threads. An exception from it stops the job.
  std::function<void(std::int64_t done, std::int64_t total)> progress;
};

}  // namespace toptag

#endif
