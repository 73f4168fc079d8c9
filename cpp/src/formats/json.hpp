#pragma once

#include <nlohmann/json.hpp>

#include "toptag/jet_definition.hpp"

namespace toptag {

using Json = nlohmann::ordered_json;

/// Paths can hold bytes that are no UTF-8.
inline std::string to_text(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace);
}

void to_json(Json& json, const JetDefinition& definition);
void from_json(const Json& json, JetDefinition& definition);

}  // namespace toptag
