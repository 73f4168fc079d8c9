// The names of the JSON texts that toptag stores in ROOT files.
#pragma once

namespace toptag {

inline constexpr const char* generation_record = "toptag_generation";  // In a Delphes file.
inline constexpr const char* friend_record = "toptag_settings";

}  // namespace toptag
