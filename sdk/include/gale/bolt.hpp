// Bolts. Derive from gale::Bolt and define
//
//   void execute(const gale::Tuple& in, gale::Output& out);
//
// Emits are anchored to `in`, which is acked on return; an exception fails it instead. Each task is
// one instance, built from a `const gale::Context&` or from nothing, and called on one thread.
#pragma once

#include <gale/detail/adapter.hpp>
#include <gale/output.hpp>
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
};

namespace detail {

template <class T>
class BoltInstance {
 public:
  BoltInstance(gale_host* host, const Context& context)
      : host_(host), out_(host, context.find_stream("default")), bolt_(construct<T>(context)) {}

  static Description presumptions() {
    Description description;
    description.accumulates(!std::is_same_v<decltype(&T::finish), decltype(&Bolt::finish)>);
    return description;
  }

  gale_status execute(const gale_batch& batch) {
    const gale_status status = guarded(host_, [&] { return execute_rows(batch); });
    if (status == GALE_FATAL) return status;
    const gale_status ended = guarded(host_, [&] {
      bolt_.end_batch();
      return GALE_OK;
    });
    if (ended == GALE_OK) return status;
    at_row(GALE_WHOLE_BATCH);
    return ended;
  }

  gale_status poll() {
    return guarded(host_, [&] {
      bolt_.poll(out_);
      return GALE_OK;
    });
  }

  gale_status signal(std::uint32_t signal) {
    return guarded(host_, [&] {
      if (signal == GALE_SIGNAL_TICK) bolt_.tick(out_);
      if (signal == GALE_SIGNAL_FLUSH) bolt_.flush(out_);
      if (signal == GALE_SIGNAL_FINISH) bolt_.finish(out_);
      if (signal == GALE_SIGNAL_STOP) bolt_.stop(out_);
      return GALE_OK;
    });
  }

 private:
  gale_status execute_rows(const gale_batch batch) {
    at_row(0);
    for (std::uint32_t row = 0; row < batch.rows;) {
      if (!bolt_.ready()) return GALE_WAITING;
      bolt_.execute(Tuple(host_, batch, row), out_);
      at_row(++row);
      if (out_.should_yield()) break;
    }
    return GALE_OK;
  }
  void at_row(std::uint32_t row) { __atomic_store_n(&host_->row, row, __ATOMIC_RELAXED); }

  gale_host* host_;
  Output out_;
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
  return entry;
}

}  // namespace gale
