// Runs Lua on one row, and shows what came of it as JSON or as the message.
#pragma once

#include <gmock/gmock.h>

#include <gale/kit/json.hpp>

#include "lua/program.hpp"

namespace gale::lua {

using testing::HasSubstr;

/// `row` is a map from field to value.
inline std::pair<Names, std::vector<Value>> unzipped(const Value& row) {
  std::pair<Names, std::vector<Value>> parts;
  for (std::size_t i = 0; i < row.items().size(); i += 2) {
    parts.first.emplace_back(row.items()[i].text());
    parts.second.push_back(row.items()[i + 1]);
  }
  return parts;
}

inline Data evaluated(const std::string& text, const Value& row, Limits limits = {}) {
  const auto [fields, values] = unzipped(row);
  const Source source{"here", text};
  return Expressions(fields, {}, {&source, 1}, limits).evaluate(values)->front();
}

template <class Run>
std::string outcome_of(const std::string& json_row, Run run) {
  kit::JsonReader reader;
  const Value row = reader.parse(json_row);
  try {
    return run(row);
  } catch (const std::invalid_argument& problem) {
    return std::string("invalid: ") + problem.what();
  } catch (const Reject& problem) {
    return std::string("rejected: ") + problem.what();
  }
}

inline std::string eval(const std::string& text, const std::string& json_row = "{}", Limits limits = {}) {
  return outcome_of(json_row, [&](Value row) { return kit::to_json(evaluated(text, row, limits)); });
}

/// The default stream has one field, and `pair` has two. Each emission is followed by a space.
inline std::string script(const std::string& text, const std::string& json_row = "{}", Limits limits = {}) {
  return outcome_of(json_row, [&](Value row) {
    const auto [fields, values] = unzipped(row);
    Script code(fields, {"here", text}, {{"default", {"a"}}, {"pair", {"a", "b"}}}, limits);
    std::string all;
    for (const auto& [stream, emitted] : code.run(values))
      all += kit::to_json(stream == 0 ? emitted.front() : Value::list(emitted)) + " ";
    return all;
  });
}

}  // namespace gale::lua
