#pragma once

#include <map>
#include <memory>

#include "delphes/root_file.hpp"
#include "formats/table.hpp"

class TTree;

namespace toptag {

/// Appends tables of one layout to a flat TTree, which the file owns.
class TreeWriter {
 public:
  /// Counted arrays are the faster to read from Python; vectors are the handier in macros.
  enum class Lists { arrays, vectors };

  TreeWriter(RootFile& file, const char* name, const Table& layout, Lists lists);
  ~TreeWriter();
  void fill(const Table& table);
  /// The CRC-32 of each column's values so far. ROOT itself keeps none for most baskets.
  const std::map<std::string, std::uint32_t>& checksums() const { return checksums_; }

 private:
  class Sink;
  template <class T>
  class TypedSink;

  RootFile& file_;
  TTree* tree_;
  std::vector<std::unique_ptr<Sink>> sinks_;
  std::map<std::string, std::uint32_t> checksums_;
};

}  // namespace toptag
