#include "control/data_json.hpp"

namespace gale::control {

Json to_json_value(Value value) {
  switch (value.type) {
    case GALE_BOOL: return value.boolean();
    case GALE_INT: return value.integer();
    case GALE_FLOAT: return value.real();
    case GALE_STRING:
    case GALE_BYTES: return value.bytes();
    case GALE_LIST:
    case GALE_MAP: {
      Json items = Json::array();
      for (const Value& item : value.items()) items.push_back(to_json_value(item));
      if (value.is(GALE_LIST)) return items;
      Json map;
      map["map"] = std::move(items);
      return map;
    }
    default: return nullptr;
  }
}

Data from_json_value(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number_integer()) return json.get<std::int64_t>();
  if (json.is_number()) return json.get<double>();
  if (json.is_string()) return json.get_ref<const std::string&>();
  if (json.is_array()) {
    std::vector<Data> items;
    for (const Json& item : json) items.push_back(from_json_value(item));
    return Data::list(std::move(items));
  }
  if (!json.is_object()) return {};
  const Json& items = json.at("map");
  Data::Pairs pairs;
  for (std::size_t i = 0; i < items.size(); i += 2)
    pairs.emplace_back(from_json_value(items[i]), from_json_value(items.at(i + 1)));
  return Data::map(std::move(pairs));
}

}  // namespace gale::control
