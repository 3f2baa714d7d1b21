#include "base/error.hpp"
#include "base/secrets.hpp"
#include "executor/custom_grouping.hpp"
#include "executor/executor.hpp"
#include "topology/context.hpp"

namespace gale::executor {

void Executor::follow(std::shared_ptr<const control::Directive> directive) {
  {
    const std::scoped_lock lock(mutex_);
    next_directive_ = std::move(directive);
  }
  // Always a frame of its own, so that it lies ahead of the new incarnation's frames.
  outlet().send(wire::start_frame({.kind = wire::Kind::wake, .to = index_}));
}

void Executor::take_directive() {
  std::unique_lock lock(mutex_);
  if (!next_directive_) return;
  const auto previous = std::exchange(directive_, std::exchange(next_directive_, nullptr));
  lock.unlock();
  running_ = false;
  if (directive_->phase == control::Phase::exit) return;
  unless_failed([&] {
    const bool new_incarnation = directive_->incarnation != previous->incarnation;
    if (new_incarnation) {
      if (plugin_ == nullptr) load();
      const std::uint64_t seed = wire::mix(wire::mix(services_.seed + index_) + directive_->incarnation);
      outbox_ = std::make_unique<routing::Outbox>(layout(), index_, directive_->incarnation, outlet(), seed);
      router_ = std::make_unique<routing::Router>(layout(), index_, *outbox_, choosers_);
      acks_after_letters_.clear();
      epochs_.reset(*directive_);
      drain_sent_ = ended_ = end_reported_ = false;
    }
    redirect(new_incarnation);
  });
}

void Executor::load() {
  plugin_ = &services_.find_plugin(component_.plugin, component_.spout ? GALE_SPOUT : GALE_BOLT);
  if (plugin_->extension != nullptr) {
    checkpointing_ = static_cast<const gale_checkpointing*>(plugin_->extension(GALE_CHECKPOINT_EXTENSION));
  }
  if (checkpointing_ == nullptr && (!component_.states.empty() || component_.commits)) {
    throw Error("the plugin '{}' declares state or commits, but has no extension {}", component_.plugin.name,
                GALE_CHECKPOINT_EXTENSION);
  }
  spouts_rest_ = directive_->spouts_rest();
  for (std::uint32_t i = 0; i < plan().edges.size(); ++i) {
    const topology::Edge& edge = plan().edges[i];
    if (&plan().components[edge.from] != &component_ || edge.grouping != topology::GroupingType::custom)
      continue;
    const Data context = for_task(with_secrets(topology::grouping_context(plan(), edge), edge.custom),
                                  plan().components[edge.to].first_task);
    choosers_[i] =
        std::make_unique<CustomGrouping>(*this, services_.find_plugin(edge.custom, GALE_GROUPING), context);
  }
}

Data Executor::with_secrets(Value context, const topology::PluginUse& use) const {
  Data resolved = replace_secrets(context, services_.read_secret);
  for (const std::string& name : use.secret_options) remember_secrets_in(resolved["options"][name]);
  return resolved;
}

Data Executor::for_task(Value context, std::uint32_t task) const {
  return topology::task_context(context, task, services_.run_facts);
}

bool Executor::create_tasks() {
  Data shared;  // Made only if a task is due, since it reads the secrets.
  bool all = true;
  // A spout at rest is created only to see that its input is still the one that it has finished.
  const bool is_left_out =
      component_.spout && spouts_rest_ && (directive_->replays_only || component_.states.empty());
  for (HostedTask& task : tasks_) {
    if (is_left_out) break;
    if (!task.created && now_ >= task.resume_at) {
      if (shared.is_null()) {
        shared = with_secrets(topology::component_context(plan(), layout().executors()[index_].component),
                              component_.plugin);
      }
      create(task, for_task(shared, task.id));
    }
    if (!task.created) step_by(task.resume_at);
    all &= task.created;
  }
  change_status([](Status& status) { status.started = true; });
  return all;
}

void Executor::create(HostedTask& task, const Data& context) {
  std::vector<Epochs::Publication> owed = open_state(task);
  const gale_status status =
      call(task, [&] { return plugin_->create(&task, &context, &task.self); }, control::Call::create);
  if (status == GALE_UNAVAILABLE) {
    pause(task, task.reason());
    return;
  }
  if (status != GALE_OK) throw Error("{} cannot start: {}", task.name, task.reason());
  task.created = true;
  end_outage(task);
  if (task.state) task.state->end_restoring();
  for (Epochs::Publication& publication : owed) epochs_.owe(std::move(publication));
}

void Executor::close() {
  unless_failed([&] { store_letters(); });
  if (closed_.exchange(true)) return;
  running_ = false;
  for (HostedTask& task : tasks_) {
    if (!task.created) continue;
    call(
        task,
        [&] {
          plugin_->destroy(task.self);
          return GALE_OK;
        },
        control::Call::destroy);
  }
  choosers_.clear();
  change_status([](Status& status) { status.closed = true; });
}

}  // namespace gale::executor
