// Keeps one topology's workers and ackers running on this machine. It writes what it sees to the
// store, and passes Nimbus's directive on from there. Its processes die with its thread.
#pragma once

#include <poll.h>

#include <memory>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "control/directive.hpp"
#include "control/observation.hpp"
#include "coordination/store.hpp"
#include "os/process.hpp"
#include "storage/data_directory.hpp"
#include "supervisor/tally.hpp"
#include "transport/socket.hpp"

namespace gale::supervisor {

class Supervisor {
 public:
  Supervisor(const topology::Layout& layout, storage::TopologyDirectory directory, coordination::Store& store,
             const Clock& clock);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  /// Kills what still runs, and removes its working files.
  ~Supervisor();

  /// Returns the time of the next step, unless one of `descriptors` or the store changes first.
  Time step();
  [[nodiscard]] std::vector<pollfd> descriptors() const;

  /// True once the directive is to exit and every process has.
  [[nodiscard]] bool is_done() const;
  [[nodiscard]] const control::Directive& directive() const { return directive_; }
  /// Why the topology failed, or empty. A task that does not close may have left its output unwritten.
  [[nodiscard]] const std::string& failure() const {
    return directive_.failure.empty() ? closing_failure_ : directive_.failure;
  }
  [[nodiscard]] const control::Observation& observation() const { return observation_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }

 private:
  struct Child {
    std::unique_ptr<os::Process> process;
    std::uint32_t launch = 0;
    Time started_at;
    std::uint64_t memory_kills = 0;  ///< The kernel's count when it started.
    std::uint32_t silent_seconds = 0;
    std::uint32_t awaited_death = 0;  ///< Its replacement waits until Nimbus has seen this.
  };

  void take_reports();
  void follow_directive();
  void reap(std::uint32_t node);
  void forget(std::uint32_t node);
  void launch(std::uint32_t node);
  void count_silence();
  void watch_memory();
  [[nodiscard]] os::Path file_of(std::uint32_t node, const char* extension) const;

  const topology::Layout& layout_;
  storage::TopologyDirectory directory_;
  coordination::Store& store_;
  const Clock& clock_;
  transport::Network network_;
  transport::Socket reports_;
  transport::Socket directives_;
  control::Endpoints endpoints_;

  std::vector<Child> children_;
  std::uint32_t launches_ = 0;
  std::uint32_t deaths_ = 0;
  coordination::Record directive_record_;
  control::Directive directive_;
  control::Observation observation_;
  std::string written_observation_;
  std::string closing_failure_;
  Tally tally_;
  std::uint64_t state_limit_;  ///< In bytes.
  Time next_memory_look_;
  Time next_second_;
  Time kill_at_ = never;
};

}  // namespace gale::supervisor
