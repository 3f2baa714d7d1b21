// Keeps some of a topology's workers and ackers running on this machine: all of them under `gale run`, and
// those of one slot on a cluster. It passes the directive on to them, and tells what it sees. One thread.
#pragma once

#include <poll.h>

#include <memory>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "control/directive.hpp"
#include "control/observation.hpp"
#include "crew/tally.hpp"
#include "os/files.hpp"
#include "os/process.hpp"
#include "transport/socket.hpp"

namespace gale::crew {

struct Site {
  std::vector<std::uint32_t> nodes;
  /// What all of its assignments have in common, but for the plan. If `links` names no host, each worker
  /// and its acker count as one. On a cluster, processes outlive this one; otherwise they die with its
  /// thread.
  control::Assignment common;
  os::Path work;  ///< Its own folder. Processes that an earlier crew has left there are adopted.
  os::Path home;  ///< Their working folder; empty for this process's.
  os::Path log;   ///< Takes their output and errors; empty for this process's streams.
};

/// Kills the processes that a crew has left in its folder, and removes it.
void clear_away(const os::Path& work);

class Crew {
 public:
  Crew(const topology::Layout& layout, Site site, const Clock& clock);
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  /// Kills what still runs, and removes its folder.
  ~Crew();

  /// Nothing starts before the first. One that is no newer than the last is ignored.
  void follow(const control::Directive& directive);
  /// Returns the time of the next step, unless one of `descriptors` or the directive changes first.
  Time step();
  [[nodiscard]] std::vector<pollfd> descriptors() const;

  [[nodiscard]] const control::Directive& directive() const { return directive_; }
  /// Why the topology failed, or empty. A task that does not close may have left its output unwritten.
  [[nodiscard]] const std::string& failure() const {
    return directive_.failure.empty() ? closing_failure_ : directive_.failure;
  }
  /// Its nodes are those of the site, in that order.
  [[nodiscard]] const control::Observation& observation() const { return observation_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  struct Child {
    std::uint32_t node = 0;
    std::unique_ptr<os::Process> process;
    std::uint32_t launch = 0;
    Time started_at;
    std::uint64_t memory_kills = 0;  ///< The kernel's count when it started.
    std::uint32_t silent_seconds = 0;
    std::uint32_t awaited_death = 0;  ///< Its replacement waits until the director has seen this.
  };

  void adopt(Child& child);
  void take_reports();
  void publish(bool is_due);
  void obey();
  void reap(Child& child);
  void forget(Child& child);
  void launch(Child& child);
  void count_silence();
  void watch_memory();
  void warn(const std::string& text) const;
  control::NodeState& state_of(const Child& child) { return observation_.nodes[&child - children_.data()]; }
  [[nodiscard]] os::Path file_of(const Child& child, const char* extension) const;

  const topology::Layout& layout_;
  Site site_;
  const Clock& clock_;
  transport::Network network_;
  transport::Socket reports_;
  transport::Socket directives_;
  os::Descriptor log_;

  std::vector<Child> children_;
  std::uint32_t launches_ = 0;
  std::string directive_text_;
  control::Directive directive_;
  control::Observation observation_;
  std::string closing_failure_;
  Tally tally_;
  std::uint64_t state_limit_;  ///< In bytes.
  Time next_memory_look_;
  Time next_second_;
  Time kill_at_ = never;
};

}  // namespace gale::crew
