// What ROOT macros need beside the taggers.
#ifndef TOPTAG_MACROS_HPP
#define TOPTAG_MACROS_HPP

#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "toptag/toptag.hpp"

namespace toptag {

/// Runs a job, and returns 0, or prints the message of its exception and returns 1.
int exit_status(const std::function<void()>& job);

/// The files that a path, a URL, a pattern or a text file of these stands for.
std::vector<std::string> matching_files(const std::string& pattern);

/// How many threads the toptag command would use: the cores that the process's affinity, its
/// control groups and OMP_NUM_THREADS allow.
unsigned allowed_threads();

/// Calls `write` with a scratch path of the same ending as `target`, and then renames that.
void write_whole(const std::string& target, const std::function<void(const std::string&)>& write);

/// Runs the toptag command without a shell, and returns its exit status.
int run_command(std::vector<std::string> arguments);

}  // namespace toptag

#endif
