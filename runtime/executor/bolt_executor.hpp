// Runs a bolt's tasks: executes their input, settles it, and winds down at its end.
//
// bolt_executor.cpp has the flow of input and time; bolt_settling.cpp has the host calls and what
// becomes of an input once the plugin has had it.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <optional>
#include <vector>

#include "executor/end_of_input.hpp"
#include "executor/executor.hpp"
#include "executor/held_inputs.hpp"
#include "executor/input_cursor.hpp"
#include "executor/pace.hpp"
#include "transport/intake.hpp"

namespace gale::executor {

class BoltExecutor final : public Executor {
 public:
  BoltExecutor(const Services& services, std::uint32_t index);

 private:
  struct Settlement {
    HeldInputs::Handle handle;
    gale_status status;
    std::string why;
  };

  void redirect(bool new_incarnation) override;
  void accept(wire::Kind kind, const wire::Frame& frame) override;
  bool work() override;

  bool attend_tasks();
  void check(HostedTask& task, gale_status status, bool must_succeed);
  void halt(HostedTask& task, std::string_view why);
  bool execute_next();
  bool open_next_frame();
  void execute(InputCursor& cursor);
  bool wind_down();

  void install_host_calls(HostedTask& task);
  void emit(HostedTask& task, const gale_emit& emit);
  wire::Roots with_anchors(wire::Roots roots, const gale_emit& emit);
  HeldInputs::Handle hold(const HostedTask& task, bool queued);
  void queue_settlement(Settlement settlement);

  /// Shortens the slice to end before a tuple that has used up its attempts by crashing workers.
  /// Returns false if that is the first, which then becomes a dead letter.
  bool avoid_poison(InputCursor& cursor, gale_batch& slice);
  void ack_executed(InputCursor& cursor, std::uint32_t rows);
  KeptInput take_first(InputCursor& cursor);
  bool settle_held();
  bool expire_held();
  void settle(const Settlement& settlement);
  void note_success(HostedTask& task, std::uint32_t inputs);
  void fail(KeptInput input, gale_status status, std::string_view why);
  void retry_or_bury(KeptInput input, const std::string& cause);
  /// `attempts` is 0 if it was not tried to the limit. `identity` is for a letter that has no spout.
  void bury(const KeptInput& input, const std::string& cause, std::uint32_t attempts,
            std::uint64_t identity = 0);

  std::unique_ptr<transport::Intake> intake_;
  std::unique_ptr<EndOfInput> end_;
  std::optional<wire::Frame> frame_;
  wire::Batch batch_;
  InputCursor cursor_;
  Pace pace_;
  // Rows go one to a call, to find the one at fault: this many more, and until this time.
  std::uint32_t single_rows_ = 0;
  Time single_rows_until_;

  /// Inputs to execute again, by when. `retry_` is the one under `retry_cursor_`.
  std::multimap<Time, KeptInput> retries_;
  KeptInput retry_;
  InputCursor retry_cursor_;
  absl::flat_hash_map<std::uint64_t, control::Suspect> poison_;
  absl::flat_hash_map<std::uint64_t, std::uint64_t> poison_met_;  ///< How often, in this process.

  // During a call to execute:
  InputCursor* executing_ = nullptr;
  std::uint32_t executing_rows_ = 0;
  std::vector<std::pair<std::uint32_t, HeldInputs::Handle>> held_rows_;
  std::vector<wire::Root> anchor_roots_;

  HeldInputs held_;
  Time held_aged_at_ = never;  ///< `never` while their clocks are stopped.
  std::vector<Settlement> settlements_;
  std::mutex foreign_mutex_;
  std::vector<Settlement> foreign_settlements_;  ///< From other threads.
  std::atomic<bool> has_foreign_settlements_ = false;

  Time paused_until_;
  Time next_tick_ = never;
  bool awaiting_poll_ = false;  ///< A task has refused input until then.
  bool flushed_ = false;        ///< Nothing was executed since the last flush signal.
  bool signals_waiting_ = false;
  std::uint64_t emitted_before_concluding_ = ~std::uint64_t{0};
};

}  // namespace gale::executor
