#pragma once

#include <filesystem>

#include "base/remote.hpp"

namespace toptag {

/// Whether the name has wildcards, and is not that of a file in `folder`.
bool is_pattern(const InputName& name, const std::filesystem::path& folder = {});

/// The names that a pattern stands for, sorted. It may hold "*", "[a-z]", "**" for any depth of
/// folders and, outside URLs, "?". Any other name stands for itself.
///
/// Throws if nothing matches. A relative path starts from `folder`, and comes back joined to it.
std::vector<InputName> matching_names(const InputName& pattern,
                                      const std::filesystem::path& folder = {},
                                      const CheckIn& check_in = {});

}  // namespace toptag
