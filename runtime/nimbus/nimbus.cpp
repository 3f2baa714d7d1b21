#include "nimbus/nimbus.hpp"

#include "base/log.hpp"
#include "control/messages.hpp"
#include "nimbus/reconcile.hpp"

namespace gale::nimbus {

using coordination::Lifetime;

void Nimbus::submit(const topology::Plan& plan) {
  layouts_.insert_or_assign(plan.name, topology::Layout(plan));
  const std::string path = coordination::directive_path(plan.name);
  control::Directive directive;
  if (const auto earlier = store_.get(path)) {
    directive.incarnation = control::decode<control::Directive>(earlier->text).incarnation;
  }
  store_.set(path, control::encode(directive), Lifetime::durable);
  store_.set(coordination::desire_path(plan.name), control::encode(control::Desire{}), Lifetime::durable);
}

void Nimbus::stop(const std::string& name) {
  store_.set(coordination::desire_path(name), control::encode(control::Desire{.stop = true}),
             Lifetime::durable);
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
