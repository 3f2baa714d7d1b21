// The `shell` spout: gives a child process one command at a time, each answered by `sync`.
#pragma once

#include <deque>
#include <gale/spout.hpp>
#include <optional>
#include <string>

#include "child.hpp"
#include "emitter.hpp"
#include "options.hpp"
#include "spout_ids.hpp"

namespace gale::shell {

class ShellSpout : public Spout {
 public:
  static void describe(Description& description) {
    description.summary("Runs a spout written in any language, over Storm's multilang protocol.");
    declare_options(description);
  }
  static void plan(const Context& context, Shape& shape);

  explicit ShellSpout(const Context& context) : task_(context.task()), emitter_(context), child_(context) {}

  void activate();
  void deactivate();
  void ack(Id id);
  void fail(Id id, std::string_view reason, SpoutOutput& out);
  [[nodiscard]] Data source(Id id) const;
  void poll(SpoutOutput& out);
  Next next(SpoutOutput& out);
  [[nodiscard]] bool busy() const { return open_ || !queued_.empty(); }

 private:
  struct Command {
    std::string_view name;
    std::string id = R"("")";
  };

  void queue(Command command);
  void open(const Command& command);
  void receive(std::string_view command, Value message, SpoutOutput& out);
  void emit(Value message, SpoutOutput& out);
  void close();
  void restart_if_needed();
  [[nodiscard]] bool wants_next() const { return !finished_ || may_resend_; }

  Task task_;
  Emitter emitter_;
  SpoutIds ids_;
  Child child_;

  std::deque<Command> queued_;            ///< These go before any `next`.
  std::optional<std::string_view> open_;  ///< The command that awaits its `sync`.
  std::optional<Child::Loss> loss_;       ///< Why the child is stopped, while it is.
  Duration idle_pause_{};
  Time idle_until_;
  bool active_ = false;
  bool emitted_ = false;     ///< Under the open command.
  bool finished_ = false;    ///< The child has said so.
  bool may_resend_ = false;  ///< A tuple failed, and no `next` since has come back empty.
};

}  // namespace gale::shell
