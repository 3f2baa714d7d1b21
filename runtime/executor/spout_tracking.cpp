#include <gale/kit/key_hash.hpp>

#include "base/error.hpp"
#include "executor/spout_executor.hpp"

namespace gale::executor {
namespace {

using routing::values_of;

/// The value itself if a tuple may have it; otherwise enough of it to know it by.
Data within_limits(const Value& value) {
  try {
    wire::packed_size({&value, 1});
    return value;
  } catch (const Reject&) {
    if (!value.is(GALE_STRING) && !value.is(GALE_BYTES)) return {};
    return gale_value{value.type, 1024, value.as};
  }
}

}  // namespace

void SpoutExecutor::install_host_calls(HostedTask& task) {
  static constexpr auto self = [](gale_host* host) -> SpoutExecutor& {
    return static_cast<SpoutExecutor&>(HostedTask::of(host).owner);
  };
  static constexpr auto source = [](gale_host* host) -> Source& {
    return self(host).source_of(HostedTask::of(host).id);
  };
  task.emit = [](gale_host* host, const gale_emit* request) {
    return HostedTask::of(host).answer([&] { self(host).emit(source(host), *request); });
  };
  task.discard = [](gale_host* host, std::uint64_t id, const gale_value* record, gale_text why) {
    self(host).discard(source(host), id, Data::map({{"record", within_limits(*record)}}),
                       {why.data, why.size});
  };
}

void SpoutExecutor::resend(Source& source, std::uint32_t slot) {
  const Tree& tree = source.trees[slot];
  const gale_emit emit{.size = sizeof emit,
                       .stream = tree.stream,
                       .direct_task = tree.direct_task,
                       .rows = 1,
                       .width = static_cast<std::uint32_t>(component().streams[tree.stream].fields.size()),
                       .values = tree.copy.values};
  try {
    launch(source, slot, emit);
  } catch (const Reject& reject) {
    refuse(source, tree.has_id ? std::optional(tree.id) : std::nullopt, emit, reject.what());
    source.trees.release(slot);
  } catch (const Error& error) {
    throw Error("{}: {}", source.task->name, error.what());
  }
}

bool SpoutExecutor::launch_overflow(Source& source) {
  bool launched = false;
  while (!source.overflow.empty() && source.trees.count() < max_pending_ && !outbox().is_blocked()) {
    resend(source, source.trees.adopt(source.overflow.front()));
    source.overflow.pop_front();
    launched = true;
  }
  return launched;
}

void SpoutExecutor::accept(wire::Kind kind, const wire::Frame& frame) {
  wire::Reader body = wire::body_of(frame);
  if (kind == wire::Kind::completed) {
    complete(body);
  } else if (kind == wire::Kind::letter) {
    accept_letter(body);
  } else if (kind == wire::Kind::locate) {
    answer_locate(frame);
  } else {
    const auto root = body.get<wire::Root>();
    Source& source = source_of(wire::task_of(root));
    if (Tree* tree = source.trees.find(root)) fail(source, *tree, body.rest(), true);
  }
}

[[gnu::flatten]] void SpoutExecutor::complete(wire::Reader roots) {
  const Time arrived = clock().now();
  while (!roots.rest().empty()) {
    const auto root = roots.get<wire::Root>();
    Source& source = source_of(wire::task_of(root));
    const Tree* tree = source.trees.find(root);
    if (tree == nullptr) continue;
    if (tree->has_id) source.acked.push_back(tree->id);
    latency().record(arrived - tree->sent_at);
    source.task->counters.acked.add();
    if (!letter_counts_.empty()) letter_counts_.erase(root);
    source.trees.release(wire::slot_of(root));
  }
}

void SpoutExecutor::fail(Source& source, Tree& tree, std::string_view cause, bool uses_attempt) {
  const Time due = uses_attempt ? clock().now() + backoff(++tree.failures, longest_backoff) : now();
  source.failures.emplace(due,
                          Failure{wire::slot_of(tree.root), plugin_resends(tree) ? std::string(cause) : ""});
  source.task->counters.failed.add();
  letter_counts_.erase(tree.root);
  tree.root = 0;
}

void SpoutExecutor::accept_letter(wire::Reader body) {
  const auto head = body.get<wire::Letter>();
  Source& source = source_of(wire::task_of(head.ack.root));
  // If the tree has failed meanwhile, its next attempt brings the letter again.
  const Tree* tree = source.trees.find(head.ack.root);
  if (tree == nullptr) return;

  const std::string_view reason = body.take(head.reason_size);
  const Values tuple = decoder_.decode(body.rest());
  storage::DeadLetter letter = letter_for(layout(), head.task, head.edge, tuple, reason);
  letter.attempts = head.attempts != 0 ? head.attempts : tree->failures + 1;
  if (tree->has_id) letter.source = locate(source, tree->id);
  const std::uint64_t content = kit::hash_value(letter.component, fingerprint(tuple));
  const std::uint32_t repeats = letter_counts_[head.ack.root][content]++;
  letter.identity = identify(source, letter.source, tree->serial, content + repeats);
  queue_letter(std::move(letter), body.rest().size(), head.in_a_row);
  ack_once_stored(head.ack);
}

// A place outlasts the process, so a spout that starts over finds its letters stored already.
std::uint64_t SpoutExecutor::identify(const Source& source, Value place, std::uint64_t serial,
                                      std::uint64_t content) {
  return kit::hash_value(source.task->id, kit::hash_value(place.is_null() ? Value(serial) : place, content));
}

void SpoutExecutor::refuse(Source& source, std::optional<std::uint64_t> id, const gale_emit& emit,
                           std::string_view why) {
  std::vector<Data> kept;
  for (const Value& value : values_of(emit)) kept.push_back(within_limits(value));
  const Names fields =
      emit.stream < component().streams.size() ? component().streams[emit.stream].fields : Names();
  discard(source, id, by_field_name(fields, Data::list(std::move(kept)).items()), why);
}

void SpoutExecutor::discard(Source& source, std::optional<std::uint64_t> id, Data tuple,
                            std::string_view why) {
  HostedTask& task = *source.task;
  task.empty_tray();
  source.discards.push_back({id,
                             {.component = component().id,
                              .task = task.id,
                              .reason = fmt::format("rejected by {}: {}", task.name, presentable(why)),
                              .attempts = 1,
                              .tuple = std::move(tuple)}});
  // The plugin's place for it can be asked for only after this call, and "in a row" needs the order.
  task.ask_to_yield();
}

bool SpoutExecutor::file_discards(Source& source) {
  if (source.discards.empty()) return false;
  for (auto& [id, letter] : std::exchange(source.discards, {})) {
    if (id) {
      letter.source = locate(source, *id);
      is_exact() ? source.ids.add(*id) : source.discarded_ids.push_back(*id);
    }
    letter.identity = identify(source, letter.source, ++last_serial_, kit::hash_value(letter.tuple));
    const std::uint32_t in_a_row = count_dead_letter(*source.task, letter.reason);
    std::size_t size = 0;
    for (const Value& value : letter.tuple.items()) size += value.size;
    queue_letter(std::move(letter), size, in_a_row);
  }
  return true;
}

void SpoutExecutor::letters_stored() {
  for (Source& source : sources_) {
    source.acked.insert(source.acked.end(), source.discarded_ids.begin(), source.discarded_ids.end());
    source.discarded_ids.clear();
  }
}

}  // namespace gale::executor
