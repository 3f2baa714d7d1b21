#include "simulation/workload/moody_bolt.hpp"

#include <fmt/core.h>

namespace gale::sim {

void MoodyBolt::execute(const Tuple& in, Output& out) {
  Item item{in.values()[0].integer(), in.values()[2].integer()};
  // It may be a replay, whose descendants have no source.
  if (role.is_poison(item)) item.origin = 0;
  if (random().one_in(100)) task.hurry_checkpoint();
  const Fate fate = fate_of(item);
  if (role.holding != Holding::nothing) {
    keep(in, item, fate, out);
  } else {
    work(key_of(in), item, out);
    if (fate == Fate::delay) world.scheduler.spend(random().up_to(30ms));
    const bool throws = fate != Fate::success && fate != Fate::delay;
    if (throws && world.workload.is_exact() && role.kind != Kind::sink && random().one_in(3)) {
      for (std::int64_t junk = 0; junk < 5; ++junk) send(out, derive(component, item.id, -1), 50'000);
    }
    throw_for(fate);
    batch_.push_back(item.id);
  }
  if (world.workload.is_exact() && !role.is_poison(item)) check_order(in.source_task(), item);
}

void MoodyBolt::end_batch() {
  const std::vector<std::int64_t> ids = std::exchange(batch_, {});
  if (!ids.empty() && is_unlucky(ids.back())) throw std::runtime_error("bad luck with a batch");
  for (const std::int64_t id : ids) world.acked.emplace(component, id);
}

bool MoodyBolt::is_unlucky(std::int64_t id) {
  return role.luck > 0 && random().one_in(role.luck) && ++world.bad_luck[{component, id}] <= 2;
}

void MoodyBolt::send_children(Item item, const Output& out) {
  for (std::uint32_t number = 0; number < role.fan_out; ++number) {
    const Item child = derive(component, item.id, number, item.origin);
    send(out, child, child.id % 101 == 0 ? 60'000 : 0);
  }
}

MoodyBolt::Fate MoodyBolt::fate_of(Item item) {
  if (role.is_poison(item) && !world.cured) return item.id % 4 == 0 ? Fate::failure : Fate::rejection;
  return is_unlucky(item.id) ? static_cast<Fate>(random().between(1, 3)) : Fate::success;
}

void MoodyBolt::throw_for(Fate fate) {
  if (fate == Fate::failure) throw std::runtime_error("bad luck");
  if (fate == Fate::outage) throw Unavailable("away");
  if (fate == Fate::rejection) throw Reject("poison");
}

void MoodyBolt::keep(const Tuple& in, Item item, Fate fate, Output& out) {
  if (role.holding == Holding::after_working) work(key_of(in), item, out);
  const Duration wait = fate == Fate::delay ? 2 * world.workload.plan.timeout : random().up_to(longest_hold);
  kept_.push_back({in.hold(), key_of(in), item, fate, task.now() + wait});
  task.wake_at(kept_.back().due);
  if (role.holding == Holding::then_working) work(key_of(in), item, out);
  // The attempt fails here, and yet the bolt goes on with what it holds.
  if (random().one_in(4)) throw_for(std::exchange(kept_.back().fate, Fate::success));
}

void MoodyBolt::settle_due(Output& out, Time until) {
  for (auto kept = kept_.begin(); kept != kept_.end();) {
    if (kept->due <= until) {
      settle(*kept, out);
      kept = kept_.erase(kept);
    } else {
      task.wake_at(kept++->due);
    }
  }
}

void MoodyBolt::settle(Kept& kept, const Output& out) {
  if (role.holding == Holding::to_work_later) work(kept.key, kept.item, out.anchored(kept.held));
  if (role.holding == Holding::to_join) {
    std::vector<std::uint64_t> handles;
    for (const Kept& other : kept_) handles.push_back(other.held.handle());
    work(kept.key, {kept.item.id}, out.anchored_handles(std::move(handles)));
  }
  switch (kept.fate) {
    case Fate::failure: kept.held.fail("bad luck"); break;
    case Fate::outage: kept.held.unavailable("away"); break;
    case Fate::rejection: kept.held.reject("poison"); break;
    default:
      world.acked.emplace(component, kept.item.id);
      kept.held.ack();
      break;
  }
}

// The inputs that it gets through for the first time must come in the order in which they were emitted.
void MoodyBolt::check_order(std::uint32_t sender, Item item) {
  if (!taken_.insert(item.id).second) return;
  const std::vector<std::size_t>& turns = world.emits[sender].turns[item.id];
  const auto turn = std::ranges::lower_bound(turns, last_turn_[sender]);
  if (turn == turns.end())
    world.object(fmt::format("{} got item {} from task {} out of order", name, item.id, sender));
  else
    last_turn_[sender] = *turn;
}

}  // namespace gale::sim
