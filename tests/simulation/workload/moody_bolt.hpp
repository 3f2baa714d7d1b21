// All the ways in which a workload's bolts get round to their work, or fail to. A failure always comes
// after the work, so that there is something to undo.
#pragma once

#include <list>
#include <unordered_set>

#include "simulation/workload/actors.hpp"

namespace gale::sim {

class MoodyBolt : public Bolt, protected Actor {
 public:
  using Actor::plan;

  explicit MoodyBolt(const Context& context) : Actor(context) {}
  MoodyBolt(const MoodyBolt&) = delete;
  MoodyBolt& operator=(const MoodyBolt&) = delete;
  virtual ~MoodyBolt() = default;

  void execute(const Tuple& in, Output& out);
  void end_batch();
  void poll(Output& out) { settle_due(out, task.now()); }
  void flush(Output& out) { settle_due(out, task.now() + longest_hold); }

 protected:
  virtual void work(const Key& key, Item item, const Output& out) = 0;
  [[nodiscard]] virtual Key key_of(const Tuple& /*in*/) const { return {}; }

  /// True for any one id at most twice, so that only poison uses up its attempts.
  bool is_unlucky(std::int64_t id);
  void send_children(Item item, const Output& out);

 private:
  enum class Fate : std::uint8_t { success, failure, outage, delay, rejection };

  struct Kept {
    Held held;
    Key key;
    Item item;
    Fate fate;
    Time due;
  };

  static constexpr Duration longest_hold = 5ms;

  Fate fate_of(Item item);
  static void throw_for(Fate fate);
  void keep(const Tuple& in, Item item, Fate fate, Output& out);
  void settle_due(Output& out, Time until);
  void settle(Kept& kept, const Output& out);
  void check_order(std::uint32_t sender, Item item);

  std::list<Kept> kept_;
  std::vector<std::int64_t> batch_;
  std::unordered_set<std::int64_t> taken_;
  std::map<std::uint32_t, std::size_t> last_turn_;  ///< By sending task.
};

}  // namespace gale::sim
