// A topology's figures, from its workers' reports. Those of dead workers stay in the totals.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "control/report.hpp"
#include "topology/layout.hpp"

namespace gale::crew {

class Tally {
 public:
  struct Figures {
    std::vector<control::Counts> components;
    metrics::Buckets latency;
  };

  explicit Tally(const topology::Layout& layout) : layout_(layout) {
    retired_.components.resize(layout.plan().components.size());
  }

  void record(const control::Report& report) { latest_[report.node] = report.executors; }
  /// The node's process is gone, and the next starts counting from 0.
  void retire(std::uint32_t node);

  [[nodiscard]] Figures figures() const;
  /// One of the outages that are being waited out, or empty.
  [[nodiscard]] std::string outage() const;

 private:
  void add(Figures& figures, const std::vector<control::ExecutorReport>& executors) const;

  const topology::Layout& layout_;
  std::map<std::uint32_t, std::vector<control::ExecutorReport>> latest_;
  Figures retired_;
};

}  // namespace gale::crew
