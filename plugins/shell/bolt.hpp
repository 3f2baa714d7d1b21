// The `shell` bolt: streams its inputs to a child process and carries out what the child answers.
#pragma once

#include <gale/bolt.hpp>
#include <string>
#include <vector>

#include "backlog.hpp"
#include "child.hpp"
#include "emitter.hpp"
#include "options.hpp"

namespace gale::shell {

class ShellBolt : public Bolt {
 public:
  static void describe(Description& description) {
    description.summary("Runs a bolt written in any language, over Storm's multilang protocol.");
    declare_options(description);
    description.option<bool>("accumulates", false,
                             "The child keeps totals in its own memory, so a recovery must start over.");
  }
  static void plan(const Context& context, Shape& shape) {
    plan_options(context, shape);
    shape.accumulates(context.option<bool>("accumulates"));
  }

  explicit ShellBolt(const Context& context);

  [[nodiscard]] bool ready() const { return !backlog_.full(); }
  void execute(const Tuple& in, Output& out);
  void end_batch();
  void poll(Output& out);
  void tick(Output& out);
  /// A child may emit after it has acked. The answer to a later heartbeat shows that it is done.
  void flush(Output& out);
  [[nodiscard]] bool busy() const { return exactly_once_ && backlog_.heartbeat_due(); }
  void finish(Output& out);
  void stop(Output& out) { finish(out); }

 private:
  void receive(std::string_view command, Value message, const Output& out, Time now);
  void emit(Value message, const Output& out, Time now);
  void recover(const Child::Loss& loss, bool input_involved);
  void send(Time now);

  Task task_;
  Duration timeout_;
  bool tracked_;
  bool exactly_once_;
  std::vector<std::string> origins_;  ///< For each input, how its messages begin.
  std::string tick_;
  Emitter emitter_;
  Backlog backlog_;
  Child child_;

  std::string members_;
  std::vector<InputId> anchors_;
  Time next_round_;  ///< Of tidying, with a heartbeat if none is due.
  int losses_ = 0;
  bool acked_since_flush_ = false;
  bool ever_acked_ = false;
  bool warned_of_anchor_ = false;
};

}  // namespace gale::shell
