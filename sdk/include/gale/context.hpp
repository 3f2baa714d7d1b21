// What a plugin learns about its place in the topology. Valid during `plan` and the constructor.
#pragma once

#include <algorithm>
#include <cstdint>
#include <gale/description.hpp>
#include <gale/output.hpp>
#include <gale/task.hpp>
#include <gale/tuple.hpp>
#include <numeric>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gale {

namespace detail {
class Stores;
}

/// One subscription of a bolt.
struct Input {
  std::string component;
  std::string stream;
  Names fields;
};

class Context {
 public:
  Context(gale_host* host, Value facts, const detail::Stores* stores = nullptr)
      : host_(host), facts_(facts), stores_(stores) {}

  [[nodiscard]] bool has(std::string_view option) const { return !facts_["options"][option].is_null(); }
  /// T is the type that the option was declared with.
  template <class T>
  [[nodiscard]] T option(std::string_view name) const {
    if (!has(name) && !std::is_same_v<T, Data>) {
      throw std::invalid_argument("option '" + std::string(name) +
                                  "' is not declared, or is optional and not set");
    }
    try {
      return detail::OptionType<T>::read(facts_["options"][name]);
    } catch (const Reject& mismatch) {
      throw std::invalid_argument("option '" + std::string(name) + "': " + mismatch.what());
    }
  }
  /// A key of the topology's `config`, or of the component's own; null if it is not set.
  [[nodiscard]] Value config(std::string_view key) const { return facts_["config"][key]; }

  /// While a cycle is being planned, inputs whose fields are not known yet are left out.
  [[nodiscard]] std::vector<Input> inputs() const {
    std::vector<Input> all;
    for (const Value& input : facts_["inputs"].items()) {
      all.push_back({std::string(input["component"].text()), std::string(input["stream"].text()),
                     input["fields"].texts()});
    }
    return all;
  }
  /// Throws unless every input has the field.
  [[nodiscard]] Field field(std::string_view name) const {
    return locate("field '" + std::string(name) + "'",
                  [&](const Names& fields) { return std::ranges::find(fields, name) - fields.begin(); });
  }
  [[nodiscard]] Field first_field() const {
    return locate("fields", [](const Names&) { return 0; });
  }

  // The rest is not known during `plan`.

  /// Throws unless the stream was declared.
  [[nodiscard]] Stream stream(std::string_view name) const {
    const Stream found = find_stream(name);
    if (found.index == facts_["streams"].size) {
      throw std::invalid_argument("stream '" + std::string(name) + "' is not declared");
    }
    return found;
  }
  /// An undeclared stream is one that emit refuses.
  [[nodiscard]] Stream find_stream(std::string_view name) const {
    const Values streams = facts_["streams"].items();
    const auto found =
        std::ranges::find_if(streams, [&](const Value& s) { return s["name"].text() == name; });
    return {static_cast<std::uint32_t>(found - streams.begin())};
  }

  [[nodiscard]] Task task() const { return Task(host_); }
  /// Unique in the topology, from 1.
  [[nodiscard]] std::uint32_t task_id() const { return number(facts_["task"]); }
  /// This task's rank in its component, from 0.
  [[nodiscard]] std::uint32_t task_index() const { return task_id() - tasks_of(component()).front(); }
  /// The ids of a component's tasks, ascending.
  [[nodiscard]] std::vector<std::uint32_t> tasks_of(std::string_view component) const {
    const Value range = facts_["components"][component];
    if (range.is_null())
      throw std::invalid_argument("there is no component '" + std::string(component) + "'");
    std::vector<std::uint32_t> ids(number(range["tasks"]));
    std::iota(ids.begin(), ids.end(), number(range["first_task"]));
    return ids;
  }

  /// Names the run, through all its resumes.
  [[nodiscard]] std::string_view run() const { return facts_["run"].text(); }
  /// Whether its tasks may be on several hosts, and may move between them.
  [[nodiscard]] bool is_on_cluster() const { return facts_["cluster"] == true; }
  /// A private folder that all tasks of this host share. It lasts as long as the run's checkpoints do.
  [[nodiscard]] std::string_view run_folder() const { return facts_["run_folder"].text(); }
  /// Whether the run takes checkpoints, and so can be resumed.
  [[nodiscard]] bool is_resumable() const { return facts_["resumable"].boolean(); }
  [[nodiscard]] const detail::Stores* stores() const { return stores_; }

  // These are always known.

  [[nodiscard]] std::string_view component() const { return facts_["component"].text(); }
  /// How many tasks this component has.
  [[nodiscard]] std::uint32_t task_count() const { return number(facts_["tasks"]); }
  /// The folder of the topology file.
  [[nodiscard]] std::string_view directory() const { return facts_["directory"].text(); }
  /// All of the context, as docs/plugin-abi.md describes it.
  [[nodiscard]] Value facts() const { return facts_; }

 private:
  static std::uint32_t number(Value value) { return static_cast<std::uint32_t>(value.integer()); }

  template <class Find>
  [[nodiscard]] Field locate(const std::string& wanted, Find find) const {
    std::vector<std::uint32_t> positions;
    for (const Input& input : inputs()) {
      positions.push_back(static_cast<std::uint32_t>(find(input.fields)));
      if (positions.back() == input.fields.size()) {
        throw std::invalid_argument("the input from '" + input.component + "' has no " + wanted);
      }
    }
    return Field(std::move(positions));
  }

  gale_host* host_;
  Value facts_;
  const detail::Stores* stores_;
};

}  // namespace gale
