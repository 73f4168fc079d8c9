#include "toptag/pending_output.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>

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

}  // namespace

PendingOutput::PendingOutput(const fs::path& target)
    : target_(target.has_filename() ? target : target.parent_path()) {
  if (target_.empty()) throw Error("The output name is empty. Give a file or folder name.");
  refuse_existing(target_);
  const fs::path folder = fs::absolute(target_).parent_path();
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (failure) throw unwritable(target_, failure.message());
  std::string name = folder / ".toptag-partial-XXXXXX";
  if (!mkdtemp(name.data())) throw unwritable(target_, std::strerror(errno));
  scratch_ = name;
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
}

}  // namespace toptag
