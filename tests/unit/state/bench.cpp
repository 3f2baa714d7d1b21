#include "unit/state/bench.hpp"

#include "routing/groupings.hpp"
#include "topology/context.hpp"
#include "topology/plugins.hpp"

namespace gale::test {

BenchTask::BenchTask(checkpoint::TaskState state, Data facts, const Shape& shape, const Millis& clock)
    : gale_host{sizeof(gale_host)}, state_(std::move(state)), facts_(std::move(facts)), clock_(clock) {
  static constexpr gale_state_host calls{
      .size = sizeof calls,
      .next =
          [](gale_host* host, std::uint32_t index, gale_entry* entry) {
            return of(host).state_.reader(index).next(*entry) ? GALE_OK : GALE_FINISHED;
          },
      .quota = [](gale_host* host, std::uint32_t index, std::uint64_t entries,
                  std::uint64_t changed) { return of(host).state_.writer(index).quota(entries, changed); },
      .lap = [](gale_host* host, std::uint32_t index) { of(host).state_.writer(index).lap(); },
      .put = [](gale_host* host, std::uint32_t index,
                const gale_entry* entry) { of(host).state_.writer(index).put(*entry); },
      .wall_time = [](gale_host* host) { return of(host).clock_; }};
  extension = [](gale_host*, const char*) -> const void* { return &calls; };
  now = [](gale_host* host) { return Duration(of(host).clock_ * 1ms).count(); };
  wake_at = [](gale_host* host, std::int64_t time) { of(host).alarm = Time(Duration(time)); };
  stores_.emplace(Context(this, facts_), shape);
  stores_->end_call();
}

Tuple BenchTask::tuple(Values values) {
  return {this, {.size = sizeof(gale_batch), .rows = 1, .width = 2, .values = values.data()}, 0};
}

void BenchTask::save(checkpoint::Stamp stamp, checkpoint::Bundle& bundle) {
  stores_->save();
  state_.seal(stamp, context().task_id(), bundle);
}

void BenchTask::call(const std::function<void(const Context&)>& body) {
  stores_->begin_call();
  at_row(0);
  body(context());
  stores_->end_call();
}

void Bench::start(const Shape& shape, std::uint32_t task_count,
                  const std::vector<std::uint32_t>& grouped_by) {
  tasks.clear();
  plan_ =
      PlanBuilder(1, 1).bolt("bolt", task_count).spout("in").edge("in", "bolt", GroupingType::fields).build();
  plan_.components[1].streams[0].fields = {"a", "b"};
  plan_.edges[0].key = grouped_by;
  topology::ComponentPlan& bolt = plan_.components[0];
  const topology::ShapeSpec spec = topology::read_shape(shape.to_data());
  bolt.key = spec.key;
  bolt.states = spec.states;

  const auto saved = archive_.manifest(last_);
  const Data shared = topology::component_context(plan_, 0);
  for (std::uint32_t rank = 0; rank < task_count; ++rank) {
    tasks.emplace_back(
        checkpoint::TaskState(archive_, saved->find("bolt"), {bolt, partition_of(plan_, 0), rank}),
        topology::task_context(shared, rank + 1, topology::run_facts(plan_, "run", "", "")), shape, clock);
  }
}

std::size_t Bench::checkpoint() {
  const checkpoint::Stamp stamp{1, last_.epoch + 1};
  checkpoint::Bundle bundle;
  for (BenchTask& task : tasks) task.save(stamp, bundle);
  std::size_t bytes = 0;
  for (const checkpoint::Draft& draft : bundle.drafts) {
    archive_.write(draft);
    bytes += draft.part.bytes;
  }
  const topology::ComponentPlan& bolt = plan_.components[0];
  last_ = archive_.write_manifest(
      stamp, {{{"bolt", bolt.key, partition_of(plan_, 0), bolt.states, bundle.contribution.tasks}}});
  archive_.sweep(last_);
  return bytes;
}

BenchTask& Bench::task_for(Values tuple) {
  const std::uint32_t group = routing::key_group_of(routing::hash_key(plan_.edges[0].key, tuple));
  return tasks[routing::owner_of(group, plan_.components[0].tasks)];
}

std::size_t Bench::bytes_on_disk() const {
  std::size_t bytes = 0;
  for (const auto& [name, content] : disk.files) bytes += content.size();
  return bytes;
}

}  // namespace gale::test
