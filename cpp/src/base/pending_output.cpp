#include "base/pending_output.hpp"

#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

#include "base/text.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

// A regular file, because NFS shares those locks between machines, and not a folder's.
constexpr const char* owner_file = "owner";
constexpr std::chrono::hours given_up_after{30 * 24};

Error taken(const fs::path& target) {
  return {target, "already exists. Remove it or choose another output name."};
}

void refuse_existing(const fs::path& target) {
  std::error_code ignored;
  const auto status = fs::symlink_status(target, ignored);
  if (fs::exists(status) && !(fs::is_directory(status) && fs::is_empty(target, ignored))) {
    throw taken(target);
  }
}

std::string host_name() {
  char name[256]{};
  gethostname(name, sizeof name - 1);
  return name;
}

enum class Owner { living, dead, unknown };

Owner owner_of(const fs::path& scratch) {
  pid_t process = 0;
  std::string host;
  // The owner writes its name only once it holds the lock.
  if (!(std::ifstream(scratch / owner_file) >> process >> host)) return Owner::unknown;
  const int descriptor = open((scratch / owner_file).c_str(), O_RDWR | O_CLOEXEC);
  const int failure = flock(descriptor, LOCK_EX | LOCK_NB) == 0 ? 0 : errno;
  close(descriptor);
  if (failure == EWOULDBLOCK) return Owner::living;
  // Some file systems keep locks to one machine, so a free lock says nothing about another.
  if (host != host_name()) return Owner::unknown;
  return failure == 0 || (kill(process, 0) != 0 && errno == ESRCH) ? Owner::dead : Owner::living;
}

/// Removes what killed runs left for the same target, and tells whether another run is at work.
bool remove_abandoned(const fs::path& own, const std::string& prefix) {
  bool is_taken = false;
  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(own.parent_path(), failure)) {
    if (entry.path() == own || !entry.path().filename().string().starts_with(prefix)) continue;
    const Owner owner = owner_of(entry.path());
    const auto written = entry.last_write_time(failure);
    const bool is_old = !failure && written + given_up_after < fs::file_time_type::clock::now();
    if (owner == Owner::dead || (owner == Owner::unknown && is_old)) {
      fs::remove_all(entry.path(), failure);
    }
    is_taken |= owner == Owner::living;
  }
  return is_taken;
}

}  // namespace

void require_file_name(const fs::path& target) {
  std::error_code ignored;
  if (!target.empty() && (!target.has_filename() || fs::is_directory(target, ignored))) {
    throw Error(target, "this names a folder, but the output is a file. Give a file name.");
  }
}

PendingOutput::PendingOutput(const fs::path& target, bool alone)
    : target_(target.has_filename() ? target : target.parent_path()) {
  if (target_.empty()) throw Error("The output name is empty. Give a file or folder name.");
  refuse_existing(target_);
  destination_ = fs::absolute(target_);
  std::error_code failure;
  fs::create_directories(destination_.parent_path(), failure);
  if (failure) throw unwritable(target_, failure.message());
  const std::string prefix = "." + target_.filename().string().substr(0, 200) + ".toptag-partial-";
  std::string name = destination_.parent_path() / (prefix + "XXXXXX");
  if (!mkdtemp(name.data())) throw unwritable(target_, std::strerror(errno));
  scratch_ = name;
  lock_ = open((scratch_ / owner_file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  flock(lock_, LOCK_EX | LOCK_NB);  // Where there are no locks, the process's number must do.
  const std::string owner = text(getpid(), ' ', host_name(), '\n');
  if (write(lock_, owner.data(), owner.size()) < 0) {
    const int cause = errno;
    discard();
    throw unwritable(target_, std::strerror(cause));
  }
  fsync(lock_);
  if (remove_abandoned(scratch_, prefix) && alone) {
    discard();
    throw Error(target_,
                "another run is writing this. Wait for it, or choose another output name.");
  }
}

// Another run may have finished meanwhile. A new link never replaces anything, on NFS too, and a
// folder replaces only an empty one.
void PendingOutput::commit() {
  if (link(path().c_str(), destination_.c_str()) != 0) {
    refuse_existing(destination_);
    if (rename(path().c_str(), destination_.c_str()) != 0) {
      if (errno == ENOTEMPTY || errno == EEXIST) throw taken(target_);
      throw unwritable(target_, std::strerror(errno));
    }
  }
  discard();
}

void PendingOutput::discard() noexcept {
  close(std::exchange(lock_, -1));  // NFS cannot remove a folder with an open file.
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
}

}  // namespace toptag
