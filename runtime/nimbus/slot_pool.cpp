#include "nimbus/slot_pool.hpp"

#include <algorithm>
#include <queue>

namespace gale::nimbus {

using cluster::Slot;

void SlotPool::offer(const cluster::Member& supervisor) {
  const auto [host, is_new] = hosts_.try_emplace(
      supervisor.id,
      Host{supervisor.host, supervisor.ports, {supervisor.ports.begin(), supervisor.ports.end()}});
  if (is_new) free_ += host->second.free.size();
}

bool SlotPool::is_offered(const Slot& slot) const {
  const auto host = hosts_.find(slot.supervisor);
  return host != hosts_.end() && std::ranges::count(host->second.offered, slot.port) > 0;
}

void SlotPool::occupy(const std::vector<Slot>& slots) {
  for (const Slot& slot : slots) {
    if (const auto host = hosts_.find(slot.supervisor); host != hosts_.end())
      free_ -= host->second.free.erase(slot.port);
  }
}

void SlotPool::release(const std::vector<Slot>& slots) {
  for (const Slot& slot : slots) {
    if (is_offered(slot) && hosts_.at(slot.supervisor).free.insert(slot.port).second) ++free_;
  }
}

std::vector<Slot> SlotPool::take(std::size_t count, const std::vector<Slot>& held) {
  struct Candidate {
    std::size_t workers;
    std::ptrdiff_t lack_of_room;
    std::size_t order;
    std::pair<const std::string, Host>* host;
    auto operator<=>(const Candidate&) const = default;
  };
  if (count == 0 || free_ == 0) return {};
  std::map<std::string_view, std::size_t> workers;
  for (const Slot& slot : held) ++workers[slot.supervisor];
  std::vector<Candidate> candidates;
  for (auto& entry : hosts_) {
    const auto own = workers.find(entry.first);
    if (!entry.second.free.empty())
      candidates.push_back({own != workers.end() ? own->second : 0, -std::ssize(entry.second.free),
                            candidates.size(), &entry});
  }

  std::priority_queue best(std::greater<>(), std::move(candidates));
  std::vector<Slot> taken;
  for (; taken.size() < count && !best.empty(); --free_) {
    const Candidate next = best.top();
    best.pop();
    auto& [supervisor, host] = *next.host;
    taken.push_back({supervisor, host.name, host.free.extract(host.free.begin()).value()});
    if (!host.free.empty()) best.push({next.workers + 1, next.lack_of_room + 1, next.order, next.host});
  }
  return taken;
}

}  // namespace gale::nimbus
