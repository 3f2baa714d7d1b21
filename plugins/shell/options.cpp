#include "options.hpp"

#include <gale/kit/streams.hpp>
#include <stdexcept>

namespace gale::shell {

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
  for (const kit::DeclaredStream& stream : kit::declared_streams(context))
    shape.stream(stream.name, stream.fields);
}

}  // namespace gale::shell
