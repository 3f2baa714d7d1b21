#include "options.hpp"

#include <algorithm>
#include <stdexcept>

namespace gale::shell {
namespace {

bool is_list_of_names(Value value) {
  return value.is(GALE_LIST) &&
         std::ranges::all_of(value.items(), [](const Value& item) { return item.is(GALE_STRING); });
}

void plan_streams(const Context& context, Shape& shape) {
  constexpr const char* expected =
      "option 'streams' must map each name to its fields, as in {errors: [line]}";
  const auto streams = context.option<Data>("streams");
  if (!streams.is(GALE_MAP)) throw std::invalid_argument(expected);
  const Values pairs = streams.items();
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (!pairs[i].is(GALE_STRING) || !is_list_of_names(pairs[i + 1])) throw std::invalid_argument(expected);
    if (pairs[i].text() == "default" && context.has("fields")) {
      throw std::invalid_argument("the options 'fields' and 'streams' both declare the default stream");
    }
    shape.stream(std::string(pairs[i].text()), pairs[i + 1].texts());
  }
}

}  // namespace

void declare_options(Description& description) {
  description.required<Names>("command", "The program and its arguments, as a list. No shell reads them.");
  description.optional<Names>("fields", "The fields of the default stream.");
  description.optional<Data>("streams", "Other streams: a map from each name to its fields.");
}

void plan_options(const Context& context, Shape& shape) {
  const auto command = context.option<Names>("command");
  if (command.empty() || command.front().empty()) {
    throw std::invalid_argument("option 'command' must name a program, as in [python3, split.py]");
  }
  const Value patience = context.config("topology.subprocess.timeout.secs");
  const bool is_number = patience.is(GALE_INT) || patience.is(GALE_FLOAT);
  if (!patience.is_null() && (!is_number || patience.real() <= 0)) {
    throw std::invalid_argument("topology.subprocess.timeout.secs must be a number above 0");
  }
  if (context.has("fields")) shape.output(context.option<Names>("fields"));
  if (context.has("streams")) plan_streams(context, shape);
}

}  // namespace gale::shell
