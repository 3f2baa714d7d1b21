// Options and configuration inside control messages. Tuples never pass through here.
#pragma once

#include <gale/data.hpp>
#include <nlohmann/json.hpp>

namespace gale::control {

using Json = nlohmann::json;

/// Bytes become a string. A map becomes {"map": [key, value, ...]}, which keeps its order.
Json to_json_value(Value value);
Data from_json_value(const Json& json);

}  // namespace gale::control
