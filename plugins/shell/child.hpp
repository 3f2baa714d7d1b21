// A task's child process, kept running: the handshake, the messages that spouts and bolts share, the
// watch for silence, and restarts. Used on the task's thread; only `wait` and the destructor block.
#pragma once

#include <functional>
#include <gale/context.hpp>
#include <gale/kit/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "connection.hpp"

namespace gale::shell {

class Child {
 public:
  /// Takes a message and its `command`. To refuse the child, it throws Reject with what the child did.
  using Handler = std::function<void(std::string_view command, Value message)>;

  struct Loss {
    std::string cause;
    std::string last_words;   ///< Its last `error`, or else the end of its standard error.
    bool deliberate = false;  ///< It exited with status 0 and reported no error.

    [[nodiscard]] std::string reason() const {
      return last_words.empty() ? cause : cause + "; it last said: " + last_words;
    }
  };

  /// Starts the command, or throws Fatal.
  explicit Child(const Context& context);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  /// Gives the child a moment to end by itself.
  ~Child();

  /// Hands over what has arrived, until `out` asks to yield. If the child has died, hung or broken the
  /// protocol, it is stopped and the loss returned; Fatal is thrown if it never shook hands.
  std::optional<Loss> poll(const Output& out, const Handler& handler);
  /// Writes the outbox. While `answer_due`, silence counts as a hang.
  void flush(bool answer_due);
  /// Blocks until `poll` may have something to do, or until `deadline`.
  void wait(Time deadline) const;

  /// Starts a stopped child after a pause, which grows with each restart until `forgive` is called or
  /// a child lasts a minute. Throws Fatal once there have been too many.
  void restart(const Loss& loss);
  /// Starts a stopped child now.
  void start();
  void forgive() { restarts_ = 0; }
  /// Gives a running child the end of its input.
  void dismiss() { connection_->close_input(); }

  /// Neither running nor about to be.
  [[nodiscard]] bool stopped() const { return !connection_ && !start_at_; }
  [[nodiscard]] bool greeting() const { return connection_ && !greeted_; }
  /// Running, past the handshake and not dismissed.
  [[nodiscard]] bool listening() const { return connection_ && greeted_ && !dismissed(); }
  [[nodiscard]] bool dismissed() const { return connection_ && connection_->input_closed(); }

  // These need a running child.
  std::string& outbox() { return connection_->outbox(); }
  void send(std::string_view json) { outbox().append(json).append(end_of_message); }

  /// The text of the last `error` message, once.
  std::string take_error() { return std::exchange(error_, {}); }

 private:
  bool deliver(const Output& out, const Handler& handler);
  void dispatch(std::string_view text, const Handler& handler);
  Loss lose(const std::string& what, bool success = false);
  [[nodiscard]] bool timed() const { return answer_due_ || !greeted_; }

  Task task_;
  Names command_;
  std::string directory_;
  std::string pid_directory_;
  std::string handshake_;
  Duration patience_;
  kit::JsonReader json_;

  std::optional<Connection> connection_;
  std::optional<Time> start_at_;
  Time started_;
  Time silent_since_;
  std::string error_;
  int restarts_ = 0;
  bool greeted_ = false;
  bool ever_greeted_ = false;
  bool answer_due_ = false;
  bool yielded_ = false;  ///< Messages may be waiting in the connection's frames.
};

}  // namespace gale::shell
