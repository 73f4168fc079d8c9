#include "toptag/pending_output.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "toptag/error.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

bool try_lock(int descriptor) { return flock(descriptor, LOCK_EX | LOCK_NB) == 0; }

void refuse_existing(const fs::path& target) {
  std::error_code ignored;
  const auto status = fs::symlink_status(target, ignored);
  if (fs::exists(status) && !(fs::is_directory(status) && fs::is_empty(target, ignored))) {
    throw Error(target, "already exists. Remove it or choose another output name.");
  }
}

/// Makes runs take turns at the few steps in which they could undo each other's work in a folder.
class Turn {
 public:
  explicit Turn(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    // Another program may hold this lock for good.
    for (int waited = 0; waited < 1000 && !try_lock(descriptor_) && errno == EWOULDBLOCK;
         ++waited) {
      usleep(1000);
    }
  }
  ~Turn() { close(descriptor_); }

 private:
  int descriptor_;
};

/// Removes what killed runs left for the same target, and tells whether a living run is at work on
/// it. Such a run holds a lock on its folder.
bool remove_abandoned(const fs::path& folder, const std::string& prefix) {
  bool is_taken = false;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const int descriptor = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
    if (try_lock(descriptor)) {
      fs::remove_all(entry.path(), ignored);
    } else {
      is_taken |= errno == EWOULDBLOCK;
    }
    close(descriptor);
  }
  return is_taken;
}

}  // namespace

PendingOutput::PendingOutput(const fs::path& target, bool alone)
    : target_(target.has_filename() ? target : target.parent_path()) {
  if (target_.empty()) throw Error("The output name is empty. Give a file or folder name.");
  refuse_existing(target_);
  const fs::path folder = fs::absolute(target_).parent_path();
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw unwritable(target_, failure.message());
  const std::string prefix = "." + target_.filename().string().substr(0, 200) + ".toptag-partial-";
  const Turn turn(folder);
  if (remove_abandoned(folder, prefix) && alone) {
    throw Error(target_,
                "another run is writing this. Wait for it, or choose another output name.");
  }
  std::string name = folder / (prefix + "XXXXXX");
  if (!mkdtemp(name.data())) throw unwritable(target_, std::strerror(errno));
  scratch_ = name;
  lock_ = open(name.c_str(), O_RDONLY | O_CLOEXEC);
  flock(lock_, LOCK_EX);
}

void PendingOutput::commit() {
  {
    const Turn turn(scratch_.parent_path());
    refuse_existing(target_);  // Another run may have finished meanwhile.
    std::error_code failure;
    fs::rename(path(), target_, failure);
    if (failure) throw unwritable(target_, failure.message());
  }
  discard();
}

void PendingOutput::discard() noexcept {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
  close(std::exchange(lock_, -1));
}

}  // namespace toptag
