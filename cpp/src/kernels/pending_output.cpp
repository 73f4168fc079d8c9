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

void refuse_existing(const fs::path& target) {
  std::error_code ignored;
  const auto status = fs::symlink_status(target, ignored);
  if (fs::exists(status) && !(fs::is_directory(status) && fs::is_empty(target, ignored))) {
    throw Error(target, "already exists. Remove it or choose another output name.");
  }
}

Error unwritable(const fs::path& target, const std::string& reason) {
  return {target, "cannot be written (" + reason + "). Choose another output name."};
}

/// Removes what killed runs left for the same target. A living run holds a lock on its folder.
void remove_abandoned(const fs::path& folder, const std::string& prefix) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with(prefix)) continue;
    const int descriptor = open(entry.path().c_str(), O_RDONLY | O_CLOEXEC);
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry.path(), ignored);
    close(descriptor);
  }
}

}  // namespace

PendingOutput::PendingOutput(const fs::path& target)
    : target_(target.has_filename() ? target : target.parent_path()) {
  if (target_.empty()) throw Error("The output name is empty. Give a file or folder name.");
  refuse_existing(target_);
  const fs::path folder = fs::absolute(target_).parent_path();
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw unwritable(target_, failure.message());
  const std::string prefix = "." + target_.filename().string().substr(0, 200) + ".toptag-partial-";
  remove_abandoned(folder, prefix);
  std::string name = folder / (prefix + "XXXXXX");
  if (!mkdtemp(name.data())) throw unwritable(target_, std::strerror(errno));
  scratch_ = name;
  lock_ = open(name.c_str(), O_RDONLY | O_CLOEXEC);
  flock(lock_, LOCK_EX);
}

void PendingOutput::commit() {
  refuse_existing(target_);  // Another run may have finished meanwhile.
  std::error_code failure;
  fs::rename(path(), target_, failure);
  if (failure) throw unwritable(target_, failure.message());
  discard();
}

void PendingOutput::discard() noexcept {
  std::error_code ignored;
  fs::remove_all(scratch_, ignored);
  close(std::exchange(lock_, -1));
}

}  // namespace toptag
