#include "simulation/simulator/plugins.hpp"

#include <fmt/core.h>

#include <gale/plugin.hpp>
#include <unordered_map>

#include "simulation/simulator/plan_builder.hpp"

namespace gale::sim {
namespace {

Stage* current_stage = nullptr;

/// What spouts and bolts share: their place, and emits that the ledger hears of.
class Player {
 protected:
  explicit Player(const Context& context)
      : stage(*current_stage),
        task(context.task()),
        task_id(context.task_id()),
        component(index_of(stage.plan, context.component())),
        streams(static_cast<std::uint32_t>(stage.plan.components[component].streams.size())) {}

  /// Emits a tuple for each record, in one call. Returns the first one's serial.
  Serial emit(const Output& out, std::uint32_t stream, std::span<const Id> records, std::int64_t budget,
              std::string_view payload, std::span<Ledger::Execution* const> anchors) {
    const Serial first = stage.ledger.next_serial();
    std::vector<Value> rows;
    for (std::size_t i = 0; i < records.size(); ++i)
      rows.insert(rows.end(), {first + i, records[i], budget, payload});
    out.to({stream}).to_task(direct_task(stream)).emit_rows(rows, 4);
    // Only now, since an emit that is refused must not be booked.
    for (std::size_t i = 0; i < records.size(); ++i)
      stage.ledger.emit(component, stream, payload.size(), anchors);
    return first;
  }

  Stage& stage;
  Task task;
  std::uint32_t task_id;
  std::uint32_t component;
  std::uint32_t streams;

 private:
  [[nodiscard]] std::uint32_t direct_task(std::uint32_t stream) const {
    for (const topology::Edge& edge : stage.plan.edges) {
      if (edge.from != component || edge.stream != stream || edge.grouping != direct) continue;
      const topology::ComponentPlan& bolt = stage.plan.components[edge.to];
      return bolt.first_task + stage.scheduler.random().below(bolt.tasks);
    }
    return 0;
  }
};

class Source : public Spout, protected Player {
 public:
  explicit Source(const Context& context)
      : Player(context),
        script_(stage.spouts[std::string(context.component())]),
        payload_(script_.payload, 'x') {
    for (std::uint32_t number = 0; number < script_.records; ++number) {
      const Id id = Id{task_id} << 32U | number;
      if (!stage.ledger.records[id].acked) unsent_.push_back(id);
    }
  }

  Next next(SpoutOutput& out) {
    const Time due = unsent_.empty() ? Scheduler::start + script_.open_for : next_burst_;
    if (task.now() < due) {
      task.wake_at(due);
      return Next::waiting;
    }
    if (unsent_.empty()) return Next::finished;
    for (std::size_t sent = 0; sent < script_.burst && !unsent_.empty();) {
      std::vector<Id> ids;
      do {
        ids.push_back(unsent_.front());
        unsent_.pop_front();
      } while (++sent < script_.burst && script_.as_rows && !unsent_.empty() &&
               unsent_.front() == ids.back() + 1);
      send(ids, out);
    }
    next_burst_ = task.now() + script_.gap;
    return Next::more;
  }

  void ack(Id id) {
    const std::optional<Serial> serial = take_pending(id);
    if (serial && stage.plan.ackers > 0) stage.ledger.judge_ack(*serial, script_.resend == Resend::engine);
    stage.ledger.records[id].acked = true;
  }

  static Data source(Id id) { return Data::map({{"record", id}}); }

 protected:
  void resend(Id id, std::string_view cause, SpoutOutput& out) {
    take_pending(id);
    stage.ledger.records[id].failures.push_back({task.now(), std::string(cause)});
    script_.resend == Resend::in_fail ? send({&id, 1}, out) : unsent_.push_front(id);
  }

 private:
  /// The ids are consecutive.
  void send(std::span<const Id> ids, SpoutOutput& out) {
    const auto number = static_cast<std::uint32_t>(ids.front());
    const std::string_view payload = number >= script_.payload_from ? payload_ : std::string_view();
    Serial serial = emit(out.with_id(ids.front()), number % streams, ids, script_.budget, payload, {});
    for (const Id id : ids) {
      stage.ledger.records[id].emits.push_back(task.now());
      pending_[id] = serial++;
    }
    std::size_t& most = stage.ledger.tasks[task_id].most_pending;
    most = std::max(most, pending_.size());
  }

  std::optional<Serial> take_pending(Id id) {
    if (const auto pending = pending_.extract(id)) return pending.mapped();
    stage.ledger.object(fmt::format("record {:#x} got a verdict that no emit was waiting for", id));
    return std::nullopt;
  }

  const SpoutScript& script_;
  std::string payload_;
  std::deque<Id> unsent_;
  std::unordered_map<Id, Serial> pending_;
  Time next_burst_;
};

class ResendingSource : public Source {
 public:
  using Source::Source;

  void fail(Id id, std::string_view cause, SpoutOutput& out) { resend(id, cause, out); }
};

class Relay : public Bolt, Player {
 public:
  explicit Relay(const Context& context)
      : Player(context), script_(stage.bolts[std::string(context.component())]), rank_(context.task_index()) {
    for (std::uint32_t stream = 0; stream < streams; ++stream) {
      deliveries_.push_back(stage.ledger.deliveries(component, stream));
      children_ += static_cast<std::int64_t>(deliveries_.back() * script_.fan_out);
    }
  }

  void execute(const Tuple& in, Output& out) {
    const Values values = in.values();
    Ledger::Execution* execution = &stage.ledger.receive(values[0].integer(), task_id);
    const Visit visit{rank_, static_cast<Id>(values[1].integer())};
    if (script_.join == 0)
      emit_children(out, visit.record, values[2].integer(), values[3].text(), {&execution, 1});
    if (script_.on_input) script_.on_input(visit);
    if (script_.forgets && script_.forgets(visit)) {
      forgotten_.push_back(in.hold());
    } else if (script_.join == 0) {
      execution->acked = true;
    } else {
      join_budget_ = joined_.empty() ? values[2].integer() : std::min(join_budget_, values[2].integer());
      join_record_ = visit.record;
      joined_.push_back(in.hold());
      joined_executions_.push_back(execution);
      joined_.size() == script_.join ? flush(out) : task.wake_at(task.now() + script_.join_for);
    }
  }

  void poll(Output& out) { flush(out); }

  void flush(Output& out) {
    if (joined_.empty()) return;
    emit_children(out.anchored(joined_).anchored(joined_), join_record_, join_budget_, "",
                  joined_executions_);
    for (Ledger::Execution* execution : std::exchange(joined_executions_, {})) execution->acked = true;
    for (Held& input : std::exchange(joined_, {})) input.ack();
  }

  void tick(Output& /*out*/) { stage.ledger.tasks[task_id].ticks.push_back(task.now()); }
  void stop(Output& /*out*/) { stage.ledger.tasks[task_id].stops.push_back(stage.ledger.moment()); }

  void finish(Output& out) {
    stage.ledger.tasks[task_id].finishes.push_back(stage.ledger.moment());
    if (script_.emits_on_finish && !std::exchange(finished_, true))
      emit_children(out, 0, 10 * children_, "", {});
  }

 private:
  void emit_children(const Output& out, Id record, std::int64_t budget, std::string_view payload,
                     std::span<Ledger::Execution* const> anchors) {
    if (budget == 0) return;
    const std::vector<Id> records(script_.as_rows ? script_.fan_out : 1, record);
    for (std::uint32_t stream = 0; stream < streams; ++stream) {
      for (std::size_t sent = 0; sent < script_.fan_out && deliveries_[stream] > 0; sent += records.size()) {
        emit(out, stream, records, (budget - 1) / children_, payload, anchors);
      }
    }
  }

  const BoltScript& script_;
  std::uint32_t rank_;
  std::vector<std::size_t> deliveries_;  ///< By stream.
  std::int64_t children_ = 0;            ///< The deliveries that one input leads to.
  std::vector<Held> forgotten_;
  std::vector<Held> joined_;
  std::vector<Ledger::Execution*> joined_executions_;
  std::int64_t join_budget_ = 0;
  Id join_record_ = 0;
  bool finished_ = false;
};

class BySerial : public Grouping {
 public:
  explicit BySerial(const Context& context) : tasks_(context.task_count()) {}

  void choose(const Tuple& tuple, std::vector<std::uint32_t>& chosen) const {
    chosen.push_back(static_cast<std::uint32_t>(tuple.values()[0].integer() % tasks_));
  }

 private:
  std::uint32_t tasks_;
};

}  // namespace

const gale_component& Stage::find_plugin(const topology::PluginUse& use, gale_kind kind) {
  static const gale_component source = spout<Source>("source");
  static const gale_component resending_source = spout<ResendingSource>("resending_source");
  static const gale_component relay = bolt<Relay>("relay");
  static const gale_component by_serial = grouping<BySerial>("by_serial");
  current_stage = this;
  if (kind != GALE_SPOUT) return kind == GALE_BOLT ? relay : by_serial;
  return spouts[use.name].resend == Resend::engine ? source : resending_source;
}

}  // namespace gale::sim
