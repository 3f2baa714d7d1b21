#include "plugin/protocol.hpp"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string>

#include "control/data_json.hpp"
#include "os/wait.hpp"

namespace gale::plugin {

bool send_message(int socket, Value message) {
  const std::string line =
      control::to_json_value(message).dump(-1, ' ', false, control::Json::error_handler_t::replace) + '\n';
  for (std::string_view rest = line; !rest.empty();) {
    const auto sent = TEMP_FAILURE_RETRY(::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) return false;
    rest.remove_prefix(sent);
  }
  return true;
}

std::optional<Data> receive_message(int socket, Time deadline) {
  std::string line;
  std::array<char, 16384> block{};
  while (!line.ends_with('\n')) {
    if (!wait_until_readable(socket, deadline)) return std::nullopt;
    const auto got = TEMP_FAILURE_RETRY(::read(socket, block.data(), block.size()));
    if (got <= 0) return std::nullopt;
    line.append(block.data(), got);
  }
  return control::from_json_value(control::Json::parse(line));
}

bool wait_until_readable(int descriptor, Time deadline) {
  pollfd wanted = os::readable(descriptor);
  do {
    os::wait({&wanted, 1}, deadline);
  } while (wanted.revents == 0 && SteadyClock().now() < deadline);
  return wanted.revents != 0;
}

}  // namespace gale::plugin
