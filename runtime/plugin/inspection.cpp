#include "plugin/inspection.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>

#include "plugin/protocol.hpp"
#include "topology/scalars.hpp"

namespace gale::plugin {

Data Inspection::ask(Value request, std::string_view activity) {
  if (!process_) start();
  const Time deadline = SteadyClock().now() + patience_;
  if (send_message(socket_.get(), request)) {
    if (std::optional<Data> reply = receive_message(socket_.get(), deadline)) {
      if (!(*reply)["error"].is_null()) throw LibraryError("{}", (*reply)["error"].text());
      return std::move(*reply);
    }
  }
  const std::string fate = wait_until_readable(process_->exit_descriptor(), deadline)
                               ? "its process " + process_->wait().describe()
                               : "it gave no answer in " + topology::format_duration(patience_);
  process_.reset();
  throw LibraryError("{}: {} while being {}", request["file"].text(), fate, activity);
}

void Inspection::start() {
  std::array<int, 2> ends{};
  os::check(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  socket_ = os::Descriptor(ends[0]);
  const os::Descriptor theirs(ends[1]);
  // Standard input may be the topology's data, which no plugin should get to read here.
  const os::Descriptor nothing = os::open_file("/dev/null", O_RDONLY);
  process_.emplace(
      std::vector<std::string>{worker_.string(), "--inspect"},
      std::vector<std::pair<int, int>>{{theirs.get(), inspection_descriptor}, {nothing.get(), STDIN_FILENO}});
}

}  // namespace gale::plugin
