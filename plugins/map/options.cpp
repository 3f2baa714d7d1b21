#include "options.hpp"

#include <cmath>
#include <gale/kit/json.hpp>
#include <gale/kit/spelling.hpp>

namespace gale::map {
namespace {

/// YAML has already read a plain number or boolean.
std::string expression_of(const std::string& label, Value given) {
  if (given.is(GALE_STRING)) return std::string(given.text());
  if (given == INT64_MIN) return "math.mininteger";
  if (given.is(GALE_BOOL) || given.is(GALE_INT) || (given.is(GALE_FLOAT) && std::isfinite(given.real())))
    return kit::to_json(given);
  throw std::invalid_argument(label + " is not an expression but YAML's " + given.type_name() +
                              ": put quotes around one that has commas or braces, and write nil for null");
}

}  // namespace

void declare_options(Description& description) {
  description.optional<std::string>(
      "where", "An expression. Tuples for which it is false or nil go to stream `else`.");
  description.optional<Data>("set",
                             "A map from each new or changed field to its expression, evaluated in order.");
  description.optional<Names>("keep",
                              "The fields to emit, in order. Default: the input's, then the new ones.");
  description.optional<std::string>("script",
                                    "In place of those three: statements that call emit and emit_to.");
  description.optional<Names>("fields", "For a script: the fields of the default stream.");
  description.optional<Data>("streams",
                             "For a script: a map from the name of each other stream to its fields.");
  const lua::Limits usual;
  description.option<Duration>("timeout", usual.processor_time,
                               "The processor time that one tuple may take.");
  description
      .option<std::uint32_t>("memory_mb", static_cast<std::uint32_t>(usual.memory >> 20U),
                             "The MiB that one tuple may take.")
      .at_least(1);
}

void check_options(const Context& context) {
  const auto first_of = [&](std::initializer_list<const char*> options) -> std::string {
    const auto* found =
        std::ranges::find_if(options, [&](const char* option) { return context.has(option); });
    return found == options.end() ? "" : *found;
  };
  const std::string of_expressions = first_of({"where", "set", "keep"});
  const std::string of_script = first_of({"fields", "streams"});
  if (context.has("script")) {
    if (!of_expressions.empty())
      throw std::invalid_argument("`" + of_expressions + "` cannot go with `script`: use two bolts");
    if (of_script.empty())
      throw std::invalid_argument("`script` needs `fields` or `streams`, to name what it emits");
  } else if (!of_script.empty()) {
    throw std::invalid_argument("`" + of_script + "` is only for `script`; `keep` picks fields");
  } else if (of_expressions.empty()) {
    throw std::invalid_argument("there is nothing to do: give `where`, `set`, `keep` or `script`");
  }
}

lua::Limits limits_of(const Context& context) {
  const auto time = context.option<Duration>("timeout");
  if (time <= Duration::zero()) throw std::invalid_argument("`timeout` must be above 0");
  return {time, std::size_t{context.option<std::uint32_t>("memory_mb")} << 20U};
}

std::vector<lua::Source> assignments_of(const Context& context) {
  if (!context.has("set")) return {};
  const auto set = context.option<Data>("set");
  if (!set.is(GALE_MAP))
    throw std::invalid_argument("`set` must map each field to an expression, as in {total: a + b}");
  std::vector<lua::Source> assignments;
  const Values pairs = set.items();
  for (std::size_t i = 0; i < pairs.size(); i += 2) {
    const std::string name = pairs[i].is(GALE_STRING) ? std::string(pairs[i].text()) : kit::to_json(pairs[i]);
    const std::string label = "`set." + name + "`";
    assignments.push_back({label, expression_of(label, pairs[i + 1]), name});
  }
  return assignments;
}

Names output_fields(const Context& context, Names input, std::span<const lua::Source> assignments) {
  for (const lua::Source& assignment : assignments) place_of(assignment.name, input);
  if (!context.has("keep")) return input;
  auto kept = context.option<Names>("keep");
  for (const std::string& field : kept) {
    if (std::ranges::count(kept, field) > 1)
      throw std::invalid_argument("`keep` names '" + field + "' twice");
    if (std::ranges::count(input, field) == 0) {
      throw std::invalid_argument("`keep`: there is no field '" + field + "'" +
                                  kit::suggestion(field, input, "the fields are"));
    }
  }
  return kept;
}

std::size_t place_of(const std::string& field, Names& fields) {
  const std::size_t place = std::ranges::find(fields, field) - fields.begin();
  if (place == fields.size()) fields.push_back(field);
  return place;
}

}  // namespace gale::map
