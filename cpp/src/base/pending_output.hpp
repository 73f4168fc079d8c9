#pragma once

#include <filesystem>

#include "toptag/error.hpp"

namespace toptag {

inline Error unwritable(const std::filesystem::path& file, const std::string& cause) {
  return {file, "cannot be written (" + cause +
                    "). Check the name, and the disk's space and permissions."};
}

/// Throws if `target` ends in "/" or is a folder.
void require_file_name(const std::filesystem::path& target);

/// A file or folder that is written aside and appears whole, in one step, or not at all.
/// It never replaces anything but an empty folder.
class PendingOutput {
 public:
  /// Throws at once if `target` exists or cannot be written, before any work is spent. Of several
  /// runs with one target, the first to finish has it; with `alone`, the first to start.
  explicit PendingOutput(const std::filesystem::path& target, bool alone = false);
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;
  ~PendingOutput() { discard(); }

  /// Where to write. Its parent is a private scratch folder on the target's file system.
  std::filesystem::path path() const { return scratch_ / "output"; }
  const std::filesystem::path& target() const { return target_; }
  void commit();
  void discard() noexcept;

 private:
  std::filesystem::path target_;
  std::filesystem::path destination_;  // Absolute, in case the working directory changes.
  std::filesystem::path scratch_;
  int lock_ = -1;
};

}  // namespace toptag
