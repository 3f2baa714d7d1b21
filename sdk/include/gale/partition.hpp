// A file or partition that a spout reads in order. Event time is kept for each by itself, so that one
// that is read later or slower makes no tuple late. The task's thread only.
#pragma once

#include <gale/task.hpp>
#include <utility>

namespace gale {

/// While it exists it holds watermarks back. So create one in the constructor for whatever is still to be
/// found or opened, and destroy each at the end of its data.
class Partition {
 public:
  explicit Partition(Task task)
      : host_(task.host()), calls_(task.time_calls()), id_(calls_->open_partition(host_)) {}
  Partition(Partition&& other) noexcept
      : host_(std::exchange(other.host_, nullptr)), calls_(other.calls_), id_(other.id_) {}
  Partition& operator=(Partition&& other) noexcept {
    std::swap(host_, other.host_);
    std::swap(id_, other.id_);
    return *this;
  }
  Partition(const Partition&) = delete;
  Partition& operator=(const Partition&) = delete;
  ~Partition() {
    if (host_ != nullptr) calls_->close_partition(host_, id_);
  }

  /// What the task emits from now on is from this one.
  void select() const { calls_->select_partition(host_, id_); }
  /// Whether all that it has now was emitted. Only then can it be idle; it starts as false.
  void set_caught_up(bool is) const { calls_->set_caught_up(host_, id_, is ? 1 : 0); }

 private:
  gale_host* host_;
  const gale_time_host* calls_;
  std::uint32_t id_;
};

}  // namespace gale
