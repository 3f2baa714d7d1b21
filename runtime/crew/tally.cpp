#include "crew/tally.hpp"

namespace gale::crew {

void Tally::add(Figures& figures, const std::vector<control::ExecutorReport>& executors) const {
  for (const control::ExecutorReport& executor : executors) {
    control::Counts& total = figures.components[layout_.executors().at(executor.executor).component];
    for (const control::Counts& task : executor.tasks) total += task;
    metrics::merge(figures.latency, executor.latency);
  }
}

void Tally::retire(std::uint32_t node) {
  add(retired_, latest_[node]);
  latest_.erase(node);
}

Tally::Figures Tally::figures() const {
  Figures figures = retired_;
  for (const auto& [node, executors] : latest_) add(figures, executors);
  return figures;
}

std::string Tally::outage() const {
  for (const auto& [node, executors] : latest_) {
    for (const control::ExecutorReport& executor : executors) {
      if (!executor.unavailable.empty()) return executor.unavailable;
    }
  }
  return {};
}

}  // namespace gale::crew
