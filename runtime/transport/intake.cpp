#include "transport/intake.hpp"

#include <algorithm>
#include <cmath>

#include "wire/batch.hpp"

namespace gale::transport {
namespace {

constexpr std::size_t receiver_budget = std::size_t{2} << 20U;
constexpr std::size_t largest_window = std::size_t{512} << 10U;
constexpr double queued_nanoseconds = 100e6;
/// A few rows say little about the pace of many, so a window grows by steps.
constexpr std::size_t growth = 4;

}  // namespace

Intake::Intake(const topology::Layout& layout, std::uint32_t executor, std::uint32_t incarnation,
               Outlet& outlet)
    : layout_(layout),
      outlet_(outlet),
      credit_header_{.kind = wire::Kind::credit, .incarnation = incarnation, .from = executor} {
  for (const topology::Connection& connection : layout.connections()) {
    if (connection.to != layout.executors()[executor].component) continue;
    connections_[connection.from] = &connection;
    senders_ += connection.fused ? 1 : layout.executors_of(connection.from).size();
  }
}

const topology::Connection& Intake::connection_from(std::uint32_t executor) const {
  return *connections_.at(layout_.executors().at(executor).component);
}

void Intake::push(wire::Frame frame, Time now) {
  const bool returning = connection_from(wire::header_of(frame.bytes).from).closes_cycle;
  (returning ? returning_ : forward_).push_back({std::move(frame), now});
}

std::optional<wire::Frame> Intake::pop() {
  auto& queue = returning_.empty() ? forward_ : returning_;
  if (queue.empty()) return std::nullopt;
  wire::Frame frame = std::move(queue.front().frame);
  turn_began_ = std::max(turn_began_, queue.front().time);
  queue.pop_front();
  return frame;
}

void Intake::finish(const wire::Frame& batch, Time now, double windows_filled) {
  const std::size_t weight = wire::weight_of(batch.bytes);
  const Duration took = now - std::exchange(turn_began_, now);
  const double nanoseconds =
      std::max(static_cast<double>(took.count() + 1), windows_filled * queued_nanoseconds);
  // The pace is that of about the last tenth of a second of work.
  const double kept = std::exp(-nanoseconds / queued_nanoseconds);
  recent_weight_ = recent_weight_ * kept + static_cast<double>(weight);
  recent_nanoseconds_ = recent_nanoseconds_ * kept + nanoseconds;
  const double budget =
      std::min<double>(recent_weight_ / recent_nanoseconds_ * queued_nanoseconds, receiver_budget);

  wire::Header header = credit_header_;
  header.to = wire::header_of(batch.bytes).from;
  Account& account = accounts_[header.to];
  account.owed += weight;
  const std::size_t window =
      std::clamp<std::size_t>(static_cast<std::size_t>(budget) / senders_, 1,
                              std::min(growth * std::max(account.window, weight), largest_window));
  // A sender waits only with a whole window in flight, so smaller debts can be left to add up.
  if (account.owed < std::min(window, account.window) / 2) return;

  wire::Buffer frame = wire::start_frame(header);
  frame.put(wire::Credit{static_cast<std::uint32_t>(account.owed), static_cast<std::uint32_t>(window)});
  outlet_.send(std::move(frame));
  account = {0, window};
}

}  // namespace gale::transport
