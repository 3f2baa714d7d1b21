#include "nimbus/nimbus.hpp"

#include "base/log.hpp"
#include "control/messages.hpp"
#include "nimbus/reconcile.hpp"

namespace gale::nimbus {

using coordination::Lifetime;

void Nimbus::submit(const topology::Plan& plan, const Start& start) {
  layouts_.insert_or_assign(plan.name, topology::Layout(plan));
  const std::string path = coordination::directive_path(plan.name);
  control::Directive directive{.run = start.run,
                               .checkpoint = start.checkpoint,
                               .replay = start.replay,
                               .replays_only = start.replays_only,
                               .resumable = is_resumable(plan)};
  if (const auto earlier = store_.get(path)) {
    directive.incarnation = control::decode<control::Directive>(earlier->text).incarnation;
  }
  store_.set(path, control::encode(directive), Lifetime::durable);
  store_.set(coordination::desire_path(plan.name), control::encode(control::Desire{.replay = start.replay}),
             Lifetime::durable);
}

void Nimbus::stop(const std::string& name) {
  change_desire(name, [](control::Desire& desire) { desire.stop = true; });
}

void Nimbus::replay(const std::string& name, const std::string& request) {
  change_desire(name, [&](control::Desire& desire) { desire.replay = request; });
}

void Nimbus::change_desire(const std::string& name, const std::function<void(control::Desire&)>& change) {
  const std::string path = coordination::desire_path(name);
  const auto record = store_.get(path);
  if (!record) return;
  auto desire = control::decode<control::Desire>(record->text);
  change(desire);
  if (const std::string text = control::encode(desire); text != record->text)
    store_.set(path, text, Lifetime::durable);
}

void Nimbus::step() {
  if (std::exchange(changes_seen_, store_.changes()) == store_.changes()) return;
  for (const std::string& name : store_.list(coordination::topologies_path)) {
    if (layouts_.contains(name)) reconcile_topology(name, layouts_.at(name));
  }
}

void Nimbus::reconcile_topology(const std::string& name, const topology::Layout& layout) {
  const auto desire = store_.get(coordination::desire_path(name));
  const auto observation = store_.get(coordination::observation_path(name));
  const auto record = store_.get(coordination::directive_path(name));
  if (!desire || !observation || !record) return;

  const auto directive = control::decode<control::Directive>(record->text);
  const Decision decision = reconcile(layout, control::decode<control::Desire>(desire->text),
                                      control::decode<control::Observation>(observation->text), directive);
  if (decision.directive == directive) return;
  // A write that loses a race is a change in the store, which brings another step.
  if (store_.compare_and_set(coordination::directive_path(name), record->version,
                             control::encode(decision.directive), Lifetime::durable)) {
    for (const std::string& event : decision.events) log::warning("{}", event);
  }
}

}  // namespace gale::nimbus
