#include "simulation/simulator/cluster.hpp"

#include "director/reconcile.hpp"

namespace gale::sim {

Cluster::Cluster(Surroundings around, const control::Directive& first)
    : around_(std::move(around)),
      network_(around_.scheduler,
               [this](std::uint32_t node, const wire::Frame& frame) {
                 if (nodes_[node] != nullptr) nodes_[node]->arrive(frame);
               }),
      nodes_(around_.layout.nodes()),
      desire_{.replay = first.replay},
      observation_{.nodes = std::vector<control::NodeState>(nodes_.size())},
      directive_(std::make_shared<control::Directive>(first)) {
  around_.scheduler.soon([this] { supervise(); });
}

void Cluster::kill(std::uint32_t node) {
  if (nodes_[node] == nullptr) return;
  end_process(node);
  unreaped_.insert(node);
  around_.scheduler.soon([this, node] {
    if (unreaped_.erase(node) == 0) return;
    const auto number = static_cast<std::uint32_t>(observation_.deaths.size() + 1);
    observation_.deaths.push_back({number, node, "was killed by SIGKILL", true});
    observation_.nodes[node] = {};
    reconcile();
  });
}

void Cluster::stop() {
  desire_.stop = true;
  reconcile();
}

void Cluster::kill_all() {
  killed_ = true;
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) end_process(node);
}

void Cluster::replay(const std::string& request) {
  desire_.replay = request;
  reconcile();
}

bool Cluster::is_complete() const {
  return std::ranges::all_of(std::span(observation_.nodes).first(around_.layout.plan().workers),
                             &control::NodeState::complete);
}

bool Cluster::had_stuck_call() const {
  return std::ranges::any_of(processes_, [](const Process& process) {
    return std::ranges::any_of(process.threads(),
                               [](const auto& thread) { return thread.second.was_stuck(); });
  });
}

control::Counts Cluster::counts(std::string_view component) const {
  control::Counts total;
  for (const Process& process : processes_) {
    for (const executor::Executor* executor : process.executors()) {
      if (around_.layout.component_of(around_.layout.executors()[executor->index()].first_task).id !=
          component)
        continue;
      for (const control::Counts& task : executor->figures().tasks) total += task;
    }
  }
  return total;
}

void Cluster::supervise() {
  if (is_over()) return;
  if (std::exchange(observation_.restarts, directive_->restarts) != directive_->restarts) {
    for (std::uint32_t node = 0; node < nodes_.size(); ++node) end_process(node);
    std::ranges::fill(observation_.nodes, control::NodeState{});
    unreaped_.clear();
  }
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    if (nodes_[node] == nullptr && !unreaped_.contains(node)) launch(node);
  }
}

void Cluster::end_process(std::uint32_t node) {
  if (nodes_[node] != nullptr) std::exchange(nodes_[node], nullptr)->kill();
}

void Cluster::launch(std::uint32_t node) {
  const auto number = static_cast<std::uint32_t>(processes_.size() + 1);
  nodes_[node] = &processes_.emplace_back(
      around_, network_, node, number, [this, node](const control::NodeState& state) { hear(node, state); });
  nodes_[node]->direct(directive_);
}

void Cluster::hear(std::uint32_t node, const control::NodeState& state) {
  if (state.broken != observation_.nodes[node].broken) broken_links_.push_back(state.broken_link);
  observation_.nodes[node] = state;
  reconcile();
}

void Cluster::reconcile() {
  if (killed_) return;
  director::Decision decision = director::reconcile(around_.layout, desire_, observation_, *directive_);
  if (decision.directive == *directive_) return;
  directive_ = std::make_shared<control::Directive>(std::move(decision.directive));
  for (Process* process : nodes_) {
    if (process != nullptr) process->direct(directive_);
  }
  around_.scheduler.soon([this] { supervise(); });
}

}  // namespace gale::sim
