#include "executor/chain.hpp"

#include "executor/bolt_executor.hpp"
#include "executor/spout_executor.hpp"

namespace gale::executor {
namespace {

/// How long a step goes on with a fused bolt's queue, while the rest of the thread's work waits.
constexpr Duration longest_step = 1ms;

}  // namespace

Chain::Chain(const Services& services, std::uint32_t head) : outside_(*services.outlet), services_(services) {
  services_.outlet = this;
  const topology::Layout& layout = services.layout;
  for (const std::uint32_t index : layout.chain_of(head)) {
    if (layout.component_of(layout.executors()[index].first_task).spout)
      members_.push_back(std::make_unique<SpoutExecutor>(services_, index));
    else
      members_.push_back(std::make_unique<BoltExecutor>(services_, index));
  }
}

bool Chain::is_closed() const { return std::ranges::all_of(members_, &Executor::is_closed); }

// Other threads send through here too, but never these kinds of frame.
void Chain::send(wire::Buffer frame) {
  const wire::Header header = wire::header_of(frame.view());
  const bool is_of_a_channel = header.kind == wire::Kind::batch || header.kind == wire::Kind::marker ||
                               header.kind == wire::Kind::credit;
  if (is_of_a_channel && header.topic == 0 && members_.size() > 1 &&
      services_.layout.executors()[header.to].head == members_.front()->index()) {
    within_.push_back(std::move(frame).release());
  } else {
    outside_.send(std::move(frame));
  }
}

void Chain::deliver(const wire::Frame& frame) {
  const wire::Header header = wire::header_of(frame.bytes);
  const topology::Layout& layout = services_.layout;
  const std::uint32_t component =
      header.topic != 0 ? layout.plan().edges[header.topic - 1].to : layout.executors()[header.to].component;
  for (const auto& member : members_) {
    if (layout.executors()[member->index()].component == component) member->deliver(frame);
  }
}

bool Chain::hand_over() {
  const bool any = !within_.empty();
  for (; !within_.empty(); within_.pop_front()) deliver(within_.front());
  return any;
}

// A fused bolt works its queue off before its sender goes on, while the rows are in the cache.
Time Chain::step() {
  if (members_.size() == 1) return members_.front()->step();
  bool has_work = hand_over();
  Time next = never;
  for (const auto& member : members_) {
    const Time until = services_.clock.now() + longest_step;
    Time due;
    do {
      due = member->step(had_work_ || has_work);
      has_work |= hand_over() || member->has_worked();
    } while (member != members_.front() && member->has_worked() && due < until);
    next = std::min(next, due);
  }
  // Only a step that follows one with no work lets them all flush.
  return std::exchange(had_work_, has_work) || has_work ? services_.clock.now() : next;
}

}  // namespace gale::executor
