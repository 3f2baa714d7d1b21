// What Nimbus and a supervisor have in common as processes on a machine.
#pragma once

#include <functional>

#include "cluster/config.hpp"
#include "cluster/records.hpp"

namespace gale::cluster {

/// Makes the data directory and gives it to the configured user, whom this process becomes for good.
/// It does nothing unless this is root. Call it before any thread is started.
void give_up_root(const Config& config);

/// A daemon's hold on its data directory, and its name in the cluster.
class Residence {
 public:
  /// Throws a UsageError if another daemon has the directory.
  explicit Residence(const Config& config);

  [[nodiscard]] const Member& member() const { return member_; }
  /// Where other hosts reach this one.
  [[nodiscard]] const std::string& address() const { return address_; }

 private:
  os::Descriptor lock_;
  Member member_;
  std::string address_;
};

/// The IPv4 address of a host; empty if it has none.
std::string address_of(const std::string& host);

/// Throws a std::system_error unless a server could listen there now.
void try_listening(const std::string& address, std::uint32_t port);

/// Logs when something that is tried again and again begins to fail, and when it works again.
class Outage {
 public:
  /// The first moments of one, as while a connection is being made, are not worth a line.
  explicit Outage(std::string what) : what_(std::move(what)) {}

  /// Returns whether the call did not throw Unreachable.
  bool survive(const std::function<void()>& call);

 private:
  std::string what_;
  Time since_ = never;
  bool is_logged_ = false;
};

}  // namespace gale::cluster
