// Runs a bolt's tasks: executes their input, settles it, and winds down at its end.
//
// bolt_executor.cpp has the flow of input and time; bolt_emits.cpp anchors what is emitted;
// bolt_settling.cpp has the other host calls and what becomes of an input once the plugin has had it;
// bolt_attempts.cpp removes the traces of one that failed; bolt_checkpoints.cpp closes epochs, and
// replays dead letters within them; bolt_event_time.cpp moves the watermark.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <map>
#include <optional>
#include <vector>

#include "executor/end_of_input.hpp"
#include "executor/executor.hpp"
#include "executor/held_inputs.hpp"
#include "executor/input_cursor.hpp"
#include "executor/pace.hpp"
#include "executor/replay_input.hpp"
#include "topology/time_gauges.hpp"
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

  /// A dead letter whose spout is being asked for its source.
  struct Unlocated {
    storage::DeadLetter letter;
    std::size_t size;
    std::uint32_t in_a_row;
  };

  void redirect(bool new_incarnation) override;
  void accept(wire::Kind kind, const wire::Frame& frame) override;
  bool work() override;

  [[nodiscard]] bool is_held_up() const;
  bool attend_tasks();
  void poll(HostedTask& task);
  void send_signals(HostedTask& task);
  void check(HostedTask& task, gale_status status, bool must_succeed);
  void halt(HostedTask& task, std::string_view why);
  bool execute_next();
  bool open_next_frame();
  void execute(InputCursor& cursor);
  /// Signals the tasks to flush, unless they have had no input since they last did.
  bool flush_once();
  /// Whether it has no input in any form, and owes nothing.
  [[nodiscard]] bool is_quiet() const;
  void conclude(bool complete);
  bool wind_down();

  void accept_checkpoint_marker(const topology::Connection& from, const wire::Marker& marker);
  bool owes_inputs();
  bool close_epoch();
  bool save_tasks();
  bool save_without_checkpoint();
  bool take_replays();

  enum class TimeStage : std::uint8_t { open, asked, firing, done };
  enum class TimeStep : std::uint8_t { waits, moved, done };
  void send_times();
  void note_times(const topology::TimeGauge& gauge, const InputCursor& cursor, const gale_batch& slice,
                  std::uint32_t rows);
  /// For when the closing epoch has no more input here, and the tasks are quiet.
  TimeStep step_time(wire::Ending ending);
  void set_watermark(Millis watermark);

  /// Makes a call other than `execute`. If the plugin's state is undone when it fails, so are its emits.
  template <class Call>
  gale_status attempt(HostedTask& task, Call call_plugin) {
    undoable_ = has_traces_;
    __atomic_store_n(&task.row, 0, __ATOMIC_RELAXED);
    const gale_status status = call_plugin();
    if (!end_attempts(status, task.current_row())) {
      using Blame = control::Rollback::Blame;
      roll_back({task.id, 0, status == GALE_UNAVAILABLE ? Blame::none : Blame::attempt,
                 cause_of(task, status, task.reason())});
    }
    return status;
  }
  /// Undoes the call's emits from the row on, if it failed. False if traces are left.
  bool end_attempts(gale_status status, std::uint32_t failed_row);
  /// The one held input that an emit stands or falls with, or 0. Nothing if the emit is to be dropped.
  std::optional<HeldInputs::Handle> owner_of(const gale_emit& emit, std::uint32_t row, bool anchored_to_row);
  static control::Rollback rollback_for(const KeptInput& input, gale_status status, std::string cause);
  void roll_back(control::Rollback rollback);
  bool await_rollback();

  void install_host_calls(HostedTask& task);
  void emit(HostedTask& task, const gale_emit& emit);
  [[nodiscard]] bool is_anchored(const gale_emit& emit, std::uint64_t row) const {
    return row < executing_rows_ && (emit.flags & GALE_EMIT_UNANCHORED) == 0;
  }
  void emit_tray(HostedTask& task) override;
  /// For the tray's rows from `first` on, by their tags.
  void find_stretches(std::span<const std::uint64_t> tags, std::uint32_t first);
  wire::Roots with_anchors(wire::Roots roots, const gale_emit& emit);
  HeldInputs::Handle hold(HostedTask& task, bool queued);
  void queue_settlement(const HostedTask& task, Settlement settlement);

  /// Shortens the slice to end before a tuple that has used up its attempts by crashing workers.
  /// Returns false if that is the first, which then becomes a dead letter.
  bool avoid_poison(InputCursor& cursor, gale_batch& slice);
  /// False if the plugin goes on holding one, and so may yet leave traces of it.
  bool drop_holds_from(std::uint32_t row, const HostedTask& task, gale_status status);
  void ack_executed(InputCursor& cursor, std::uint32_t rows);
  KeptInput take_first(InputCursor& cursor);
  bool settle_held();
  bool expire_held();
  void settle(const Settlement& settlement);
  void note_success(HostedTask& task, std::uint32_t inputs);
  static std::string cause_of(const HostedTask& task, gale_status status, std::string_view why);
  void give_back(HeldInputs::Handle handle, gale_status status, const std::string& cause);
  /// Returns when it is tried again here, if it is.
  Time fail(KeptInput input, gale_status status, const std::string& cause);
  [[nodiscard]] bool is_tracked(const KeptInput& input) const { return !input.roots.empty() && !is_exact(); }
  void accept_place(wire::Reader answer);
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
  Time next_input_at_;  ///< Under exactly-once, no input overtakes a row that failed.
  absl::flat_hash_map<std::uint64_t, control::Suspect> poison_;
  absl::flat_hash_map<std::uint64_t, std::uint64_t> poison_met_;  ///< How often, in this process.

  // During a call to execute:
  InputCursor* executing_ = nullptr;
  std::uint32_t executing_rows_ = 0;
  std::vector<std::pair<std::uint32_t, HeldInputs::Handle>> held_rows_;
  std::vector<wire::Root> anchor_roots_;
  std::vector<routing::Stretch> stretches_;

  // Under exactly-once:
  const bool has_traces_ = is_exact() && (component().keeps_state() || component().commits);
  bool undoable_ = false;          ///< The running call.
  std::uint32_t emitted_row_ = 0;  ///< Its last to have emitted.
  /// Its rows that have acked a held input, or emitted for one.
  std::vector<std::pair<std::uint32_t, HeldInputs::Handle>> dealt_with_;
  std::vector<HeldInputs::Handle> owners_;
  /// Inputs that the plugin still takes as held.
  absl::flat_hash_map<HeldInputs::Handle, control::Rollback> timed_out_;
  std::optional<control::Rollback> rollback_;
  Time rollback_at_ = never;
  absl::flat_hash_map<std::uint64_t, Unlocated> unlocated_;  ///< By ticket.

  std::size_t checkpoint_markers_ = 0;
  std::size_t unsaved_tasks_ = 0;
  bool seals_when_saved_ = false;
  bool concluded_ = false;  ///< In the last epoch.
  bool owes_save_ = false;
  Time next_save_ = never;

  TimeStage time_stage_ = TimeStage::open;
  std::vector<topology::TimeGauge> gauges_;  ///< Those at its inputs.
  /// In this epoch, by the bolt that they are for and by origin.
  std::map<std::uint32_t, absl::flat_hash_map<std::uint64_t, Millis>> latest_times_;
  /// A bolt that keeps time is the origin of all that it emits.
  const wire::Root own_root_ =
      is_exact() && component().time.is_kept
          ? wire::numbered_root(wire::origin_of(component().first_task, 0), wire::no_number)
          : 0;

  std::string replay_request_;
  std::deque<KeptInput> replays_;
  absl::flat_hash_set<std::string> replays_taken_;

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
