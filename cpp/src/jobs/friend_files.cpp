#include "jobs/friend_files.hpp"

#include <TObjString.h>

#include "base/input_files.hpp"
#include "formats/object_names.hpp"

namespace toptag {
namespace fs = std::filesystem;
namespace {

/// A server counts as a folder at the top.
fs::path place_of(const InputName& name) {
  if (!name.is_remote()) return fs::absolute(name.path).lexically_normal();
  std::string host = name.server.substr(name.server.find_last_of("/@", name.server.size() - 2) + 1);
  std::ranges::replace(host, ':', '_');
  return fs::path("/" + host + name.path).lexically_normal();
}

}  // namespace

// The names keep as much of the inputs' folders as tells them apart.
std::vector<fs::path> friend_names(std::span<const std::string> given,
                                   std::span<const DelphesFile> files, const std::string& output) {
  std::error_code ignored;
  const bool is_folder = output.ends_with('/') || fs::is_directory(output, ignored) ||
                         (!output.ends_with(".root") && stands_for_several(given[0]));
  if (files.size() == 1 && !is_folder) return {""};
  if (files.size() > 1 && output.ends_with(".root")) {
    throw Error(output, "several inputs give one friend file each. Name a folder for them.");
  }
  std::vector<fs::path> names;
  for (const DelphesFile& file : files) names.push_back(place_of(file.name()));
  fs::path common = names.empty() ? "" : names[0].parent_path();
  for (const fs::path& name : names) {
    while (*name.lexically_relative(common).begin() == "..") common = common.parent_path();
  }
  std::map<fs::path, std::size_t> owners;
  for (std::size_t i = 0; i < names.size(); ++i) {
    fs::path& name = names[i];
    name = name.lexically_relative(common);
    if (name.extension() == ".root") name.replace_extension();
    std::string tree = files[i].name().tree;
    std::ranges::replace_if(tree, [](char letter) { return letter == '/' || letter == ';'; }, '.');
    name += (tree.empty() ? "" : "." + tree) + ".toptag.root";
    if (const auto [owner, is_new] = owners.try_emplace(name, i); !is_new) {
      throw Error(files[i].path(), "its friend file would have the name of that of " +
                                       files[owner->second].path().string() +
                                       ". Tag them one by one.");
    }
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
