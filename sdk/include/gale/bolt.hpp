// Bolts. Derive from gale::Bolt and define
//
//   void execute(const gale::Tuple& in, gale::Output& out);
//
// Emits are anchored to `in`, which is acked on return; an exception fails it instead. Each task is
// one instance, built from a `const gale::Context&` or from nothing, and called on one thread.
#pragma once

#include <gale/detail/adapter.hpp>
#include <gale/event_time.hpp>
#include <gale/output.hpp>
#include <gale/staging.hpp>
#include <gale/timers.hpp>
#include <gale/tuple.hpp>
#include <type_traits>

namespace gale {

class Bolt : public Component {
 public:
  /// Return false to take no input until after the next `poll`.
  static bool ready() { return true; }
  /// Follows each run of `execute` calls, before their inputs are acked: the place to write out a
  /// buffer. If it throws, it must drop the buffer: the inputs are executed again, one to a batch
  /// unless it was an outage, so that only the one at fault is failed.
  void end_batch() {}
  /// Answers Task::wake, wake_at and watch.
  void poll(Output& /*out*/) {}
  /// Called every `topology.tick.tuple.freq.secs`.
  void tick(Output& /*out*/) {}
  /// No more input may come until the held ones are settled: stop waiting for it.
  void flush(Output& /*out*/) {}
  /// The input is over. It is called again if a cycle or a recovery brings more. See Shape::accumulates.
  void finish(Output& /*out*/) {}
  /// Called in place of `finish` when a signal stops the run before its input is over.
  void stop(Output& /*out*/) {}
  /// While true after `flush`, the bolt still owes output, and checkpoints and the end wait for it.
  /// Both are called again after each `poll`.
  static bool busy() { return false; }

  /// Called before each checkpoint, the last one too: the place to emit what changed. Where there are
  /// no checkpoints, a bolt with managed state has it called at their interval and at the end.
  void checkpoint(Output& /*out*/) {}
  /// See timers.hpp.
  void timer(const Key& /*key*/, Millis /*time*/, Output& /*out*/) {}
  /// See event_time.hpp.
  void event_timer(const Key& /*key*/, Millis /*time*/, Output& /*out*/) {}
  /// Publishes staged bytes durably, unless that was done before; see staging.hpp. Return false to be
  /// called again after the next `poll`.
  static bool commit(const Commit& /*commit*/) {
    throw Fatal("a bolt that stages output must define `commit`");
  }
};

namespace detail {

template <class T>
class BoltInstance {
 public:
  BoltInstance(gale_host* host, const Context& context)
      : host_(host),
        out_(host, context.find_stream("default")),
        stores_(open_stores(context)),
        timers_(stores_.find<WallTimers>()),
        event_timers_(stores_.find<EventTimers>()),
        bolt_(construct<T>(Context(host, context.facts(), &stores_))) {
    stores_.end_call();
    if (!std::is_same_v<decltype(&T::end_batch), decltype(&Bolt::end_batch)>) stores_.expect_whole_undos();
  }

  static Description presumptions() {
    Description description;
    if (!std::is_same_v<decltype(&T::finish), decltype(&Bolt::finish)>) description.note_finish();
    return description;
  }

  gale_status execute(const gale_batch& batch) {
    return with_stores([&] {
      const gale_status status = guarded(host_, [&] { return execute_rows(batch); });
      if (status == GALE_FATAL) return status;
      if (status != GALE_OK) stores_.undo(host_->row);
      const gale_status ended = guarded(host_, [&] {
        bolt_.end_batch();
        return GALE_OK;
      });
      if (ended == GALE_OK) return status;
      stores_.undo(0);
      at_row(GALE_WHOLE_BATCH);
      return ended;
    });
  }

  gale_status poll() {
    return attempt([&] {
      if (timers_ != nullptr) timers_->note_poll();
      bolt_.poll(out_);
      if (timers_ != nullptr) fire_timers(Task(host_).wall_time());
      return GALE_OK;
    });
  }

  gale_status signal(std::uint32_t signal) {
    return attempt([&] {
      if (signal == GALE_SIGNAL_TICK) bolt_.tick(out_);
      if (signal == GALE_SIGNAL_FLUSH) bolt_.flush(out_);
      if (signal == GALE_SIGNAL_FINISH) return finish();
      if (signal == GALE_SIGNAL_WATERMARK && !fire_event_timers()) return GALE_WAITING;
      if (signal == GALE_SIGNAL_STOP) bolt_.stop(out_);
      if (signal == GALE_SIGNAL_CHECKPOINT) bolt_.checkpoint(out_);
      return signal == GALE_SIGNAL_FLUSH && bolt_.busy() ? GALE_WAITING : GALE_OK;
    });
  }

  gale_status snapshot() {
    return guarded(host_, [&] {
      stores_.save();
      return GALE_OK;
    });
  }

  gale_status commit(const gale_commit& commit) {
    return guarded(host_, [&] {
      return bolt_.commit({commit.rank, commit.epoch, {commit.output.data, commit.output.size}})
                 ? GALE_OK
                 : GALE_WAITING;
    });
  }

 private:
  static Stores open_stores(const Context& context) {
    const Description shape = shape_of<T, BoltInstance>(context);
    Stores stores(context, shape);
    if (shape.is_committing()) stores.add("", std::make_unique<StagedBytes>(context));
    return stores;
  }

  template <class Call>
  gale_status with_stores(Call call) {
    stores_.begin_call();
    const gale_status status = call();
    stores_.end_call();
    return status;
  }

  /// If the call throws, managed state is put back to where it was before the row at fault.
  template <class Call>
  gale_status attempt(Call call) {
    return with_stores([&] {
      at_row(0);
      const gale_status status = guarded(host_, call);
      if (status != GALE_OK && status != GALE_WAITING) stores_.undo(host_->row);
      return status;
    });
  }

  /// Each counts as a row. Returns false if some are left, and then asks for a poll.
  template <class Fire>
  bool fire_until(TimerTable& timers, Millis until, Fire fire) {
    for (int fired = 0; fired < 1024 && !out_.should_yield(); ++fired) {
      at_row(host_->row + 1);
      if (!timers.fire_next(until, fire)) return true;
    }
    host_->wake(host_);
    return false;
  }

  bool fire_timers(Millis until) {
    return fire_until(*timers_, until, [&](const Key& key, Millis time) { bolt_.timer(key, time, out_); });
  }

  bool fire_event_timers() {
    return event_timers_ == nullptr ||
           fire_until(*event_timers_, event_timers_->watermark(),
                      [&](const Key& key, Millis time) { bolt_.event_timer(key, time, out_); });
  }

  /// Timers that are set for later than the last one that was waiting do not fire, or there might be no end.
  gale_status finish() {
    if (!fire_event_timers()) return GALE_WAITING;
    if (timers_ != nullptr) {
      if (!finishing_until_) finishing_until_ = timers_->latest();
      if (!fire_timers(*finishing_until_)) return GALE_WAITING;
    }
    bolt_.finish(out_);
    finishing_until_.reset();
    return GALE_OK;
  }

  gale_status execute_rows(const gale_batch batch) {
    at_row(0);
    for (std::uint32_t row = 0; row < batch.rows;) {
      const std::uint32_t end = std::min(batch.rows, row + Store::rows_ahead);
      stores_.look_ahead(batch, row, end);
      while (row < end) {
        if (!bolt_.ready()) return GALE_WAITING;
        bolt_.execute(Tuple(host_, batch, row), out_);
        at_row(++row);
        if (out_.should_yield()) return GALE_OK;
      }
    }
    return GALE_OK;
  }
  void at_row(std::uint32_t row) { __atomic_store_n(&host_->row, row, __ATOMIC_RELAXED); }

  gale_host* host_;
  Output out_;
  Stores stores_;
  WallTimers* timers_;
  EventTimers* event_timers_;
  std::optional<Millis> finishing_until_;
  T bolt_;
};

}  // namespace detail

/// The entry for GALE_PLUGIN that offers T as the bolt `name`.
template <std::derived_from<Bolt> T>
gale_component bolt(const char* name) {
  using Instance = detail::BoltInstance<T>;
  gale_component entry = detail::component<T, Instance>(name, GALE_BOLT);
  entry.execute = [](void* self, const gale_batch* batch) {
    return static_cast<Instance*>(self)->execute(*batch);
  };
  entry.poll = [](void* self) { return static_cast<Instance*>(self)->poll(); };
  entry.signal = [](void* self, std::uint32_t signal) {
    return static_cast<Instance*>(self)->signal(signal);
  };
  entry.extension = detail::extension_of<Instance>;
  return entry;
}

}  // namespace gale
