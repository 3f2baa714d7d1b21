#include "simulation/simulator/process.hpp"

#include "topology/context.hpp"

namespace gale::sim {

Process::Process(const Surroundings& around, Network& network, std::uint32_t node, std::uint32_t launch,
                 Report report)
    : scheduler_(around.scheduler),
      network_(network),
      dead_letters_(around.dead_letters),
      node_(node),
      links_(transport::links_of(around.layout, node)),
      report_(std::move(report)),
      switchboard_(around.layout, node, *this),
      services_{.layout = around.layout,
                .clock = scheduler_,
                .outlet = switchboard_,
                .dead_letters = *this,
                .find_plugin = around.find_plugin,
                .status_changed = [this] { step_soon(); },
                .task_ranges = topology::task_ranges(around.layout.plan()),
                .seed = scheduler_.random().bits()},
      state_{.endpoints = {.inbox = "launch " + std::to_string(launch)}} {
  for (std::uint32_t index = 0; index < around.layout.executors().size(); ++index) {
    if (around.layout.executors()[index].worker == node)
      threads_.try_emplace(index, scheduler_, services_, index);
  }
  scheduler_.soon([this] { beat(); });
}

void Process::direct(const std::shared_ptr<const control::Directive>& directive) {
  scheduler_.in_order(directive_line_, [this, directive] { follow(directive); });
}

void Process::arrive(const wire::Frame& frame) {
  if (dead_) return;
  switchboard_.arrive(frame);
  step_soon();
}

void Process::kill() {
  dead_ = true;
  for (auto& [index, thread] : threads_) thread.executor().close();
}

void Process::deliver(std::uint32_t executor, wire::Frame frame) {
  if (dead_) return;
  acker_ ? acker_->deliver(frame) : threads_.at(executor).deliver(std::move(frame));
}

void Process::push(std::uint32_t node, wire::Frame frame) {
  if (!dead_) network_.carry(node_, node, std::move(frame));
}

void Process::publish(wire::Frame frame) {
  const std::uint32_t topic = wire::header_of(frame.bytes).topic;
  for (const transport::Link& link : links_) {
    if (link.from == node_ && link.topic == topic) push(link.to, frame);
  }
}

void Process::store(std::span<const storage::DeadLetter> letters) {
  if (!dead_) dead_letters_.store(letters);
}

void Process::follow(const std::shared_ptr<const control::Directive>& directive) {
  if (dead_ || node_ >= directive->nodes.size() || directive->nodes[node_] != state_.endpoints) return;
  if (directive->incarnation != directive_->incarnation) {
    switchboard_.reset(directive->incarnation);
    if (!services_.layout.is_worker(node_))
      acker_.emplace(services_.layout, directive->incarnation, switchboard_);
  }
  directive_ = directive;
  for (auto& [index, thread] : threads_) thread.executor().follow(directive);
  step_soon();
}

void Process::beat() {
  if (dead_) return;
  if (directive_->phase == control::Phase::run) switchboard_.beat();
  step_soon();
  scheduler_.at(scheduler_.now() + 1s + scheduler_.lateness(), [this] { beat(); });
}

void Process::step_soon() {
  if (std::exchange(step_due_, true)) return;
  scheduler_.soon([this] {
    step_due_ = false;
    if (!dead_) step();
  });
}

void Process::step() {
  if (acker_) acker_->flush();
  bool started = true;
  state_.ended = threads_.empty() ? 0 : ~0U;
  state_.complete = !threads_.empty();
  for (const auto& [index, thread] : threads_) {
    const executor::Status status = thread.executor().status();
    started &= status.started;
    state_.ended = std::min(state_.ended, status.ended);
    state_.complete &= status.complete;
    if (state_.fatal.empty()) state_.fatal = status.fatal;
  }
  if (started) state_.ready = directive_->incarnation;
  if (!switchboard_.fault().empty()) {
    state_.broken = directive_->incarnation;
    state_.broken_link = switchboard_.fault();
  }
  if (state_ == reported_) return;
  reported_ = state_;
  scheduler_.in_order(report_line_, [this, state = state_] {
    if (!dead_) report_(state);
  });
}

}  // namespace gale::sim
