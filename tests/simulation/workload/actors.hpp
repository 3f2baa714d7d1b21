// The plugins of a workload, written on the public SDK, and what they have in common.
#pragma once

#include <gale/plugin.hpp>

#include "simulation/workload/world.hpp"

namespace gale::sim {

/// The C ABI passes plugins no pointer, so they use the world that was last asked for one.
const gale_component& find_actor(World& world, const topology::PluginUse& use, gale_kind kind);
const gale_component& spout_for(const Role& role);
const gale_component& bolt_for(const Role& role);

Shape shape_for(Kind kind);

/// A reader's position: for each of its partitions, a list of the next record and those to send again.
std::vector<std::vector<std::int64_t>> places_in(Value position);

class Actor {
 public:
  static void plan(const Context& context, Shape& shape);

 protected:
  explicit Actor(const Context& context);

  void send(Output out, Item item, std::size_t payload = 0);
  [[nodiscard]] Random& random() const { return world.scheduler.random(); }

  World& world;
  const std::uint32_t component;
  const Role& role;
  const std::string name;
  const Task task;

 private:
  Emits& emits_;
};

}  // namespace gale::sim
