// Some of a component's tasks, which share a thread, as a state machine: frames go in through `deliver`, and
// `step` does some work. Threads and waiting belong to whoever drives it.
//
// This class has what spouts and bolts share. executor_lifecycle.cpp follows directives, and creates and
// destroys tasks; executor.cpp has the step, with signals, outages, flushing and dead letters;
// executor_checkpoints.cpp restores, snapshots and publishes.
// Members are for the executor's thread unless they say otherwise.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <span>

#include "control/directive.hpp"
#include "control/report.hpp"
#include "executor/call_watch.hpp"
#include "executor/epochs.hpp"
#include "executor/hosted_task.hpp"
#include "executor/letter_queue.hpp"
#include "executor/notices.hpp"
#include "executor/services.hpp"
#include "executor/status.hpp"
#include "metrics/histogram.hpp"
#include "routing/router.hpp"
#include "routing/tray_keeper.hpp"

namespace gale::executor {

inline constexpr Duration longest_backoff = 10s;
inline constexpr Duration longest_pause = 2s;

class Executor {
 public:
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  void deliver(const wire::Frame& frame);
  /// Returns the time of the next step, unless a frame or a watched descriptor comes first.
  /// While others in its thread have work, its batches wait to fill as if it had work itself.
  Time step(bool others_have_work = false);
  /// Whether the last step found work.
  [[nodiscard]] bool has_worked() const { return worked_; }
  /// Destroys the tasks. It must come before the executor is destroyed, and `step` does it on exit.
  void close();
  [[nodiscard]] bool is_closed() const { return closed_; }

  /// Appends the descriptors to wait on, and the task that each is for.
  void list_watches(std::vector<pollfd>& descriptors, std::vector<HostedTask*>& tasks) const;
  void note_ready(HostedTask& task) { woken_ = task.woken = true; }

  // Any thread:
  void follow(std::shared_ptr<const control::Directive> directive);
  void wake();
  void stop_run(std::string_view why);
  [[nodiscard]] std::uint32_t index() const { return index_; }
  [[nodiscard]] Status status() const;
  [[nodiscard]] control::ExecutorReport figures() const;
  [[nodiscard]] const CallWatch& call_watch() const { return call_watch_; }

  // For HostedTask:
  [[nodiscard]] const Clock& clock() const { return services_.clock; }
  [[nodiscard]] std::span<const std::uint32_t> last_targets() const;
  void attend_at(Time time) { attention_at_ = std::min(attention_at_, time); }
  Epochs& epochs() { return epochs_; }
  void note_watcher(HostedTask& task) { watchers_.insert(&task); }
  /// Emits the rows in the tray, and closes it. It comes before whatever depends on their having been
  /// emitted.
  void empty_tray() {
    if (tray_holder_ != nullptr) take_back_tray();
  }

 protected:
  Executor(const Services& services, std::uint32_t index);

  /// A new directive is in force. If the incarnation is new too, so are the outbox and router.
  virtual void redirect(bool new_incarnation) = 0;
  /// Takes a frame of this incarnation that is neither credit nor a wake.
  virtual void accept(wire::Kind kind, const wire::Frame& frame) = 0;
  /// Does a bounded amount of work. Returns false if there was none.
  virtual bool work() = 0;
  /// Routes the rows in the task's tray, of which there are some.
  virtual void emit_tray(HostedTask& task) = 0;
  /// The queued dead letters are durable.
  virtual void letters_stored() {}
  /// The task's last snapshot is committed, and it has been told.
  virtual void published(HostedTask& /*task*/) {}

  /// Calls into a plugin, under the watchdog's eye, and brings `now` up to date.
  template <class IntoPlugin>
  gale_status call(HostedTask& task, IntoPlugin into_plugin, control::Call kind = control::Call::other,
                   const gale_batch* batch = nullptr) {
    task.outcome = {};
    task.ask_to_yield(false);
    call_watch_.enter(task, kind, batch);
    const gale_status status = into_plugin();
    call_watch_.leave();
    empty_tray();
    now_ = clock().now();
    if (status == GALE_MISMATCH) [[unlikely]]
      refuse_mismatch(task);
    return status;
  }
  /// After an emit, lets up to `most` more like it go to the task's tray, if they can.
  void offer_tray(HostedTask& task, const gale_emit& emit, std::uint32_t most);
  static gale_signal next_signal(const HostedTask& task) {
    return static_cast<gale_signal>(std::countr_zero(task.signals));
  }
  /// A signal that was waiting stays so if the answer is UNAVAILABLE, or a bolt's WAITING.
  gale_status send_signal(HostedTask& task, gale_signal signal);
  void signal_all(gale_signal signal);
  /// Whether any task has a wake, alarm or signal due. If so, each must be given to `wants_poll`.
  bool take_attention();
  /// Takes the task's wake or alarm.
  bool wants_poll(HostedTask& task);

  void pause(HostedTask& task, std::string_view why);
  void end_outage(HostedTask& task);
  /// Acks a part of a tree when the dead letters that are queued now are durable.
  void ack_once_stored(const wire::Ack& ack) { acks_after_letters_.push_back(ack); }
  /// Returns how many the task has had in a row.
  std::uint32_t count_dead_letter(HostedTask& task, std::string_view cause);
  /// `size` is about its bytes. If its task has had too many in a row, this stores it and throws.
  void queue_letter(storage::DeadLetter letter, std::size_t size, std::uint32_t in_a_row);
  void store_letters();
  storage::DeadLetterStore& dead_letters() { return services_.keeping.letters; }

  /// Has the plugin hand over what changed. Throws if it cannot.
  void snapshot(HostedTask& task);
  /// Ends the closing epoch here, with the snapshots that were taken, and passes its marker on.
  void seal_epoch();
  /// Makes a call of `commit` that is due, if it can. Returns whether it did.
  bool publish_next();
  void request_rollback(const control::Rollback& rollback);

  /// Once in an incarnation; further calls do nothing.
  void send_drain();
  /// No tuple follows.
  void end(bool complete);
  void step_by(Time time) { next_step_ = std::min(next_step_, time); }

  [[nodiscard]] bool is_own_thread() const { return stepping == this; }
  /// Throws unless a task may emit now.
  void check_emit() const {
    if (!is_own_thread() || !running_) [[unlikely]]
      refuse_emit();
  }
  [[nodiscard]] bool has_letters() const { return !letters_.empty(); }
  /// No tuple of this incarnation is still to come or go.
  [[nodiscard]] bool has_ended() const { return ended_; }
  [[nodiscard]] bool is_exact() const { return is_exact_; }
  [[nodiscard]] bool is_tracking() const { return plan().guarantee == topology::Guarantee::at_least_once; }
  [[nodiscard]] bool is_resumable() const { return is_resumable_; }
  /// See control::Directive::spouts_rest. It holds for the life of the process.
  [[nodiscard]] bool spouts_rest() const { return spouts_rest_; }
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] const topology::Layout& layout() const { return services_.layout; }
  [[nodiscard]] const topology::Plan& plan() const { return services_.layout.plan(); }
  [[nodiscard]] const topology::ComponentPlan& component() const { return component_; }
  [[nodiscard]] const gale_component& plugin() const { return *plugin_; }
  [[nodiscard]] const control::Directive& directive() const { return *directive_; }
  [[nodiscard]] transport::Outlet& outlet() const { return *services_.outlet; }
  std::deque<HostedTask>& tasks() { return tasks_; }
  HostedTask& task_by_id(std::uint32_t id) { return tasks_.at(id - tasks_.front().id); }
  [[nodiscard]] routing::Outbox& outbox() const { return *outbox_; }
  routing::Router& router() { return *router_; }
  routing::TrayKeeper& tray_keeper() { return tray_keeper_; }
  Notices& notices() { return notices_; }
  metrics::Histogram& latency() { return latency_; }

 private:
  template <class Act>
  void unless_failed(Act act);
  template <class Change>
  void change_status(Change change);
  [[noreturn]] void refuse_emit() const;
  void take_directive();
  void load();
  [[nodiscard]] Data with_secrets(Value context, const topology::PluginUse& use) const;
  [[nodiscard]] Data for_task(Value context, std::uint32_t task) const;
  bool create_tasks();
  void create(HostedTask& task, const Data& context);
  /// Returns what the task has to publish again.
  std::vector<Epochs::Publication> open_state(HostedTask& task);
  [[noreturn]] void refuse_mismatch(const HostedTask& task) const;
  void take_back_tray();
  bool advance(bool others_have_work);
  void flush(bool is_idle);
  void follow_epochs();
  void report_end(bool complete);

  static inline thread_local const Executor* stepping = nullptr;

  const Services& services_;
  const std::uint32_t index_;
  const topology::ComponentPlan& component_;
  const bool is_exact_ = plan().guarantee == topology::Guarantee::exactly_once;
  const bool is_resumable_ = topology::is_resumable(plan());
  const bool has_own_thread_ = layout().chain_of(layout().executors()[index_].head).size() == 1;
  const gale_component* plugin_ = nullptr;
  const gale_checkpointing* checkpointing_ = nullptr;
  std::deque<HostedTask> tasks_;
  std::set<HostedTask*> watchers_;
  routing::Choosers choosers_;
  std::unique_ptr<routing::Outbox> outbox_;
  std::unique_ptr<routing::Router> router_;
  routing::TrayKeeper tray_keeper_;
  HostedTask* tray_holder_ = nullptr;
  std::shared_ptr<const control::Directive> directive_ = std::make_shared<control::Directive>();
  Epochs epochs_;
  LetterQueue letters_;
  std::vector<wire::Ack> acks_after_letters_;
  Notices notices_;
  CallWatch call_watch_;

  bool created_ = false;
  bool running_ = false;
  bool drain_sent_ = false;
  bool ended_ = false;
  bool end_reported_ = false;
  bool spouts_rest_ = false;
  bool publication_waits_ = false;  ///< For a poll.
  bool worked_ = false;
  bool failed_ = false;
  std::atomic<bool> closed_ = false;
  Time now_;
  Time next_step_;
  Time flushed_at_;
  Time next_flush_;  ///< At the earliest.
  Time attention_at_ = never;

  metrics::Histogram latency_;
  metrics::Counter busy_;
  metrics::Counter idle_;
  metrics::Counter blocked_;
  metrics::Counter* waiting_as_ = &idle_;

  std::atomic<bool> woken_ = false;
  std::atomic<bool> wake_on_its_way_ = false;
  mutable std::mutex mutex_;
  std::shared_ptr<const control::Directive> next_directive_;
  Status status_;
};

template <class Change>
void Executor::change_status(Change change) {
  {
    const std::scoped_lock lock(mutex_);
    change(status_);
  }
  services_.status_changed();
}

template <class Act>
void Executor::unless_failed(Act act) {
  if (failed_ || closed_) return;
  stepping = this;
  try {
    act();
  } catch (const std::exception& error) {
    failed_ = true;
    stop_run(error.what());
  }
  stepping = nullptr;
}

}  // namespace gale::executor
