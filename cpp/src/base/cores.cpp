#include "base/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <thread>

namespace toptag {
namespace fs = std::filesystem;
namespace {

/// In cores. A container sees its own group alone, at the top, so levels may be missing.
double quota_of(const fs::path& group, bool is_version_2) {
  double quota = 0, period = 0;
  if (is_version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : INFINITY;
}

double least_quota(const fs::path& memberships, const fs::path& cgroups) {
  double least = INFINITY;
  std::ifstream lines(memberships);
  std::string number, controllers, path;
  while (getline(lines, number, ':') && getline(lines, controllers, ':') && getline(lines, path)) {
    const bool is_version_2 = controllers.empty();
    if (!is_version_2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    fs::path group = is_version_2 ? cgroups : cgroups / "cpu";
    least = std::min(least, quota_of(group, is_version_2));
    for (const fs::path& level : fs::path(path).relative_path()) {
      least = std::min(least, quota_of(group /= level, is_version_2));
    }
  }
  return least;
}

long number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value ? std::strtol(value, nullptr, 10) : 0;
}

}  // namespace

unsigned affinity_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::thread::hardware_concurrency();
}

unsigned default_threads(unsigned processes, unsigned cores, const fs::path& memberships,
                         const fs::path& cgroups) {
  cores = std::min<double>(cores, std::ceil(least_quota(memberships, cgroups)));
  const long share = std::max(cores / std::max(processes, 1u), 1u),
             asked = number_in("OMP_NUM_THREADS");
  // torchrun sets it to 1 whenever it starts several ranks and the user has not set it.
  const bool by_torchrun = asked == 1 && number_in("LOCAL_WORLD_SIZE") > 1;
  return asked > 0 && !by_torchrun ? std::min(share, asked) : share;
}

}  // namespace toptag
