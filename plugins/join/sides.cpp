#include "sides.hpp"

#include <gale/kit/time_options.hpp>

namespace gale::join {
namespace {

std::string name_of(const Input& input) {
  return input.stream == "default" ? input.component : input.component + "." + input.stream;
}

Side side_of(const Context& c, const std::string& name) {
  const auto wanted = c.option<std::string>(name);
  const std::vector<Input> inputs = c.inputs();
  auto input = std::ranges::find(inputs, wanted, name_of);
  if (input == inputs.end() && std::ranges::count(inputs, wanted, &Input::component) == 1) {
    input = std::ranges::find(inputs, wanted, &Input::component);
  }
  if (input == inputs.end()) {
    std::string known;
    for (const Input& other : inputs) known += (known.empty() ? "" : ", ") + name_of(other);
    throw std::invalid_argument("`" + name + "` is '" + wanted + "', which is not among its inputs (" +
                                known + "); add it to `from`");
  }
  Side side{name, static_cast<std::uint32_t>(input - inputs.begin()), input->fields, {}};
  const auto key = c.option<Names>("key");
  for (std::uint32_t place = 0; place < side.fields.size(); ++place) {
    if (std::ranges::find(key, side.fields[place]) == key.end()) side.beside_key.push_back(place);
  }
  return side;
}

}  // namespace

Sides sides_of(const Context& c) {
  Sides sides{side_of(c, "left"), side_of(c, "right")};
  if (sides[0].input == sides[1].input) throw std::invalid_argument("`left` and `right` are the same input");
  if (c.inputs().size() > 2)
    throw std::invalid_argument("it has an input that is neither `left` nor `right`");
  return sides;
}

Names pair_fields(const Context& c, const Sides& sides) {
  auto fields = c.option<Names>("key");
  if (fields.empty()) throw std::invalid_argument("`key` is empty");
  for (const Side& side : sides) {
    for (const std::uint32_t place : side.beside_key) fields.push_back(side.name + "_" + side.fields[place]);
  }
  kit::require_distinct(fields, "rename one before the join");
  return fields;
}

Names time_fields(const Context& c, const Sides& sides) {
  if (!c.has("time")) return {};
  const auto given = c.option<Names>("time");
  if (given.empty() || given.size() > 2)
    throw std::invalid_argument("`time` must be one field, or the left's and the right's");
  Names by_input(2);
  by_input[sides[0].input] = given.front();
  by_input[sides[1].input] = given.back();
  return by_input;
}

}  // namespace gale::join
