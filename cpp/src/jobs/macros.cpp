#include "toptag/macros.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cores.hpp"
#include "base/input_files.hpp"
#include "base/pending_output.hpp"

namespace toptag {

int exit_status(const std::function<void()>& job) {
  try {
    job();
    return 0;
  } catch (const std::exception& problem) {
    std::cerr << "toptag: error: " << problem.what() << std::endl;
    return 1;
  }
}

std::vector<std::string> matching_files(const std::string& pattern) {
  return input_files({&pattern, 1});
}

unsigned allowed_threads() { return default_threads(); }

void write_whole(const std::string& target, const std::function<void(const std::string&)>& write) {
  PendingOutput pending(target);
  const auto scratch = pending.path().replace_extension(std::filesystem::path(target).extension());
  write(scratch);
  if (!std::filesystem::exists(scratch)) throw Error(target, "was not written. Check its ending.");
  std::filesystem::rename(scratch, pending.path());
  pending.commit();
}

int run_command(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "toptag");
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  pid_t child;
  if (posix_spawnp(&child, "toptag", nullptr, nullptr, pointers.data(), environ) != 0) {
    return exit_status([] { throw Error("The toptag command is not on the PATH."); });
  }
  int status;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return 1;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}

}  // namespace toptag
