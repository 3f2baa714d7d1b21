// What checking a topology needs to know of plugins, whose code runs in another process.
#pragma once

#include <gale/abi.h>

#include <cstdint>
#include <gale/data.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "topology/plan.hpp"

namespace gale::topology {

inline constexpr std::uint32_t max_fields = 10'000;

enum class OptionType : std::uint8_t { string, integer, real, boolean, duration, strings, any, extent };

/// As descriptions spell them: "int", "spout".
std::string_view name_of(OptionType type);
std::string_view name_of(gale_kind kind);

/// See gale::Option.
struct OptionSpec {
  std::string name;
  OptionType type = OptionType::any;
  std::string help;
  bool required = false;
  Data fallback;  ///< Null if there is no default.
  Names choices;
  std::optional<double> minimum;
  bool secret = false;
};

/// With a unit if it is a duration. The option must have a minimum.
std::string format_minimum(const OptionSpec& option);

/// See gale::Shape.
struct ShapeSpec {
  Names inputs;
  std::vector<StreamPlan> streams;
  Names key;
  std::vector<StatePlan> states;
  TimePlan time;
  Names passes;
  bool needs_one_task = false;
  bool accumulates = false;
  bool commits = false;
  bool idempotent = false;
  std::string cannot_commit;
  std::string cannot_rewind;
};

struct PluginSpec {
  std::string name;
  gale_kind kind = GALE_BOLT;
  std::string file;
  std::string summary;
  std::vector<OptionSpec> options;
  ShapeSpec shape;  ///< What holds whatever the options and inputs are.
};

/// These read what `plan` and `describe` give, and throw if it is malformed.
ShapeSpec read_shape(Value shape);
StatePlan read_state(Value state);
PluginSpec read_description(std::string name, gale_kind kind, std::string file, Value description);

/// What `read_state` reads.
Data state_facts(const StatePlan& state);

class Plugins {
 public:
  virtual ~Plugins() = default;

  /// No two have the same name and kind. They live as long as this object.
  [[nodiscard]] virtual const std::vector<PluginSpec>& all() const = 0;
  /// The shape of one use. Throws the plugin's reason if it refuses.
  virtual ShapeSpec plan(const PluginSpec& plugin, const Data& context) = 0;
};

}  // namespace gale::topology
