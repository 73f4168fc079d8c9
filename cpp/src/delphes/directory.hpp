#pragma once

#include "delphes/records.hpp"

namespace toptag {

/// Throws unless the file's directory and its list of keys are sound. They have no checksum, and
/// ROOT follows them blindly: one wrong byte can make it loop for ever, or read an older cycle.
void check_directory(RecordFile& file);

}  // namespace toptag
