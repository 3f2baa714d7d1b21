// Keeps Nimbus's copies of this host's topology logs up to date, and the logs short, on a thread of its own.
#pragma once

#include <atomic>
#include <map>
#include <thread>

#include "cluster/nimbus_client.hpp"
#include "cluster/records.hpp"

namespace gale::supervisor {

class LogShipper {
 public:
  /// Each file of the folder is named after its topology.
  LogShipper(const cluster::Config& config, const cluster::Member& self, os::Path folder);

  /// Any thread. For when another Nimbus leads, which may have less.
  void start_over() { starts_over_ = true; }

 private:
  void ship(const std::string& topology);

  cluster::NimbusClient nimbus_;
  std::string source_;
  os::Path folder_;
  std::map<std::string, std::uint64_t> shipped_;
  std::atomic<bool> starts_over_ = false;
  std::jthread thread_;
};

}  // namespace gale::supervisor
