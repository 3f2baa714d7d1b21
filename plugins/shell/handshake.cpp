#include "handshake.hpp"

#include <cctype>
#include <gale/data.hpp>
#include <gale/description.hpp>
#include <gale/kit/json.hpp>
#include <map>
#include <utility>
#include <vector>

namespace gale::shell {
namespace {

using MapOfMaps = std::map<std::string_view, Data::Pairs>;

Data to_data(const MapOfMaps& maps) {
  Data::Pairs pairs;
  for (const auto& [key, inner] : maps) pairs.emplace_back(key, Data::map(inner));
  return Data::map(std::move(pairs));
}

Data storm_grouping(Value grouping) {
  std::string type(grouping["type"].text());
  if (type == "fields" || type == "global") {
    return Data::map({{"type", "FIELDS"}, {"fields", grouping["fields"]}});
  }
  if (type == "custom" || type == "partial_key") return Data::map({{"type", "CUSTOM_SERIALIZED"}});
  for (char& letter : type) letter = static_cast<char>(std::toupper(letter));
  return Data::map({{"type", type}});
}

Data components_by_task(Value components) {
  Data::Pairs tasks;
  const Values pairs = components.items();
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    const std::int64_t first = pairs[i + 1]["first_task"].integer();
    const std::int64_t end = first + pairs[i + 1]["tasks"].integer();
    const Data component = pairs[i];
    for (std::int64_t task = first; task < end; ++task) tasks.emplace_back(std::to_string(task), component);
  }
  return Data::map(std::move(tasks));
}

Data storm_context(Value facts) {
  std::vector<Data> streams;
  Data::Pairs output_fields;
  MapOfMaps targets;
  for (const Value& stream : facts["streams"].items()) {
    streams.emplace_back(stream["name"]);
    output_fields.emplace_back(stream["name"], stream["fields"]);
    for (const Value& target : stream["targets"].items()) {
      targets[stream["name"].text()].emplace_back(target["component"], storm_grouping(target["grouping"]));
    }
  }
  MapOfMaps input_fields;
  MapOfMaps sources;
  for (const Value& input : facts["inputs"].items()) {
    input_fields[input["component"].text()].emplace_back(input["stream"], input["fields"]);
    sources[input["component"].text()].emplace_back(input["stream"], storm_grouping(input["grouping"]));
  }
  return Data::map({{"taskid", facts["task"]},
                    {"componentid", facts["component"]},
                    {"task->component", components_by_task(facts["components"])},
                    {"streams", Data::list(std::move(streams))},
                    {"stream->outputfields", Data::map(std::move(output_fields))},
                    {"stream->target->grouping", to_data(targets)},
                    {"source->stream->fields", to_data(input_fields)},
                    {"source->stream->grouping", to_data(sources)}});
}

}  // namespace

std::string handshake(Value facts, std::string_view pid_directory) {
  const Value config = facts["config"];
  std::vector<Value> conf;
  if (!config.is_null()) conf.assign(config.items().begin(), config.items().end());
  if (config["topology.name"].is_null()) conf.insert(conf.end(), {"topology.name", facts["topology"]});
  return kit::to_json(
      Data::map({{"conf", Value::map(conf)}, {"pidDir", pid_directory}, {"context", storm_context(facts)}}));
}

}  // namespace gale::shell
