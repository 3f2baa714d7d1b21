#include "spout.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace gale::shell {
namespace {

constexpr Duration shortest_idle_pause = std::chrono::milliseconds(1);
constexpr Duration longest_idle_pause = std::chrono::milliseconds(16);

}  // namespace

void ShellSpout::plan(const Context& context, Shape& shape) {
  plan_options(context, shape);
  if (!context.has("fields") && !context.has("streams")) {
    throw std::invalid_argument(
        "a shell spout needs the option 'fields' or 'streams', to name what it emits");
  }
}

void ShellSpout::activate() {
  active_ = true;
  queue({"activate"});
}

void ShellSpout::deactivate() {
  active_ = false;
  queue({"deactivate"});
}

void ShellSpout::ack(Id id) {
  if (std::optional<std::string> json = ids_.settled(id, false)) queue({"ack", std::move(*json)});
}

void ShellSpout::fail(Id id, std::string_view /*reason*/, SpoutOutput& /*out*/) {
  may_resend_ = true;
  if (std::optional<std::string> json = ids_.settled(id, true)) queue({"fail", std::move(*json)});
}

Data ShellSpout::source(Id id) const {
  const std::string* json = ids_.json_of(id);
  return json == nullptr ? Data() : Data::map({{"id", kit::JsonReader().parse(*json)}});
}

void ShellSpout::queue(Command command) {
  if (!child_.stopped()) queued_.push_back(std::move(command));
  task_.wake();
}

void ShellSpout::poll(SpoutOutput& out) {
  const auto handler = [&](std::string_view command, Value message) { receive(command, message, out); };
  if (std::optional<Child::Loss> loss = child_.poll(out, std::cref(handler))) {
    ids_.child_lost();
    queued_.clear();
    open_.reset();
    loss_ = std::move(loss);
  }
  if (loss_ && active_) restart_if_needed();
  if (!open_ && !queued_.empty() && child_.listening()) {
    open(queued_.front());
    queued_.pop_front();
  }
  child_.flush(open_.has_value());
}

/// A new child starts over, so one that had finished is replaced only if a tuple is left to resend.
void ShellSpout::restart_if_needed() {
  if (finished_ && loss_->deliberate) may_resend_ = false;
  if (!wants_next()) return;
  child_.restart(*std::exchange(loss_, std::nullopt));
  finished_ = false;
  queue({"activate"});
}

Next ShellSpout::next(SpoutOutput& /*out*/) {
  if (!wants_next()) return Next::finished;
  if (busy() || !child_.listening()) return Next::waiting;
  if (idle_pause_ > Duration::zero() && task_.now() < idle_until_) {
    task_.wake_at(idle_until_);
  } else {
    open({"next"});
    child_.flush(true);
  }
  return Next::waiting;
}

void ShellSpout::open(const Command& command) {
  child_.outbox().append(R"({"command":")").append(command.name).append(R"(","id":)").append(command.id);
  child_.send("}");
  open_ = command.name;
  emitted_ = false;
}

void ShellSpout::close() {
  if (std::exchange(open_, std::nullopt) != "next") return;
  if (emitted_) {
    idle_pause_ = Duration::zero();
    return;
  }
  idle_pause_ = std::clamp(idle_pause_ * 2, shortest_idle_pause, longest_idle_pause);
  idle_until_ = task_.now() + idle_pause_;
  // A failure that came while this `next` was open is still news to the child.
  may_resend_ = std::ranges::any_of(queued_, [](const Command& command) { return command.name == "fail"; });
}

void ShellSpout::receive(std::string_view command, Value message, SpoutOutput& out) {
  if (command == "emit") {
    emit(message, out);
  } else if (command == "sync") {
    child_.take_error();
    close();
  } else if (command == "finish") {
    finished_ = true;
  } else {
    throw Reject("a spout has no such command");
  }
}

void ShellSpout::emit(Value message, SpoutOutput& out) {
  emitted_ = true;
  const Value own_id = message["id"];
  const Id id = own_id.is_null() ? SpoutIds::untracked : ids_.emitted(kit::to_json(own_id));
  try {
    emitter_.emit(message, own_id.is_null() ? out.unanchored() : out.with_id(id), child_);
  } catch (const Reject& refusal) {
    out.discard(id, message["tuple"], refusal.what());
  }
}

}  // namespace gale::shell
