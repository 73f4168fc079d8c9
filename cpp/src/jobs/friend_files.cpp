#include "jobs/friend_files.hpp"

#include <TObjString.h>

#include <set>

#include "formats/object_names.hpp"

namespace toptag {
namespace fs = std::filesystem;

// The names keep as much of the inputs' folders as tells them apart.
std::vector<fs::path> friend_names(const std::vector<std::string>& events,
                                   const std::string& output) {
  std::error_code ignored;
  if (events.size() == 1 && !output.ends_with('/') && !fs::is_directory(output, ignored)) {
    return {""};
  }
  if (events.size() > 1 && output.ends_with(".root")) {
    throw Error(output, "several inputs give one friend file each. Name a folder for them.");
  }
  std::vector<fs::path> names;
  for (const std::string& path : events) names.push_back(fs::absolute(path).lexically_normal());
  fs::path common = names.empty() ? "" : names[0].parent_path();
  for (const fs::path& name : names) {
    while (*name.lexically_relative(common).begin() == "..") common = common.parent_path();
  }
  for (fs::path& name : names) {
    name = name.lexically_relative(common);
    if (name.extension() == ".root") name.replace_extension();
    name += ".toptag.root";
  }
  return names;
}

void FriendFiles::fill(std::size_t file, const Table& table) {
  while (opened_ <= file) open_next();
  tree_->fill(table);
}

void FriendFiles::finish() {
  while (opened_ < destinations_.size()) open_next();
  file_->finish();
}

void FriendFiles::open_next() {
  if (file_) file_->finish();
  const auto& [written, shown, record] = destinations_[opened_++];
  fs::create_directories(written.parent_path());
  file_ = RootFile::create(written, shown);
  const TObjString stored(record.c_str());
  file_->WriteTObject(&stored, friend_record);
  tree_ = std::make_unique<TreeWriter>(*file_, "toptag", layout_, TreeWriter::Lists::vectors);
}

}  // namespace toptag
