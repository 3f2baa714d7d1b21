// The scheduler: which slots are free, and which of them a topology's workers get. Pure. Executors are
// then dealt to the workers in turn, by topology::Layout.
#pragma once

#include <set>

#include "cluster/records.hpp"

namespace gale::nimbus {

class SlotPool {
 public:
  void offer(const cluster::Member& supervisor);
  /// Those that nobody offers are passed over.
  void occupy(const std::vector<cluster::Slot>& slots);
  void release(const std::vector<cluster::Slot>& slots);

  [[nodiscard]] bool is_offered(const cluster::Slot& slot) const;
  [[nodiscard]] std::size_t free() const { return free_; }

  /// Occupies up to `count`: first where the topology has the fewest workers, counting `held`, then where
  /// the most are free, and then by port.
  std::vector<cluster::Slot> take(std::size_t count, const std::vector<cluster::Slot>& held);

 private:
  struct Host {
    std::string name;
    std::vector<std::uint32_t> offered;
    std::set<std::uint32_t> free;
  };

  std::map<std::string, Host> hosts_;  ///< By supervisor.
  std::size_t free_ = 0;
};

}  // namespace gale::nimbus
