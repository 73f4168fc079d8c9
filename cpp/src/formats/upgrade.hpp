// The door through which stored descriptions come in. No other code knows of format versions.
#pragma once

#include <filesystem>
#include <string_view>

#include "formats/json.hpp"
#include "toptag/error.hpp"

namespace toptag {

enum class Artifact { jet_file, tagger, friend_file };

/// The start of a new description: its format, and the toptag that wrote it.
Json new_description();

/// A stored description in the current format. Throws, naming `origin`, if it is unreadable or
/// comes from a newer toptag.
Json upgrade(Artifact kind, std::string_view description, const std::filesystem::path& origin);

Error damaged(Artifact kind, const std::filesystem::path& origin, const std::string& cause);

}  // namespace toptag
