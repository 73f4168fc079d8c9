#pragma once

#include "base/remote.hpp"

namespace toptag {

/// The files that paths, URLs, patterns and text files of these stand for, in the order given.
std::vector<std::string> input_files(std::span<const std::string> names,
                                     const CheckIn& check_in = {});

/// Whether the name is a pattern or a list, however many files it happens to stand for.
bool stands_for_several(const std::string& name);

}  // namespace toptag
