// Tracks tuple trees by XOR, and tells each spout executor which of its trees are complete or failed.
//
// 1. An edge id is XORed into its tree twice: by the tuple's sender, and by whoever acks it.
// 2. An executor reports a tuple's children no later than its ack, and a frame takes effect as a
//    whole. So once the spout's init is in, the sum is 0 only when every tuple is acked.
// 3. A failed tuple is never acked, so its tree never completes.
// 4. A spout reuses a slot under a higher generation, only after the verdict on the last one.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "topology/layout.hpp"
#include "transport/outlet.hpp"
#include "wire/frame.hpp"

namespace gale::acker {

/// Lives for one incarnation, on one thread.
class Acker {
 public:
  Acker(const topology::Layout& layout, std::uint32_t incarnation, transport::Outlet& outlet);

  void deliver(const wire::Frame& frame);
  /// Sends the verdicts that have gathered.
  void flush();

 private:
  enum class State : std::uint8_t { awaiting_init, started, judged };
  struct Tree {
    std::uint64_t sum = 0;
    std::uint32_t generation = 0;
    State state = State::judged;
  };

  Tree* slots_from(wire::Root root, std::uint32_t count);
  /// False, and `find` null, if the root is of an earlier generation than its slot.
  static bool claim(Tree& tree, wire::Root root);
  Tree* find(wire::Root root);
  void add(Tree& tree, wire::Ack ack, bool is_init);
  void add(const wire::AckRange& range, bool is_init);
  void fail_if_early(wire::Root root);
  void apply(wire::Reader acks, bool inits);
  void fail(wire::Root root, std::string_view cause);
  [[nodiscard]] wire::Header header_for(wire::Kind kind, std::uint32_t executor) const;

  const topology::Layout& layout_;
  std::uint32_t incarnation_;
  transport::Outlet& outlet_;
  std::vector<std::vector<Tree>> trees_;  ///< By spout task and slot.
  std::vector<wire::Root> reached_zero_;
  std::unordered_map<wire::Root, std::string> failed_before_init_;
  std::map<std::uint32_t, std::vector<wire::Root>> completed_;  ///< By spout executor.
};

}  // namespace gale::acker
