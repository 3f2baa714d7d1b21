// The `plugin` and `options` of a component or a custom grouping.
#pragma once

#include <optional>
#include <string>

#include "topology/plugins.hpp"
#include "topology/section.hpp"

namespace gale::topology {

struct PluginChoice {
  const PluginSpec* spec = nullptr;  ///< Null if there is no such plugin.
  PluginUse use;
  bool sound = false;  ///< No fault was found in the options.
};

/// `line` is where a missing option is reported if the section has no `options`.
PluginChoice read_plugin(const Section& section, Line line, gale_kind kind, const Plugins& plugins,
                         Diagnostics& diagnostics);

struct Planned {
  std::optional<ShapeSpec> shape;
  std::string refusal;  ///< Why there is none, with the values of secret options masked.
};

/// Asks the chosen plugin for its shape. `choice.spec` must not be null.
Planned plan_plugin(const PluginChoice& choice, const Data& context, Plugins& plugins);

}  // namespace gale::topology
