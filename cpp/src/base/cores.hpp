// How many cores this process may keep busy.
#pragma once

#include <filesystem>

namespace toptag {

/// The cores that the process may be scheduled on.
unsigned affinity_cores();

/// For each of `processes` that share `cores`, within the quota of every control group that holds
/// this process. OMP_NUM_THREADS can only lower it.
unsigned default_threads(unsigned processes = 1, unsigned cores = affinity_cores(),
                         const std::filesystem::path& memberships = "/proc/self/cgroup",
                         const std::filesystem::path& cgroups = "/sys/fs/cgroup");

}  // namespace toptag
