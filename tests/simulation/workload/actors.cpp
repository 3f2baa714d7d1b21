#include "simulation/workload/actors.hpp"

namespace gale::sim {
namespace {

World* current_world = nullptr;

/// An id starts with the component's place in the plan.
std::uint32_t place_in_plan(std::string_view id) { return id.front() - '0'; }

}  // namespace

const gale_component& find_actor(World& world, const topology::PluginUse& use, gale_kind kind) {
  current_world = &world;
  const Role& role = world.workload.roles[place_in_plan(use.name)];
  return kind == GALE_SPOUT ? spout_for(role) : bolt_for(role);
}

void Actor::plan(const Context& context, Shape& shape) {
  shape = shape_for(current_world->workload.roles[place_in_plan(context.component())].kind);
}

Actor::Actor(const Context& context)
    : world(*current_world),
      component(place_in_plan(context.component())),
      role(world.workload.roles[component]),
      name(context.component()),
      task(context.task()),
      emits_(world.emits[context.task_id()] = {}) {}

void Actor::send(Output out, Item item, std::size_t payload) {
  static const std::string filler(std::size_t{64} << 10U, 'x');
  emits_.turns[item.id].push_back(emits_.count++);
  out.emit(item.id, item.key(), item.origin, std::string_view(filler).substr(0, payload));
}

}  // namespace gale::sim
