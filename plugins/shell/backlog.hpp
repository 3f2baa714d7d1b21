// A shell bolt's unsettled inputs: which the child has read, what to send next, and which to blame when
// the child is lost. A state machine with no I/O, used on the task's thread.
//
// 1. Ids rise in the order of sending, and the child reads in that order.
// 2. An input is *read* once the child answers a heartbeat sent behind it, or names a later input.
//    Only then does its timeout run.
// 3. A heartbeat follows every input, so the first unread one is the one in the child's hands. While the
//    child settles each input before it takes the next, its acks say as much, and heartbeats are spaced.
// 4. A child that is lost while it holds other inputs could have died of any of them. None is blamed:
//    these *suspects* are sent again one by one, more slowly after each loss, until one stands alone.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <gale/description.hpp>
#include <gale/task.hpp>
#include <gale/tuple.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace gale::shell {

using InputId = std::uint64_t;
/// The id of heartbeats and ticks.
inline constexpr InputId no_input = 0;

class Backlog {
 public:
  /// Unless `tracked`, an input is acked as soon as it is read.
  Backlog(Duration timeout, bool tracked) : timeout_(timeout), tracked_(tracked) {}

  /// `members` is the input's message less its id: `"comp":...,"tuple":[...]`.
  void add(Held held, std::string_view members);
  /// Appends the inputs that may go now. Returns when to call again, if one has to wait.
  std::optional<Time> send(std::string& outbox, Time now);
  /// Appends a tick, given as for `add`, unless the child is far behind with them.
  void send_tick(std::string& outbox, std::string_view members);
  void send_heartbeat(std::string& outbox);

  void heartbeat_answered(Time now);
  /// Notes that the child has named the input. Returns its Held::handle, or 0 if it is settled.
  std::uint64_t anchor(InputId id, Time now);
  /// Notes that the child is done with the input, and gives it up; empty if it is settled.
  Held take(InputId id, Time now);
  /// Gives up an input that the child may still be working on, to be failed.
  Held withdraw(InputId id);
  void note_failed(InputId id);
  /// Whether it is among the last inputs that were withdrawn, or that the present child failed.
  [[nodiscard]] bool has_failed(InputId id) const { return failed_.contains(id); }
  /// The input that the child is working on, or `no_input`.
  [[nodiscard]] InputId in_hand() const;

  /// Fails the input to blame, if that is clear, and readies the others for a new child. False if no
  /// input can have had a part in it.
  bool child_lost(std::string_view reason);
  /// Forgets inputs that timed out, and keeps waiting suspects from doing so. Call it a few times per
  /// timeout, and at least once a second.
  void age(Duration passed);

  [[nodiscard]] bool empty() const { return inputs_.empty(); }
  /// Enough is queued for the child.
  [[nodiscard]] bool full() const { return full_; }
  [[nodiscard]] bool heartbeat_due() const { return !heartbeats_.empty(); }
  /// Without tracking: the child has read inputs that it has not acked or failed.
  [[nodiscard]] bool child_may_be_working() const { return unanswered_ > 0; }

 private:
  struct Input {
    Held held;
    std::string message;
    std::optional<Duration> read_at;  ///< On `clock_`, by this child or an earlier one.
    bool suspect = false;
  };
  using Inputs = std::map<InputId, Input>;

  static constexpr Duration first_spacing = std::chrono::milliseconds(2);

  void mark_read(InputId last, Time now);
  Held remove(InputId id);
  void count_unread(const Input& input, int change);
  [[nodiscard]] std::optional<Time> turn_of(InputId next) const;
  InputId find_culprit();

  Duration timeout_;
  bool tracked_;
  Inputs inputs_;
  InputId last_added_ = no_input;
  std::int64_t unread_ = 0;
  std::int64_t unread_bytes_ = 0;
  bool full_ = false;
  Duration clock_{};  ///< The sum of what `age` was given.

  // About the present child.
  InputId last_sent_ = no_input;
  InputId last_read_ = no_input;
  Time last_read_time_;
  std::deque<InputId> heartbeats_;  ///< For each one not answered, the input before it.
  std::set<InputId> failed_;
  bool probed_ = false;
  std::uint64_t settled_promptly_ = 0;  ///< In a row.
  std::uint64_t unanswered_ = 0;

  // About the suspects.
  Duration spacing_ = first_spacing;
  InputId accused_ = no_input;  ///< The one that was in hand.
};

}  // namespace gale::shell
