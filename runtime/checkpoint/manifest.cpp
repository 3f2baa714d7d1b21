#include "checkpoint/manifest.hpp"

#include <algorithm>
#include <array>

#include "storage/blob.hpp"
#include "topology/plugins.hpp"

namespace gale::checkpoint {
namespace {

template <class Items, class Convert>
Data list_from(const Items& items, Convert convert) {
  std::vector<Data> all;
  all.reserve(items.size());
  for (const auto& item : items) all.push_back(convert(item));
  return Data::list(std::move(all));
}

template <class Convert>
auto vector_from(Value list, Convert convert) {
  std::vector<decltype(convert(list))> all;
  all.reserve(list.size);
  for (const Value& item : list.items()) all.push_back(convert(item));
  return all;
}

Data part_data(const Part& part) {
  return Data::list({part.name, static_cast<std::int64_t>(part.checksum), part.bytes, part.entries});
}

Part read_part(Value part) {
  const auto number = [&](std::size_t i) { return static_cast<std::uint64_t>(part.items()[i].integer()); };
  return {std::string(part.items()[0].text()), number(1), number(2), number(3)};
}

Data optional_data(const std::optional<Part>& part) { return part ? part_data(*part) : Data(); }
std::optional<Part> read_optional(Value part) {
  return part.is_null() ? std::nullopt : std::optional(read_part(part));
}

Data task_data(const TaskRecord& task) {
  return Data::map(
      {{"states", list_from(task.states, [](const Chain& chain) { return list_from(chain, part_data); })},
       {"output", optional_data(task.output)}});
}

TaskRecord read_task(Value task) {
  return {vector_from(task["states"], [](Value chain) { return vector_from(chain, read_part); }),
          read_optional(task["output"])};
}

Data component_data(const ComponentRecord& component) {
  return Data::map({{"id", component.id},
                    {"key", Data::list_of(component.key)},
                    {"partition", list_from(component.partition, [](std::uint32_t at) { return Data(at); })},
                    {"states", list_from(component.states, topology::state_facts)},
                    {"tasks", list_from(component.tasks, task_data)},
                    {"watermark", component.time.watermark},
                    {"farthest", component.time.farthest}});
}

ComponentRecord read_component(Value component) {
  const auto time_of = [](Value time) { return time.is_null() ? before_all_time : time.integer(); };
  return {
      std::string(component["id"].text()),
      component["key"].texts(),
      vector_from(component["partition"], [](Value at) { return static_cast<std::uint32_t>(at.integer()); }),
      vector_from(component["states"], topology::read_state),
      vector_from(component["tasks"], read_task),
      {time_of(component["watermark"]), time_of(component["farthest"])}};
}

std::string pack_pair(const Data& first, const Data& second) {
  return storage::pack_list(std::array<Value, 2>{first, second});
}

}  // namespace

const ComponentRecord* Manifest::find(std::string_view id) const {
  const auto found = std::ranges::find(components, id, &ComponentRecord::id);
  return found != components.end() ? &*found : nullptr;
}

std::vector<Part> Manifest::parts() const {
  std::vector<Part> all = letters;
  for (const ComponentRecord& component : components) {
    for (const TaskRecord& task : component.tasks) {
      for (const Chain& chain : task.states) all.insert(all.end(), chain.begin(), chain.end());
      if (task.output) all.push_back(*task.output);
    }
  }
  return all;
}

std::string Manifest::pack() const {
  return pack_pair(list_from(components, component_data), list_from(letters, part_data));
}

Manifest Manifest::unpack(std::string_view packed) {
  const Data pair = storage::unpack_list(packed);
  return {vector_from(pair.items()[0], read_component), vector_from(pair.items()[1], read_part)};
}

std::string Contribution::pack() const {
  return pack_pair(list_from(tasks, task_data), optional_data(letters));
}

Contribution Contribution::unpack(std::string_view packed) {
  const Data pair = storage::unpack_list(packed);
  return {vector_from(pair.items()[0], read_task), read_optional(pair.items()[1])};
}

}  // namespace gale::checkpoint
