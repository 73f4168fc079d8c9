// What an RNTuple holds and where, by version 1 of ROOT's specification of its binary format.
//
// ROOT's own reader refuses field names with a dot, and uproot's skims of Delphes files have them.
#pragma once

#include "delphes/directory.hpp"
#include "delphes/ntuple_pages.hpp"

namespace toptag {

struct NtupleLayout {
  struct Field {
    std::string name;
    std::uint32_t parent;  ///< An earlier field, or itself at the top.
    enum Role { plain, collection, record, other } role;
    std::int64_t repeats = 1;  ///< The length of an array of fixed size.
    std::vector<std::uint32_t> columns;
  };
  std::vector<Field> fields;
  std::vector<std::optional<Encoding>> columns;
  std::vector<std::int64_t> first_entries{0};         ///< Of each cluster, and then the end.
  std::vector<std::vector<std::vector<Page>>> pages;  ///< By cluster and column.

  NtupleLayout(RecordFile& file, const StoredObject& anchor);
};

}  // namespace toptag
