// Options and configuration inside control messages. Tuples never pass through here.
#pragma once

#include <gale/data.hpp>
#include <nlohmann/json.hpp>

namespace gale::control {

using Json = nlohmann::ordered_json;

/// Bytes become a string, and a map's keys must be strings.
Json to_json_value(Value value);
Data from_json_value(const Json& json);

}  // namespace gale::control
