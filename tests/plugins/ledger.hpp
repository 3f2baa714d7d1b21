// Components that write the life of each tree to the journal. A token names one emit of the spout.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "plugins/journal.hpp"

namespace gale::probes {

/// Emits the numbers below `count`, and handles `fail` itself. Journals "emit", "ack" and "fail".
class Ledger : public Spout {
 public:
  static void describe(Description& d) {
    d.output({"value", "token"});
    d.option<std::int64_t>("count", INT64_MAX, "Tuples over all tasks.");
    d.option<bool>("resend", true, "Send a failed tuple again.");
  }
  explicit Ledger(const Context& c)
      : journal_(c),
        next_(c.task_index()),
        stride_(c.task_count()),
        count_(c.option<std::int64_t>("count")),
        resend_(c.option<bool>("resend")),
        last_token_(std::int64_t{::getpid()} << 40U | std::int64_t{c.task_id()} << 32U) {}

  Next next(SpoutOutput& out) {
    if (next_ >= count_) return Next::finished;
    send(std::exchange(next_, next_ + stride_), out);
    return Next::more;
  }
  void ack(Id id) { journal_.write("ack", static_cast<std::int64_t>(id), take_token(id)); }
  void fail(Id id, std::string_view reason, SpoutOutput& out) {
    journal_.write("fail", static_cast<std::int64_t>(id), take_token(id), reason);
    if (resend_) send(static_cast<std::int64_t>(id), out);
  }

 private:
  void send(std::int64_t value, SpoutOutput& out) {
    tokens_[value] = ++last_token_;
    journal_.write("emit", value, last_token_);
    out.with_id(value).emit(value, last_token_);
  }
  /// 0 if the id is not pending at this task.
  std::int64_t take_token(Id id) {
    const auto pending = tokens_.extract(id);
    return pending ? pending.mapped() : 0;
  }

  Journal journal_;
  std::int64_t next_;
  std::int64_t stride_;
  std::int64_t count_;
  bool resend_;
  std::int64_t last_token_;
  std::map<Id, std::int64_t> tokens_;
};

/// A leaf. It holds each input, and a thread of its own later journals "done" for the input's token,
/// or for each in a list of them, and only then acks it.
class Witness : public Bolt {
 public:
  static void describe(Description& d) {
    d.input("token");
    d.option<Duration>("delay", std::chrono::milliseconds(2), "How long an input is held.");
  }
  explicit Witness(const Context& c)
      : journal_(c),
        token_(c.field("token")),
        delay_(c.option<Duration>("delay")),
        thread_([this](const std::stop_token& stop) { complete(stop); }) {}

  void execute(const Tuple& in, Output& /*out*/) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace_back(in.hold(), in[token_].is(GALE_LIST) ? Data(in[token_]) : Data::list({in[token_]}));
    arrived_.notify_one();
  }

 private:
  void complete(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (arrived_.wait(lock, stop, [&] { return !waiting_.empty(); })) {
      auto taken = std::exchange(waiting_, {});
      lock.unlock();
      std::this_thread::sleep_for(delay_);
      for (auto& [held, tokens] : taken) {
        for (const Value& token : tokens.items()) journal_.write("done", 0, token.integer());
        held.ack();
      }
      lock.lock();
    }
  }

  Journal journal_;
  Field token_;
  Duration delay_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::deque<std::pair<Held, Data>> waiting_;
  std::jthread thread_;
};

/// Emits the tokens of up to seven inputs as one list, anchored to each of them twice.
class Gather : public Bolt {
 public:
  static void describe(Description& d) { d.input("token").output({"token"}); }
  explicit Gather(const Context& c) : task_(c.task()), token_(c.field("token")) {}

  void execute(const Tuple& in, Output& out) {
    held_.push_back(in.hold());
    tokens_.push_back(in[token_]);
    held_.size() == 7 ? poll(out) : task_.wake_at(task_.now() + std::chrono::milliseconds(2));
  }
  void poll(Output& out) {
    if (held_.empty()) return;
    out.anchored(held_).anchored(held_).emit(Value::list(tokens_));
    for (Held& input : held_) input.ack();
    held_.clear();
    tokens_.clear();
  }

 private:
  Task task_;
  Field token_;
  std::vector<Held> held_;
  std::vector<Value> tokens_;
};

}  // namespace gale::probes
