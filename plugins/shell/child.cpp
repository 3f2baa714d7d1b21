#include "child.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <system_error>

#include "handshake.hpp"

namespace gale::shell {
namespace {

using namespace std::chrono_literals;

constexpr int most_restarts = 9;
constexpr Duration first_pause = 10ms;
constexpr Duration time_to_leave = 500ms;
constexpr std::size_t reason_bytes = 2000;
constexpr std::size_t most_unread_bytes = 4 * max_message_bytes;

std::string working_directory(const Context& context) {
  const std::filesystem::path beside = context.directory();
  return std::filesystem::is_directory(beside / "resources") ? beside / "resources" : beside;
}

Duration patience(const Context& context) {
  const Value seconds = context.config("topology.subprocess.timeout.secs");
  if (seconds.is_null()) return Duration(context.facts()["timeout"].integer());
  return std::chrono::duration_cast<Duration>(std::chrono::duration<double>(std::min(seconds.real(), 1e9)));
}

gale_level level_of(Value level) {
  constexpr std::array levels{GALE_DEBUG, GALE_DEBUG, GALE_INFO, GALE_WARNING, GALE_ERROR};
  const bool known = level.is(GALE_INT) && level.integer() >= 0 && level.integer() < std::ssize(levels);
  return known ? levels.at(level.integer()) : GALE_INFO;
}

std::string text_of(Value value) {
  return value.is(GALE_STRING) ? std::string(value.text()) : kit::to_json(value);
}

}  // namespace

Child::Child(const Context& context)
    : task_(context.task()),
      command_(context.option<Names>("command")),
      directory_(working_directory(context)),
      pid_directory_(std::filesystem::absolute(context.facts()["scratch"].text()) /
                     ("shell-" + std::to_string(context.task_id()))),
      handshake_(handshake(context.facts(), pid_directory_)),
      patience_(patience(context)) {
  start();
}

Child::~Child() {
  if (connection_) {
    dismiss();
    // What it says now is about the end of its input, which Storm's adapters take for an error.
    const Time deadline = task_.now() + time_to_leave;
    while (!connection_->exit() && task_.now() < deadline) {
      connection_->wait(deadline - task_.now());
      connection_->discard();
    }
    connection_.reset();
  }
  std::error_code ignored;
  std::filesystem::remove_all(pid_directory_, ignored);
}

void Child::start() {
  try {
    std::filesystem::remove_all(pid_directory_);
    std::filesystem::create_directories(pid_directory_);
    connection_.emplace(task_, command_, directory_);
  } catch (const std::system_error& error) {
    throw Fatal("cannot run '" + command_.front() + "' in " + directory_ + ": " + error.what());
  }
  start_at_.reset();
  started_ = silent_since_ = task_.now();
  greeted_ = answer_due_ = yielded_ = false;
  send(handshake_);
  flush(false);
}

std::optional<Child::Loss> Child::poll(const Output& out, const Handler& handler) {
  if (start_at_ && task_.now() >= *start_at_) {
    task_.log(GALE_INFO, "restarting the child '" + command_.front() + "'");
    start();
  }
  if (start_at_) task_.wake_at(*start_at_);
  if (!connection_) return std::nullopt;
  try {
    // Silence is judged only after looking, since polls stop while the receivers are behind.
    if (deliver(out, handler) || connection_->flush()) {
      silent_since_ = task_.now();
      return std::nullopt;
    }
    connection_->relay_errors();
    if (const std::optional<Exit> exit = connection_->exit()) {
      if (deliver(out, handler)) return std::nullopt;  // Written just before it ended.
      return lose(exit->description, exit->success);
    }
  } catch (const Reject& fault) {
    return lose(fault.what());
  }
  if (!timed() || task_.now() < silent_since_ + patience_) return std::nullopt;
  return lose("gave no answer for " + std::to_string(patience_ / 1ms) + " ms");
}

/// False if there was nothing to read.
bool Child::deliver(const Output& out, const Handler& handler) {
  if (!std::exchange(yielded_, false) && !connection_->read()) return false;
  while (const std::optional<std::string_view> text = connection_->frames().next()) {
    dispatch(*text, handler);
    if (!out.should_yield()) continue;
    yielded_ = true;
    task_.wake();
    break;
  }
  if (outbox().size() > most_unread_bytes) throw Reject("does not read the task ids that answer its emits");
  return true;
}

void Child::dispatch(std::string_view text, const Handler& handler) {
  try {
    const Value message = json_.parse(text);
    if (!greeted_ && !message["pid"].is_null()) {
      greeted_ = ever_greeted_ = true;
      return;
    }
    const Value named = message["command"];
    if (!named.is(GALE_STRING)) throw Reject("it has no `command`");
    const std::string_view command = named.text();
    if (command == "log") {
      log_lines(task_, level_of(message["level"]), text_of(message["msg"]));
    } else if (command == "error") {
      const std::string error = text_of(message["msg"]);
      log_lines(task_, dismissed() ? GALE_DEBUG : GALE_ERROR, error);
      error_ = tail_of(error, reason_bytes);
    } else if (command != "metrics") {
      handler(command, message);
    }
  } catch (const Reject& error) {
    throw Reject("sent a bad message (" + std::string(error.what()) +
                 "): " + std::string(head_of(text, 200)));
  }
}

Child::Loss Child::lose(const std::string& what, bool success) {
  const bool expected = dismissed();
  const std::string standard_error = connection_->last_errors();
  connection_.reset();
  const std::string error = take_error();
  Loss loss{"the child '" + command_.front() + "' " + what, error.empty() ? standard_error : error,
            success && error.empty()};
  if (!greeted_) loss.cause += ", before the handshake was done";
  if (!ever_greeted_) throw Fatal(loss.reason());
  if (!expected) task_.log(loss.deliberate ? GALE_INFO : GALE_WARNING, loss.cause);
  if (silent_since_ - started_ >= 1min) forgive();
  return loss;
}

void Child::flush(bool answer_due) {
  if (!connection_) return;
  if (connection_->flush() || (answer_due && !timed())) silent_since_ = task_.now();
  answer_due_ = answer_due;
  if (timed()) task_.wake_at(silent_since_ + patience_);
}

void Child::wait(Time deadline) const {
  if (connection_ && !yielded_) connection_->wait(deadline - task_.now());
}

void Child::restart(const Loss& loss) {
  if (restarts_ == most_restarts) {
    throw Fatal("gave up after " + std::to_string(most_restarts) + " restarts in a row: " + loss.reason());
  }
  start_at_ = task_.now() + first_pause * (1 << restarts_++);
  task_.wake_at(*start_at_);
}

}  // namespace gale::shell
