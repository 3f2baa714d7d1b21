// The first message to a child: the topology's config and the task's place in it, in Storm's terms.
#pragma once

#include <gale/value.hpp>
#include <string>
#include <string_view>

namespace gale::shell {

/// `facts` is Context::facts of a running task.
std::string handshake(Value facts, std::string_view pid_directory);

}  // namespace gale::shell
