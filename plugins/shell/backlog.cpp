#include "backlog.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "frames.hpp"

namespace gale::shell {
namespace {

constexpr std::int64_t window = 256;
constexpr std::int64_t window_bytes = 1 << 20;
constexpr std::uint64_t prompt_enough = 256;
constexpr std::size_t remembered_failures = 1 << 16;
constexpr int inputs_per_heartbeat = 64;
/// Longer than a child takes to die, so that the accused is not sent to one that is already dying.
constexpr Duration quiet_before_accused = std::chrono::milliseconds(250);

void append_tuple(std::string& out, InputId id, std::string_view members) {
  out.append(R"({"id":")").append(std::to_string(id)).append("\",").append(members);
  out.append("}").append(end_of_message);
}

}  // namespace

void Backlog::add(Held held, std::string_view members) {
  Input& input = inputs_.emplace_hint(inputs_.end(), ++last_added_, Input{std::move(held)})->second;
  input.message.reserve(members.size() + 40);
  append_tuple(input.message, last_added_, members);
  count_unread(input, 1);
}

void Backlog::count_unread(const Input& input, int change) {
  unread_ += change;
  unread_bytes_ += change * std::ssize(input.message);
  // Refilling only once half is gone keeps the writes large.
  const int share = full_ ? 2 : 1;
  full_ = unread_ >= window / share || unread_bytes_ >= window_bytes / share;
}

std::optional<Time> Backlog::send(std::string& outbox, Time now) {
  // A child that dies before it answers this one has died of no input.
  if (!std::exchange(probed_, true)) send_heartbeat(outbox);
  const int group = settled_promptly_ >= prompt_enough ? inputs_per_heartbeat : 1;
  int grouped = 0;
  std::optional<Time> turn;
  for (auto next = inputs_.upper_bound(last_sent_); next != inputs_.end(); ++next) {
    turn = turn_of(next->first);
    if (turn > now) break;
    outbox += next->second.message;
    last_sent_ = next->first;
    if (++grouped % group == 0) send_heartbeat(outbox);
  }
  if (grouped % group != 0) send_heartbeat(outbox);
  return turn > now && turn != Time::max() ? turn : std::nullopt;
}

/// When an input may be sent, if it follows a suspect.
std::optional<Time> Backlog::turn_of(InputId next) const {
  const auto previous = inputs_.find(last_sent_);
  if (previous == inputs_.end() || !previous->second.suspect) return std::nullopt;
  if (last_sent_ > last_read_) return Time::max();
  return last_read_time_ + (next == accused_ ? std::max(spacing_, quiet_before_accused) : spacing_);
}

void Backlog::send_tick(std::string& outbox, std::string_view members) {
  if (std::ssize(heartbeats_) > 2 * window) return;
  append_tuple(outbox, no_input, members);
  send_heartbeat(outbox);
}

void Backlog::send_heartbeat(std::string& outbox) {
  append_tuple(outbox, no_input, R"("comp":null,"stream":"__heartbeat","task":-1,"tuple":[])");
  heartbeats_.push_back(last_sent_);
}

void Backlog::heartbeat_answered(Time now) {
  if (heartbeats_.empty()) return;
  mark_read(heartbeats_.front(), now);
  heartbeats_.pop_front();
}

void Backlog::mark_read(InputId last, Time now) {
  if (last <= last_read_) return;
  for (auto next = inputs_.upper_bound(last_read_); next != inputs_.end() && next->first <= last;) {
    Input& input = next->second;
    count_unread(input, -1);
    settled_promptly_ = 0;
    if (tracked_) {
      input.held.touch();
      input.read_at = clock_;
      ++next;
    } else {
      input.held.ack();
      ++unanswered_;
      next = inputs_.erase(next);
    }
  }
  last_read_ = last;
  last_read_time_ = now;
}

std::uint64_t Backlog::anchor(InputId id, Time now) {
  if (id == no_input || id > last_sent_) return 0;
  mark_read(id - 1, now);
  const auto found = inputs_.find(id);
  return found == inputs_.end() ? 0 : found->second.held.handle();
}

Held Backlog::take(InputId id, Time now) {
  if (id == no_input || id > last_sent_) return {};
  Held held = remove(id);
  if (id > last_read_) {
    ++settled_promptly_;
    mark_read(id, now);
  } else if (unanswered_ > 0) {
    --unanswered_;
  }
  return held;
}

Held Backlog::withdraw(InputId id) {
  note_failed(id);
  return remove(id);
}

void Backlog::note_failed(InputId id) {
  if (id != no_input) failed_.insert(id);
  if (failed_.size() > remembered_failures) failed_.erase(failed_.begin());
}

Held Backlog::remove(InputId id) {
  const auto found = inputs_.find(id);
  if (found == inputs_.end()) return {};
  if (id > last_read_) count_unread(found->second, -1);
  Held held = std::move(found->second.held);
  inputs_.erase(found);
  return held;
}

InputId Backlog::in_hand() const {
  const auto first = inputs_.upper_bound(last_read_);
  if (first == inputs_.end() || first->first > last_sent_) return no_input;
  const bool reached = heartbeats_.empty() || heartbeats_.front() >= first->first;
  return reached ? first->first : no_input;
}

/// If it cannot tell, it returns `no_input` and marks the suspects.
InputId Backlog::find_culprit() {
  const InputId current = in_hand();
  const auto held = std::distance(inputs_.begin(), inputs_.upper_bound(last_read_));
  InputId culprit = no_input;
  if (current != no_input && (held == 0 || current == accused_)) culprit = current;
  if (current == no_input && held == 1) culprit = inputs_.begin()->first;

  const bool unclear = culprit == no_input && held > 0;
  const bool again = unclear && inputs_.begin()->second.suspect;
  spacing_ = again ? std::min(spacing_ * 4, timeout_) : first_spacing;
  accused_ = unclear ? current : no_input;
  for (auto& [id, input] : inputs_) input.suspect = unclear && (id <= last_read_ || id == current);
  return culprit;
}

bool Backlog::child_lost(std::string_view reason) {
  const bool involved = in_hand() != no_input || (!empty() && inputs_.begin()->first <= last_read_);
  if (involved) withdraw(find_culprit()).fail(reason);

  for (const auto& [id, input] : inputs_) {
    if (id <= last_read_) count_unread(input, 1);
  }
  last_sent_ = last_read_ = no_input;
  heartbeats_.clear();
  failed_.clear();
  probed_ = false;
  settled_promptly_ = unanswered_ = 0;
  age({});
  return involved;
}

void Backlog::age(Duration passed) {
  clock_ += passed;
  const Duration read_before = clock_ - timeout_ - std::chrono::seconds(2);  // Gale has failed these.
  while (!empty() && inputs_.begin()->first <= last_read_ && inputs_.begin()->second.read_at < read_before) {
    withdraw(inputs_.begin()->first).fail("the child neither acked nor failed it");
  }
  for (auto waiting = inputs_.upper_bound(last_read_); waiting != inputs_.end(); ++waiting) {
    if (waiting->second.read_at) waiting->second.held.touch();
  }
}

}  // namespace gale::shell
