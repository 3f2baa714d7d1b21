// Control records as JSON, for the few files that define some. Each carries a format version.
#pragma once

#include "base/error.hpp"
#include "control/data_json.hpp"
#include "control/messages.hpp"

template <>
struct nlohmann::adl_serializer<gale::Data> {
  static void to_json(nlohmann::json& json, const gale::Data& data) {
    json = gale::control::to_json_value(data);
  }
  static void from_json(const nlohmann::json& json, gale::Data& data) {
    data = gale::control::from_json_value(json);
  }
};

template <>
struct nlohmann::adl_serializer<gale::Duration> {
  static void to_json(nlohmann::json& json, gale::Duration duration) { json = duration.count(); }
  static void from_json(const nlohmann::json& json, gale::Duration& duration) {
    duration = gale::Duration(json.get<std::int64_t>());
  }
};

// A member that an earlier release did not write keeps its default.
#define GALE_RECORD NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace gale::control {

GALE_RECORD(Checkpoint, epoch, manifest, checksum, finished, published)

inline constexpr int format_version = 1;

template <class Record>
std::string encode(const Record& record) {
  Json json = record;
  json["format"] = format_version;
  // Error texts can quote any bytes.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

template <class Record>
Record decode(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (std::cmp_greater(depth, 4 * GALE_MAX_NESTING)) throw Error("a record is nested too deeply");
    return true;
  };
  const Json json = Json::parse(text, limit_depth);
  const int format = json.at("format");
  if (format > format_version) throw Error("a record has format {}, from a newer version of Gale", format);
  if (json.size() == 1) throw Error("a record has nothing but its format");
  return json.get<Record>();
}

extern template std::string encode(const topology::Plan&);
extern template topology::Plan decode(std::string_view);

}  // namespace gale::control
