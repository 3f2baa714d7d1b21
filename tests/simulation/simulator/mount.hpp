// One process's way to the disk, and its background thread. Each job is an event of its own. Once the
// process is killed, which may be in the middle of a job, nothing that it does reaches the disk.
#pragma once

#include "checkpoint/archive.hpp"
#include "simulation/simulator/disk.hpp"
#include "simulation/simulator/scheduler.hpp"

namespace gale::sim {

/// It must outlive the scheduler's last event.
class Mount final : storage::Blobs, storage::DeadLetterStore, os::Background {
 public:
  Mount(Disk& disk, Scheduler& scheduler, std::uint32_t node)
      : disk_(disk), scheduler_(scheduler), node_(node) {}

  [[nodiscard]] checkpoint::Keeping keeping() { return {archive_, *this, *this}; }
  void kill() { dead_ = true; }

 private:
  void post(std::function<void()> job) override {
    const auto run = [this, job = std::move(job)] {
      in_job_ = true;
      if (!dead_) job();
      in_job_ = false;
    };
    scheduler_.in_order(line_, run, 10 * scheduler_.lateness());
  }

  void put(const std::string& name, std::string_view head, std::string_view content) override {
    if (dead_) return;
    if (survives_change())
      disk_.put(name, head, content);
    else
      disk_.files[name + ".tmp"] = head;
  }
  void remove(const std::string& name) override {
    if (survives_change()) disk_.remove(name);
  }
  void store(std::span<const storage::DeadLetter> letters) override {
    if (survives_change()) disk_.store(letters);
  }
  void remove(const Names& keys) override {
    if (survives_change()) disk_.remove(keys);
  }

  [[nodiscard]] std::string get(const std::string& name) const override { return disk_.get(name); }
  [[nodiscard]] Names list() const override { return disk_.list(); }
  [[nodiscard]] std::string place_of(const std::string& name) const override { return disk_.place_of(name); }
  [[nodiscard]] std::vector<Data> requested(const std::string& request) const override {
    return disk_.requested(request);
  }

  [[nodiscard]] bool survives_change() const {
    if (in_job_ && !dead_ && disk_.before_change) disk_.before_change(node_);
    return !dead_;
  }

  Disk& disk_;
  Scheduler& scheduler_;
  std::uint32_t node_;
  checkpoint::Archive archive_{*this};
  Time line_;
  bool in_job_ = false;
  bool dead_ = false;
};

}  // namespace gale::sim
