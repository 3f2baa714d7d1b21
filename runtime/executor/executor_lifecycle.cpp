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
      drain_sent_ = ended_ = false;
    }
    redirect(new_incarnation);
  });
}

void Executor::load() {
  plugin_ = &services_.find_plugin(component_.plugin, component_.spout ? GALE_SPOUT : GALE_BOLT);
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
  for (const std::string& name : use.secret_options) {
    if (resolved["options"][name].is(GALE_STRING)) remember_secret(resolved["options"][name].text());
  }
  return resolved;
}

Data Executor::for_task(Value context, std::uint32_t task) const {
  return topology::task_context(context, task, services_.task_ranges, services_.scratch);
}

bool Executor::create_tasks() {
  Data shared;  // Made only if a task is due, since it reads the secrets.
  bool all = true;
  for (HostedTask& task : tasks_) {
    if (!task.created && now_ >= task.resume_at) {
      if (shared.is_null()) {
        shared = with_secrets(topology::component_context(plan(), layout().executors()[index_].component),
                              component_.plugin);
      }
      const Data context = for_task(shared, task.id);
      const gale_status status =
          call(task, [&] { return plugin_->create(&task, &context, &task.self); }, control::Call::create);
      task.created = status == GALE_OK;
      if (!task.created && status != GALE_UNAVAILABLE)
        throw Error("{} cannot start: {}", task.name, task.reason());
      task.created ? end_outage(task) : pause(task, task.reason());
    }
    if (!task.created) step_by(task.resume_at);
    all &= task.created;
  }
  change_status([](Status& status) { status.started = true; });
  return all;
}

void Executor::close() {
  if (!letters_.empty()) unless_failed([&] { letters_.store(services_.dead_letters, clock()); });
  if (std::exchange(closed_, true)) return;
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
