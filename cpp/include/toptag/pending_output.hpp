#ifndef TOPTAG_PENDING_OUTPUT_HPP
#define TOPTAG_PENDING_OUTPUT_HPP

#include <filesystem>

namespace toptag {

/// A file or folder that is written aside and appears whole, by one rename, or not at all.
/// It never replaces anything but an empty folder.
class PendingOutput {
 public:
  /// Throws at once if `target` exists or cannot be written, before any work is spent.
  explicit PendingOutput(const std::filesystem::path& target);
  PendingOutput(const PendingOutput&) = delete;
  PendingOutput& operator=(const PendingOutput&) = delete;
  ~PendingOutput() { discard(); }

  /// Where to write. Its parent is a private scratch folder on the target's file system.
  std::filesystem::path path() const { return scratch_ / "output"; }
  void commit();
  void discard() noexcept;

 private:
  std::filesystem::path target_;
  std::filesystem::path scratch_;
  int lock_ = -1;
};

}  // namespace toptag

#endif
