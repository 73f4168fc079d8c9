// What the macros share. `eval "$(toptag config --shell)"` lets ROOT find toptag's headers.
#pragma once

#include <glob.h>
#include <spawn.h>
#include <sys/wait.h>

#include <functional>
#include <iostream>
#include <toptag/toptag.hpp>

extern char** environ;

/// Runs a job, and gives ROOT an exit status in place of an exception.
inline int exit_status(const std::function<void()>& job) {
  try {
    job();
    return 0;
  } catch (const std::exception& problem) {
    std::cerr << "toptag: error: " << problem.what() << std::endl;
    return 1;
  }
}

/// The file of that name, or else the sorted matches of it as a pattern.
inline std::vector<std::filesystem::path> matching_files(const std::string& pattern) {
  if (std::filesystem::exists(pattern)) return {pattern};
  glob_t found{};
  glob(pattern.c_str(), GLOB_NOCHECK, nullptr, &found);
  const std::vector<std::filesystem::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return files;
}

/// Runs the toptag command without a shell, and returns its exit status.
inline int run_toptag(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "toptag");
  std::vector<char*> pointers;
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  pid_t child;
  int status;
  if (posix_spawnp(&child, "toptag", nullptr, nullptr, pointers.data(), environ) != 0) {
    return exit_status([] { throw toptag::Error("The toptag command is not on the PATH."); });
  }
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return 1;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
