// The names of what toptag stores in ROOT files.
#pragma once

namespace toptag {

inline constexpr const char* generation_record = "toptag_generation";  // In a Delphes file.
inline constexpr const char* friend_record = "toptag_settings";
/// Its Number is the same for the events of an enriched Delphes file that share their shower.
inline constexpr const char* shared_shower_branch = "SharedShower";

}  // namespace toptag
