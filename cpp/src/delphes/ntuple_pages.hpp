// The pages of an RNTuple, which is what uproot writes unless it is asked for a TTree.
#pragma once

#include <TDataType.h>

#include <optional>

#include "delphes/records.hpp"

namespace toptag {

/// How a column stores its numbers.
struct Encoding {
  EDataType type;
  int bits;
  bool is_split = false;  ///< All first bytes come first, and so on.
  bool is_offset = false;

  /// Nothing for a column of anything but numbers of their full precision.
  static std::optional<Encoding> of(std::uint16_t code);
  int bytes() const { return (bits + 7) / 8; }
};

struct Page {
  ByteRange range;  ///< With its checksum.
  std::int64_t count;
  bool has_checksum;
};

/// One column's part of a cluster, which is a run of entries.
struct Pages {
  Encoding encoding;
  std::vector<Page> pages;

  /// The numbers as a basket would store them.
  Bytes read(RecordFile& file) const;
};

struct LeafCluster {
  Pages values;
  std::optional<Pages> ends;  ///< Of each entry's list, unless entries have a fixed length.
};

}  // namespace toptag
