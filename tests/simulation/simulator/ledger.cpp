#include "simulation/simulator/ledger.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gale::sim {

bool Ledger::Delivery::is_settled() const {
  return buried || std::ranges::any_of(executions, &Execution::acked);
}

void Ledger::emit(std::uint32_t component, std::uint32_t stream, std::size_t bytes,
                  std::span<Execution* const> anchors) {
  const Serial serial = next_serial();
  entries_.push_back({owed(component, stream), bytes});
  for (Execution* anchor : anchors) anchor->children.push_back(serial);
  bytes_in_flight_ += bytes * entries_.back().deliveries.size();
  most_bytes_in_flight_ = std::max(most_bytes_in_flight_, bytes_in_flight_);
}

Ledger::Execution& Ledger::receive(Serial serial, std::uint32_t task) {
  ++tasks[task].inputs;
  tasks[task].last_input = moment();
  Execution& execution = executions_.emplace_back();
  if (Delivery* delivery = find(serial, task)) {
    delivery->executions.empty() ? bytes_in_flight_ -= entries_[serial].bytes : ++repeats_;
    delivery->executions.push_back(&execution);
  }
  return execution;
}

void Ledger::judge_ack(Serial serial, bool maybe_replayed) {
  const auto has_whole_attempt = [&](const Delivery& delivery) {
    return std::ranges::any_of(delivery.executions, [&](const Execution* execution) {
      return (execution->acked || delivery.buried) && are_children_done(*execution);
    });
  };
  if (maybe_replayed ? std::ranges::all_of(entries_[serial].deliveries, has_whole_attempt) : is_done(serial))
    return;
  object(fmt::format("tuple {} was acked at its spout before all its descendants were", serial));
}

void Ledger::store(std::span<const storage::DeadLetter> letters) {
  for (const storage::DeadLetter& letter : letters) {
    letters_.push_back(letter);
    if (letter.input.is_null()) continue;
    if (Delivery* delivery = find(letter.tuple["serial"].integer(), letter.task)) delivery->buried = true;
  }
}

std::size_t Ledger::deliveries(std::uint32_t component, std::uint32_t stream) const {
  return owed(component, stream).size();
}

std::size_t Ledger::unsettled() const {
  std::size_t count = 0;
  for (const Entry& entry : entries_) {
    count += entry.deliveries.size() - std::ranges::count_if(entry.deliveries, &Delivery::is_settled);
  }
  return count;
}

std::size_t Ledger::failures() const {
  std::size_t count = 0;
  for (const auto& [id, record] : records) count += record.failures.size();
  return count;
}

std::vector<Ledger::Delivery> Ledger::owed(std::uint32_t component, std::uint32_t stream) const {
  std::vector<Delivery> deliveries;
  for (const topology::Edge& edge : plan_.edges) {
    if (edge.from != component || edge.stream != stream) continue;
    const topology::ComponentPlan& bolt = plan_.components[edge.to];
    if (edge.grouping == topology::GroupingType::all) {
      for (std::uint32_t rank = 0; rank < bolt.tasks; ++rank)
        deliveries.push_back({bolt.first_task + rank, 1});
    } else {
      deliveries.push_back(
          {bolt.first_task, edge.grouping == topology::GroupingType::global ? 1 : bolt.tasks});
    }
  }
  return deliveries;
}

Ledger::Delivery* Ledger::find(Serial serial, std::uint32_t task) {
  for (Delivery& delivery : entries_.at(serial).deliveries) {
    if (task - delivery.first_task < delivery.tasks) return &delivery;
  }
  object(fmt::format("tuple {} reached task {}, which it was not for", serial, task));
  return nullptr;
}

bool Ledger::is_done(Serial serial) {
  Entry& entry = entries_[serial];
  entry.done = entry.done || std::ranges::all_of(entry.deliveries, [&](const Delivery& delivery) {
                 return delivery.is_settled() &&
                        std::ranges::all_of(delivery.executions,
                                            [&](const Execution* one) { return are_children_done(*one); });
               });
  return entry.done;
}

bool Ledger::are_children_done(const Execution& execution) {
  return std::ranges::all_of(execution.children, [&](Serial child) { return is_done(child); });
}

}  // namespace gale::sim
