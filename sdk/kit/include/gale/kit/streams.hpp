// The options `fields` and `streams` of a plugin whose user says what it emits. Any thread.
#pragma once

#include <gale/context.hpp>

namespace gale::kit {

struct DeclaredStream {
  std::string name;
  Names fields;
};

/// `fields` are those of the default stream, and `streams` maps other names to theirs. Throws on anything
/// else.
inline std::vector<DeclaredStream> declared_streams(const Context& context) {
  constexpr const char* expected =
      "option 'streams' must map each name to its fields, as in {errors: [line]}";
  std::vector<DeclaredStream> declared;
  if (context.has("fields")) declared.push_back({"default", context.option<Names>("fields")});
  if (!context.has("streams")) return declared;
  const auto streams = context.option<Data>("streams");
  if (!streams.is(GALE_MAP)) throw std::invalid_argument(expected);
  const auto is_name = [](const Value& item) { return item.is(GALE_STRING); };
  const Values pairs = streams.items();
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    if (!is_name(pairs[i]) || !pairs[i + 1].is(GALE_LIST) ||
        !std::ranges::all_of(pairs[i + 1].items(), is_name))
      throw std::invalid_argument(expected);
    if (pairs[i].text() == "default" && context.has("fields"))
      throw std::invalid_argument("the options 'fields' and 'streams' both declare the default stream");
    declared.push_back({std::string(pairs[i].text()), pairs[i + 1].texts()});
  }
  return declared;
}

}  // namespace gale::kit
