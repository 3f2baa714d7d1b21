#include "emitter.hpp"

#include <algorithm>
#include <utility>

namespace gale::shell {
namespace {

void answer(Child& child, std::span<const std::uint32_t> tasks) {
  std::string list = "[";
  for (const std::uint32_t task : tasks) list += (list.size() > 1 ? "," : "") + std::to_string(task);
  child.send(list += ']');
}

std::uint32_t task_id(Value task) {
  if (task.is(GALE_INT) && std::in_range<std::uint32_t>(task.integer())) {
    return static_cast<std::uint32_t>(task.integer());
  }
  throw Reject("the child emitted to " + kit::to_json(task) + ", which is not a task id");
}

bool is_direct(Value message) { return !message["task"].is_null() && message["task"] != Value(0); }
bool awaits_answer(Value message) { return !is_direct(message) && message["need_task_ids"] != Value(false); }

}  // namespace

Emitter::Emitter(const Context& context) {
  for (const Value& stream : context.facts()["streams"].items()) streams_.emplace_back(stream["name"].text());
}

void Emitter::emit(Value message, const Output& out, Child& child) const {
  try {
    const Value tuple = message["tuple"];
    if (!tuple.is(GALE_LIST)) throw Reject("the child emitted a `tuple` that is not a list");
    Output routed = out.to(stream_named(message["stream"]));
    if (awaits_answer(message)) {
      answer(child, routed.emit_and_list_targets(tuple.items()));
    } else {
      routed.to_task(is_direct(message) ? task_id(message["task"]) : 0).emit_values(tuple.items());
    }
  } catch (...) {
    drop(message, child);
    throw;
  }
}

void Emitter::drop(Value message, Child& child) {
  if (awaits_answer(message)) answer(child, {});
}

Stream Emitter::stream_named(Value name) const {
  if (name.is_null()) name = "default";
  const auto found = std::ranges::find(streams_, name, [](const std::string& known) { return Value(known); });
  if (found == streams_.end()) {
    throw Reject("the child emitted to the stream " + kit::to_json(name) +
                 ", which the options `fields` and `streams` do not declare");
  }
  return {static_cast<std::uint32_t>(found - streams_.begin())};
}

}  // namespace gale::shell
