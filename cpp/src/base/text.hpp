// Words for messages. The layers that build without ROOT cannot count on std::format.
#pragma once

#include <sstream>
#include <string>

namespace toptag {

/// The parts one after the other, as a stream prints them.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

}  // namespace toptag
