// A fixture for a cluster of real daemons, set up as the manual says. If the test is root, they run as
// nobody.
#pragma once

#include <gmock/gmock.h>

#include <list>
#include <thread>

#include "cluster/config.hpp"
#include "cluster/hosts.hpp"
#include "cluster/zookeeper_store.hpp"

namespace gale::test {

/// A running word count of shared/text, which it follows, into shared/counts.
extern const char* const following_count;

class Testbed : public testing::Test {
 protected:
  Testbed();
  void TearDown() override;

  /// Once one wait has failed, the others do not take their time.
  static bool eventually(const std::function<bool()>& condition) {
    return !HasFatalFailure() && test::eventually(condition);
  }

  /// Starts ZooKeeper, and runs `gale init` for Nimbuses on those hosts.
  void found(const std::vector<int>& nimbus_hosts = {0}, const Words& flags = {});
  /// The same, and starts one Nimbus on host 0 and supervisors on the next hosts.
  void start_cluster(int supervisors, int slots, const Words& flags = {});
  void start_zookeeper();
  Program& start_nimbus(int host, const Words& flags = {});
  Program& start_supervisor(int host, int slots, const Words& flags = {}, const Words& wrapper = {});
  void await_supervisors(std::int64_t count);
  /// The last that was started there.
  Program& nimbus(int host) { return *nimbuses_.at(host); }
  Program& supervisor(int host) { return *supervisors_.at(host); }
  /// The workers and ackers of all the supervisors that the host has had.
  [[nodiscard]] std::vector<pid_t> processes_on(int host, const std::string& name) const;
  static void kill_and_wait(Program& program);

  /// Runs a command of `gale` as the administrator.
  [[nodiscard]] Result command(const Words& arguments) const;
  /// The same, and expects that exit status.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Result expect(const Words& arguments, int status = 0) const;
  /// `topology` has no name, and is "job". In it, ${shared} is the folder that all hosts share.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Result send(const std::string& verb, const std::string& topology, const Words& flags = {},
              int status = 0) const;
  /// Calls the API with curl. The status is that of HTTP.
  [[nodiscard]] Result http(const std::string& method, const std::string& path, const Words& options = {},
                            int host = 0) const;
  [[nodiscard]] Data view(const std::string& path = "topology/job") const;
  /// The job's entry in `gale list --json`, or null.
  [[nodiscard]] Data listed() const;
  void await_listed(const std::string& key, const Data& value) const;
  [[nodiscard]] std::string logs() const { return command({"logs", "job", "-n", "100000"}).out; }
  void await_log(const std::string& text) const;
  /// The host of one of the job's workers.
  [[nodiscard]] int host_of(std::size_t worker) const;
  [[nodiscard]] cluster::Config config(cluster::Role role) const;
  /// A session of the test's own, on loopback.
  static std::unique_ptr<cluster::ZooKeeperStore> connect(const cluster::Config& config);

  /// Appends lines of the Bible to shared/text, all the time, until `expect_exact_totals`.
  void start_feeding();
  /// Waits for output beyond what there is now.
  void await_progress() const;
  /// Each word's total rises with each of its lines, up to what coreutils count.
  void expect_exact_totals();

  Sandbox box;
  Hosts hosts{box};
  std::optional<Program> zookeeper;
  Words environment;  ///< Of the daemons.

 private:
  Program& start_daemon(const std::string& role, int host, Words flags, const Words& wrapper);

  std::string zookeeper_address_;
  std::list<std::pair<int, Program>> daemons_;
  std::map<int, Program*> nimbuses_;
  std::map<int, Program*> supervisors_;
  std::jthread feeder_;
};

/// Six hosts in network namespaces.
class IsolatedTestbed : public Testbed {
 protected:
  void SetUp() override {
    GALE_REQUIRE(hosts.can_isolate(), "only root can make network namespaces")
    hosts.isolate(6);
  }
};

}  // namespace gale::test
