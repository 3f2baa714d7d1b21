// What `gale` and `gale-worker --inspect` say to each other: one line of JSON each way, in turns.
//
//   {"file"}                             ->  {"components": [{"name", "kind", "description"}]}
//   {"file", "name", "kind", "context"}  ->  {"shape"}, or {"refusal"} with the plugin's reason
//
// If the library itself is at fault, either gets {"error"}, whose text names the file.
#pragma once

#include <chrono>
#include <gale/data.hpp>
#include <optional>

#include "base/clock.hpp"

namespace gale::plugin {

/// The worker's end of the socket pair. Its standard streams are not used, as plugins can reach them.
inline constexpr int inspection_descriptor = 3;

/// False if the other side has gone.
bool send_message(int socket, Value message);

/// Nothing if the other side has gone, or has not answered by the deadline.
std::optional<Data> receive_message(int socket, Time deadline);

/// False if the deadline came first.
bool wait_until_readable(int descriptor, Time deadline);

}  // namespace gale::plugin
