#include "bolt.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

namespace gale::shell {
namespace {

/// Without a limit, a script that dies of every input would be restarted for each attempt at each.
constexpr int most_losses_before_an_ack = 100;

InputId input_id(Value id) {
  if (id.is(GALE_INT)) return id.integer();
  const std::string_view text = id.text();
  InputId parsed = no_input;
  return std::from_chars(text.begin(), text.end(), parsed).ptr == text.end() ? parsed : no_input;
}

}  // namespace

ShellBolt::ShellBolt(const Context& context)
    : task_(context.task()),
      timeout_(context.facts()["timeout"].integer()),
      tracked_(context.facts()["guarantee"].text() != "at-most-once"),
      exactly_once_(context.facts()["guarantee"] == "exactly-once"),
      emitter_(context),
      backlog_(timeout_, tracked_),
      child_(context) {
  for (const Input& input : context.inputs()) {
    origins_.push_back(R"("comp":)" + kit::to_json(input.component) + R"(,"stream":)" +
                       kit::to_json(input.stream) + R"(,"task":)");
  }
  const std::int64_t nanoseconds = context.facts()["tick"].integer();
  constexpr std::int64_t second = std::nano::den;
  const Value period = nanoseconds % second == 0 ? Value(nanoseconds / second)
                                                 : Value(static_cast<double>(nanoseconds) / second);
  tick_ = R"("comp":"__system","stream":"__tick","task":-1,"tuple":[)" + kit::to_json(period) + "]";
}

void ShellBolt::execute(const Tuple& in, Output& /*out*/) {
  if (child_.stopped()) child_.start();
  members_.assign(origins_[in.input()]).append(std::to_string(in.source_task())).append(R"(,"tuple":)");
  kit::append_json(members_, Value::list(in.values()));
  backlog_.add(in.hold_queued(), members_);
}

void ShellBolt::end_batch() { send(task_.now()); }

void ShellBolt::tick(Output& /*out*/) {
  if (!child_.listening()) return;
  backlog_.send_tick(child_.outbox(), tick_);
  send(task_.now());
}

void ShellBolt::flush(Output& /*out*/) {
  if (!exactly_once_ || !std::exchange(acked_since_flush_, false) || !child_.listening()) return;
  backlog_.send_heartbeat(child_.outbox());
  send(task_.now());
}

/// A child may emit after its last ack, for a tick or, without tracking, with no ack at all. No held
/// input keeps the run open for that, so this waits in place, for less than would count as stuck.
void ShellBolt::finish(Output& out) {
  const Time deadline = task_.now() + timeout_ * 9 / 10;
  const auto answer_due = [&] { return child_.greeting() || backlog_.heartbeat_due(); };
  while (answer_due() || backlog_.child_may_be_working()) {
    if (task_.now() >= deadline) {
      task_.log(GALE_WARNING, "the input is over, and the child is still busy; not waiting for it");
      return;
    }
    // Whether it is still working or just never acks, only its leaving can tell.
    if (!answer_due()) child_.dismiss();
    child_.wait(deadline);
    poll(out);
  }
}

void ShellBolt::poll(Output& out) {
  const Time now = task_.now();
  const bool dismissed = child_.dismissed();
  const auto handler = [&](std::string_view command, Value message) { receive(command, message, out, now); };
  if (const std::optional<Child::Loss> loss = child_.poll(out, std::cref(handler))) {
    const bool involved = backlog_.child_lost(loss->reason());
    if (!dismissed) recover(*loss, involved);
    if (dismissed && !backlog_.empty()) child_.start();
  }
  if (now >= next_round_) {
    const Duration round = std::min<Duration>(std::chrono::seconds(1), timeout_ / 4);
    next_round_ = now + round;
    backlog_.age(round);  // Time without polls does not count, as it does not for Gale's timeouts.
    if (child_.listening() && !backlog_.heartbeat_due()) backlog_.send_heartbeat(child_.outbox());
  }
  task_.wake_at(next_round_);
  send(now);
}

void ShellBolt::recover(const Child::Loss& loss, bool input_involved) {
  if (!ever_acked_ && tracked_ && ++losses_ == most_losses_before_an_ack) {
    throw Fatal("gave up after " + std::to_string(losses_) + " starts without an ack: " + loss.reason());
  }
  if (input_involved) child_.forgive();  // The input's attempts bound these.
  child_.restart(loss);
}

void ShellBolt::send(Time now) {
  if (child_.listening()) {
    if (const std::optional<Time> again = backlog_.send(child_.outbox(), now)) task_.wake_at(*again);
  }
  child_.flush(backlog_.heartbeat_due() || (child_.dismissed() && !backlog_.empty()));
}

void ShellBolt::receive(std::string_view command, Value message, const Output& out, Time now) {
  if (command == "emit") {
    emit(message, out, now);
  } else if (command == "sync") {
    backlog_.heartbeat_answered(now);
  } else if (command == "ack") {
    child_.take_error();
    if (Held input = backlog_.take(input_id(message["id"]), now)) {
      input.ack();
      ever_acked_ = acked_since_flush_ = true;
      child_.forgive();
    }
  } else if (command == "fail") {
    const std::string error = child_.take_error();
    const InputId id = input_id(message["id"]);
    if (Held input = backlog_.take(id, now)) {
      backlog_.note_failed(id);
      input.fail(error.empty() ? "the child failed it" : error);
    }
  }
}

void ShellBolt::emit(Value message, const Output& out, Time now) {
  const Value named = message["anchors"];
  std::vector<std::uint64_t> handles;
  anchors_.clear();
  for (const Value& anchor : named.is(GALE_LIST) ? named.items() : Values(&named, named.is_null() ? 0 : 1)) {
    const InputId id = input_id(anchor);
    // Gale drops what is anchored to a failed attempt, but the handle of this one is gone.
    if (exactly_once_ && backlog_.has_failed(id)) {
      Emitter::drop(message, child_);
      return;
    }
    if (const std::uint64_t handle = backlog_.anchor(id, now); handle != 0) {
      handles.push_back(handle);
      anchors_.push_back(id);
    } else if (tracked_ && id != no_input && !std::exchange(warned_of_anchor_, true)) {
      task_.log(GALE_WARNING, "the child anchored to an input that is already settled, which tracks nothing");
    }
  }
  const auto refuse = [&](const char* why, void (Held::*verdict)(std::string_view)) {
    if (anchors_.empty()) anchors_.push_back(backlog_.in_hand());
    if (anchors_.front() == no_input) task_.log(GALE_ERROR, std::string("an emit was dropped: ") + why);
    for (const InputId id : anchors_) (backlog_.withdraw(id).*verdict)(why);
  };
  try {
    const Output untied = out.unanchored();
    emitter_.emit(message, handles.empty() ? untied : untied.anchored_handles(std::move(handles)), child_);
  } catch (const Fatal&) {
    throw;
  } catch (const Reject& refusal) {
    refuse(refusal.what(), &Held::reject);
  } catch (const std::runtime_error& refusal) {
    refuse(refusal.what(), &Held::fail);
  }
}

}  // namespace gale::shell
