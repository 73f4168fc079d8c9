#pragma once

#include "delphes/delphes_file.hpp"
#include "jobs/tree_writer.hpp"

namespace toptag {

/// Where the friend file of each of `files` lies within `output`. For a single file and an output
/// that is not named as a folder, the name is empty: the output is the file. If the `given` name
/// was a pattern or a list, only an output that ends in ".root" is taken as a file.
std::vector<std::filesystem::path> friend_names(std::span<const std::string> given,
                                                std::span<const DelphesFile> files,
                                                const std::string& output);

/// Writes the friend files one after the other.
class FriendFiles {
 public:
  struct Destination {
    std::filesystem::path written, shown;
    std::string record;  ///< The JSON that it stores beside its tree.
  };

  FriendFiles(std::vector<Destination> destinations, Table layout)
      : destinations_(std::move(destinations)), layout_(std::move(layout)) {}

  void fill(std::size_t file, const Table& table);
  void finish();

 private:
  void open_next();

  std::vector<Destination> destinations_;
  Table layout_;
  std::size_t opened_ = 0;
  std::unique_ptr<TreeWriter> tree_;  // Outlives the file, whose branches point into it.
  std::unique_ptr<RootFile> file_;
};

}  // namespace toptag
