// The directories of a ROOT file. They have no checksum, and ROOT follows them blindly: one wrong
// byte can make it loop for ever, or read an older cycle. These functions throw instead.
#pragma once

#include "delphes/records.hpp"

namespace toptag {

struct StoredObject {
  std::string path, type;  ///< Such as "skims/events" and "TTree".
  std::int64_t cycle, position, bytes;

  bool is_ntuple() const { return type == "ROOT::RNTuple"; }
  bool is_tree() const { return type == "TTree" || is_ntuple(); }
};

std::vector<StoredObject> top_objects(RecordFile& file);
/// `objects`, and all that lie in the directories among them.
std::vector<StoredObject> with_nested(RecordFile& file, std::vector<StoredObject> objects);
/// The newest cycle, unless the path ends in one as "Delphes;1" does. Null if there is none.
const StoredObject* find_object(std::span<const StoredObject> objects, std::string_view path);

}  // namespace toptag
