// What a supervisor writes for a worker or acker before starting it.
#pragma once

#include <cstdint>
#include <string>

#include "control/place.hpp"
#include "topology/plan.hpp"

namespace gale::control {

/// Where a process listens, as ZeroMQ addresses.
struct Endpoints {
  std::string inbox;      ///< PULL
  std::string publisher;  ///< XPUB
  // The same for processes of other hosts, if there can be any:
  std::string host;
  std::string tcp_inbox;
  std::string tcp_publisher;

  bool operator==(const Endpoints&) const = default;
};

/// How a process is reached from other hosts.
struct Links {
  /// A slot's acker and its worker's publisher have ports this far apart, after the slot's own.
  static constexpr std::uint32_t port_step = 100;

  std::string host;        ///< Processes with the same one use `ipc`.
  std::string address;     ///< Empty if there is only `ipc`.
  std::uint32_t port = 0;  ///< The slot's; 0 for any that are free.
  std::string key;         ///< The CURVE secret that all of the topology's processes have, in Z85.
};

struct Assignment {
  topology::Plan plan;
  std::uint32_t node = 0;      ///< See topology::Layout.
  std::uint32_t launch = 0;    ///< Tells this process from earlier ones of the same node.
  std::uint32_t restarts = 0;  ///< The directive's count when it was started.
  std::string run_id;
  Endpoints supervisor;  ///< Takes reports and publishes directives.
  Links links;
  bool on_cluster = false;  ///< Then it outlives its supervisor, and the next one rewrites this file.
  std::uint32_t workers_here = 1;
  Place dead_letters;
  Place checkpoints;
  std::string run_folder;  ///< A folder for plugins that lasts through resumes.
  std::string scratch;     ///< A folder for plugins, removed after the run.
  std::string crash_note;  ///< The file for a CrashNote.
};

/// The kinds of call into a plugin that differ in what a crash or a hang in them means.
enum class Call : std::uint8_t {
  other,
  create,
  execute,
  conclude,    ///< A bolt's finish or stop.
  checkpoint,  ///< Taking a snapshot, or publishing one.
  destroy,
};

/// A dying worker's last word, written as it lies in memory by a signal handler.
struct CrashNote {
  enum class Cause : std::uint8_t { signal, exit, stuck };

  std::uint32_t task = 0;
  Cause cause = Cause::signal;
  std::uint64_t tuple = 0;  ///< The fingerprint of the row being executed, or 0 if there was none.
  Call call = Call::other;
};

/// How long a call may go without moving. Starting may mean loading a model, and concluding may mean
/// sorting all that a bolt has seen.
inline Duration limit_of(Call call, Duration timeout) {
  const bool is_long = call == Call::create || call == Call::conclude || call == Call::checkpoint;
  return is_long ? std::max<Duration>(timeout, 10min) : timeout;
}

}  // namespace gale::control
