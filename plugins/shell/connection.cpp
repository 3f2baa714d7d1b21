#include "connection.hpp"

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

namespace gale::shell {
namespace {

constexpr std::size_t longest_log_line = 8192;
constexpr std::size_t error_tail_bytes = 1000;

}  // namespace

void log_lines(Task task, gale_level level, std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.empty()) task.log(level, head_of(line, longest_log_line));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
}

Connection::Connection(Task task, const Names& command, const std::string& directory)
    : task_(task), process_(command, directory), output_(process_.output()), errors_(process_.errors()) {
  for (const int fd : {output_, errors_, process_.exit_descriptor()}) task_.watch(fd, POLLIN);
}

Connection::~Connection() {
  for (const int fd : {output_, errors_, process_.exit_descriptor(), pipe_full_ ? process_.input() : -1}) {
    if (fd >= 0) task_.unwatch(fd);
  }
}

bool Connection::flush() {
  if (input_closed()) outbox_.clear();
  if (outbox_.empty()) return false;
  const ssize_t count = ::write(process_.input(), &outbox_[written_], outbox_.size() - written_);
  if (count > 0) written_ += count;
  if (written_ > outbox_.size() / 2) outbox_.erase(0, std::exchange(written_, 0));
  const bool was_full = std::exchange(pipe_full_, !outbox_.empty());
  if (pipe_full_ != was_full) task_.watch(process_.input(), pipe_full_ ? POLLOUT : 0);
  return was_full && count > 0;
}

void Connection::close_input() {
  if (std::exchange(pipe_full_, false)) task_.unwatch(process_.input());
  process_.close_input();
}

std::string_view Connection::read_from(int& fd) {
  if (fd < 0) return {};
  const ssize_t count = ::read(fd, chunk_.data(), chunk_.size());
  if (count == 0) task_.unwatch(std::exchange(fd, -1));
  return std::string_view(chunk_).substr(0, std::max<ssize_t>(count, 0));
}

bool Connection::read() {
  const std::string_view bytes = read_from(output_);
  frames_.append(bytes);
  return !bytes.empty();
}

void Connection::relay_errors() {
  const std::string_view bytes = read_from(errors_);
  error_tail_ += bytes;
  error_tail_.erase(0, error_tail_.size() - std::min(error_tail_.size(), error_tail_bytes));
  error_line_ += bytes;
  std::size_t ended = error_line_.rfind('\n') + 1;
  if (error_line_.size() - ended > longest_log_line) ended = error_line_.size();
  log_lines(task_, GALE_INFO, std::string_view(error_line_).substr(0, ended));
  error_line_.erase(0, ended);
}

void Connection::discard() {
  read_from(output_);
  read_from(errors_);
}

std::string Connection::last_errors() {
  relay_errors();  // One read empties a pipe, and a child that is still writing cannot keep us here.
  log_lines(task_, GALE_INFO, std::exchange(error_line_, {}));
  return std::string(tail_of(error_tail_, error_tail_bytes));
}

void Connection::wait(Duration longest) const {
  std::array<pollfd, 4> watched{{{output_, POLLIN, 0},
                                 {errors_, POLLIN, 0},
                                 {process_.exit_descriptor(), POLLIN, 0},
                                 {pipe_full_ ? process_.input() : -1, POLLOUT, 0}}};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(longest).count();
  ::poll(watched.data(), watched.size(), static_cast<int>(std::clamp<std::int64_t>(milliseconds, 0, 1000)));
}

}  // namespace gale::shell
