#include "base/input_files.hpp"

#include <algorithm>
#include <fstream>

#include "base/patterns.hpp"
#include "base/text.hpp"
#include "toptag/error.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

using Names = std::vector<InputName>;
constexpr std::size_t longest_line = 16'384;
constexpr int deepest_list = 8;

/// Any text file is a list, unless it claims to be a ROOT file.
bool is_list(const InputName& name) {
  std::error_code ignored;
  if (name.is_remote() || name.path.ends_with(".root")) return false;
  if (!fs::is_regular_file(name.path, ignored)) return false;
  std::string start(4096, 0);
  start.resize(std::ifstream(name.path).read(start.data(), start.size()).gcount());
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    throw Error(name.path, "this text is in UTF-16. Save the list of files as UTF-8.");
  }
  return !start.empty() && start.find('\0') == start.npos;
}

/// A line without its comment, and without the blanks and quotes around it.
std::string name_in(std::string line) {
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);  // Also where lists were joined.
  line.erase(0, line.find_first_not_of(" \t"));
  if (line.starts_with('#')) return "";
  const bool is_quoted = line.starts_with('"') || line.starts_with('\'');
  const std::size_t closed = is_quoted ? line.find(line[0], 1) : line.npos;
  const std::size_t from = closed == line.npos ? 0 : closed;
  line.resize(std::min({line.find(" #", from), line.find("\t#", from), line.size()}));
  line.erase(line.find_last_not_of(" \t") + 1);
  return is_quoted && closed == line.size() - 1 ? line.substr(1, closed - 1) : line;
}

/// How far a list could be read with its relative paths starting from one folder.
struct Reading {
  Names files;
  int line = 0;
  std::string problem;
};

Reading read_list(const InputName& list, const fs::path& folder, const CheckIn& check_in) {
  Reading reading;
  std::ifstream stream(list.path);
  while (stream.peek() != EOF) {
    ++reading.line;
    std::string line;
    int letter;
    while ((letter = stream.get()) != EOF && letter != '\n' && letter != '\r') {
      if (line.size() < longest_line) line += letter;
    }
    if (letter == '\r' && stream.peek() == '\n') stream.get();
    if ((line = name_in(line)).empty()) continue;
    try {
      for (InputName& name : matching_names(InputName::parse(line), folder, check_in)) {
        std::error_code ignored;
        if (!name.is_remote() && !fs::exists(name.path, ignored)) {
          throw Error(line.substr(0, 300), "no such file. Give one path or URL on each line.");
        }
        if (name.tree.empty()) name.tree = list.tree;
        reading.files.push_back(name);
      }
    } catch (const Error& problem) {
      reading.problem = problem.what();
      break;
    }
  }
  if (stream.bad()) reading.problem = "it cannot be read. Check the disk.";
  return reading;
}

bool is_same_file(const InputName& first, const InputName& second) {
  std::error_code ignored;
  return first.text() == second.text() || fs::equivalent(first.path, second.path, ignored);
}

// A list that is kept with its files starts from its own folder, and the output of "ls" or "find"
// from the working directory.
Names listed_files(const InputName& list, const CheckIn& check_in) {
  const fs::path folder = fs::path(list.path).parent_path();
  Reading own = read_list(list, folder, check_in);
  const Reading here = folder.empty() ? own : read_list(list, {}, check_in);
  if (own.problem.empty() && here.problem.empty() &&
      !std::ranges::equal(own.files, here.files, is_same_file)) {
    throw Error(list.path,
                "its relative paths lead to some files from its own folder, and to others from the "
                "working directory. Make them absolute.");
  }
  if (!own.problem.empty() && (here.problem.empty() || here.line > own.line)) own = here;
  if (!own.problem.empty()) {
    throw Error(list.path,
                text(own.files.empty() ? "not a ROOT file, and read as a list of files, " : "",
                     "line ", own.line, ": ", own.problem));
  }
  if (own.files.empty()) throw Error(list.path, "this list names no file. Give one on each line.");
  return own.files;
}

void add_files(std::vector<std::string>& files, const Names& names, int depth,
               const CheckIn& check_in) {
  for (const InputName& name : names) {
    if (!is_list(name)) {
      files.push_back(name.text());
    } else if (depth < deepest_list) {
      add_files(files, listed_files(name, check_in), depth + 1, check_in);
    } else {
      throw Error(name.path, "this list leads back to itself. Remove the line that names it.");
    }
  }
}

}  // namespace

std::vector<std::string> input_files(std::span<const std::string> names, const CheckIn& check_in) {
  if (names.empty()) throw Error("No input file was given.");
  std::vector<std::string> files;
  for (const std::string& name : names) {
    add_files(files, matching_names(InputName::parse(name), {}, check_in), 0, check_in);
  }
  return files;
}

bool stands_for_several(const std::string& name) {
  const InputName parsed = InputName::parse(name);
  return is_pattern(parsed) || is_list(parsed);
}

}  // namespace toptag
