#include "simulation/simulator/process.hpp"

#include "topology/context.hpp"

namespace gale::sim {

Process::Process(const Surroundings& around, Network& network, std::uint32_t node, std::uint32_t launch,
                 Report report)
    : scheduler_(around.scheduler),
      network_(network),
      node_(node),
      links_(transport::links_of(around.layout, node)),
      report_(std::move(report)),
      mount_(around.disk, scheduler_, node),
      switchboard_(around.layout, node, *this),
      services_{.layout = around.layout,
                .clock = scheduler_,
                .outlet = &switchboard_,
                .keeping = mount_.keeping(),
                .find_plugin = around.find_plugin,
                .status_changed = [this] { step_soon(); },
                .run_facts = topology::run_facts(around.layout.plan(), "run", "", ""),
                .seed = scheduler_.random().bits(),
                .crowding = [this] { return scheduler_.random().below(services_.layout.threads()); }},
      state_{.endpoints = {.inbox = "launch " + std::to_string(launch)}} {
  for (std::uint32_t index = 0; index < around.layout.executors().size(); ++index) {
    const topology::Placement& place = around.layout.executors()[index];
    if (place.worker != node || place.head != index) continue;
    for (const auto& executor :
         threads_.try_emplace(index, scheduler_, services_, index).first->second.executors())
      executors_.push_back(executor.get());
  }
  if (!around.layout.is_worker(node)) {
    acker_.emplace(acker::Surroundings{around.layout, scheduler_, switchboard_, mount_.keeping(),
                                       services_.status_changed},
                   node);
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
  mount_.kill();
  for (executor::Executor* executor : executors_) executor->close();
}

void Process::deliver(std::uint32_t executor, wire::Frame frame) {
  if (dead_) return;
  acker_ ? acker_->deliver(executor, std::move(frame))
         : threads_.at(services_.layout.executors()[executor].head).deliver(std::move(frame));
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

void Process::follow(const std::shared_ptr<const control::Directive>& directive) {
  if (dead_ || node_ >= directive->nodes.size() || directive->nodes[node_] != state_.endpoints) return;
  if (directive->incarnation != directive_->incarnation) switchboard_.reset(directive->incarnation);
  directive_ = directive;
  if (acker_) acker_->follow(directive);
  for (executor::Executor* executor : executors_) executor->follow(directive);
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

bool Process::step_worker() {
  executor::Status all = executor::Status::of_none();
  for (const executor::Executor* executor : executors_) all.include(executor->status());
  all.tell(state_);
  return all.started;
}

bool Process::step_acker() {
  const Time next = acker_->step(state_);
  if (std::exchange(alarm_, next) != next && next != never) scheduler_.at(next, [this] { step_soon(); });
  return acker_->is_ready();
}

void Process::step() {
  if (acker_ ? step_acker() : step_worker()) state_.ready = directive_->incarnation;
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
