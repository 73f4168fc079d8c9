#ifndef TOPTAG_ERROR_HPP
#define TOPTAG_ERROR_HPP

#include <filesystem>
#include <stdexcept>
#include <string>

namespace toptag {

/// Bad input or a failed job. The message names the file, the cause and the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Error(const std::filesystem::path& file, const std::string& problem)
      : std::runtime_error(file.string() + ": " + problem) {}
};

}  // namespace toptag

#endif
