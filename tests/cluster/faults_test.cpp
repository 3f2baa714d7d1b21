// An exactly-once word count, fed all the while, through the loss of each part of a cluster.
#include <csignal>

#include "cluster/testbed.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Supervisors with one slot on hosts 1 to 3, of which the job takes two.
class ClusterFaults : public IsolatedTestbed {
 protected:
  void start_job() {
    start_feeding();
    send("submit", following_count);
    await_progress();
  }
  void start_on_one_nimbus() {
    start_cluster(3, 1);
    start_job();
  }
  /// Host 4 leads, and host 5 stands by.
  void start_on_two_nimbuses() {
    found({4, 5}, {"--storage", box / "shared/storage"});
    start_nimbus(4);
    await_supervisors(0);
    start_nimbus(5);
    for (int host = 1; host <= 3; ++host) start_supervisor(host, 1);
    await_supervisors(3);
    start_job();
  }
  void await_move_from(int host, std::size_t worker) {
    await_log(fmt::format("worker {} moves from {}", worker, hosts.address(host)));
    await_progress();
  }
  void await_no_process_on(int host) {
    EXPECT_TRUE(eventually([&] {
      return processes_on(host, "gale-worker").empty() && processes_on(host, "gale-acker").empty();
    }));
  }
};

TEST_F(ClusterFaults, WorkersAndAckersAreKilled) {
  start_on_one_nimbus();
  for (const std::size_t worker : {0, 1}) {
    for (const char* const role : {"worker", "acker"}) {
      ::kill(processes_on(host_of(worker), fmt::format("gale-{}", role)).at(0), SIGKILL);
      await_log(fmt::format("{} {} was killed by SIGKILL", role, worker));
      await_progress();
    }
  }
  expect_exact_totals();
}

TEST_F(ClusterFaults, SupervisorsAreKilledAndTheirSuccessorsAdoptTheWorkers) {
  start_on_one_nimbus();
  for (const int host : {host_of(0), host_of(1)}) {
    const std::vector<pid_t> workers = processes_on(host, "gale-worker");
    kill_and_wait(supervisor(host));
    start_supervisor(host, 1);
    ASSERT_TRUE(eventually([&] { return supervisor(host).err().find("takes port") != std::string::npos; }));
    await_progress();
    EXPECT_EQ(processes_on(host, "gale-worker"), workers);
  }
  EXPECT_THAT(logs(), Not(HasSubstr("going back")));
  // An adopted worker is watched like any other.
  ::kill(processes_on(host_of(1), "gale-worker").at(0), SIGKILL);
  await_log("worker 1 ended");
  expect_exact_totals();
}

TEST_F(ClusterFaults, ASupervisorIsKilledForGoodAndItsWorkerEndsByItself) {
  start_on_one_nimbus();
  const int host = host_of(1);
  kill_and_wait(supervisor(host));
  await_move_from(host, 1);
  await_no_process_on(host);
  expect_exact_totals();
}

TEST_F(ClusterFaults, TheLeaderIsKilledAndTheNextOneMovesALostHostsWork) {
  start_on_two_nimbuses();
  const int host = host_of(0);
  kill_and_wait(nimbus(4));
  await_progress();
  for (const pid_t process : processes_on(host, "")) ::kill(process, SIGKILL);
  await_move_from(host, 0);
  EXPECT_THAT(nimbus(5).err(), HasSubstr("this Nimbus leads"));
  expect_exact_totals();
}

TEST_F(ClusterFaults, TheLeaderIsStoppedReplacedAndContinued) {
  start_on_two_nimbuses();
  nimbus(4).signal(SIGSTOP);
  ASSERT_TRUE(eventually([&] { return nimbus(5).err().find("this Nimbus leads") != std::string::npos; }));
  nimbus(4).signal(SIGCONT);
  EXPECT_EQ(http("POST", "topology/job/kill/0", {}, 4).status, 503);
  expect({"rebalance", "job", "-n", "3"});
  await_progress();
  ASSERT_TRUE(
      eventually([&] { return nimbus(4).err().find(hosts.address(5) + " leads") != std::string::npos; }));
  expect_exact_totals();
}

TEST_F(ClusterFaults, ZooKeeperIsKilledAndAWorkerWhileItIsAway) {
  start_on_one_nimbus();
  const pid_t worker = processes_on(host_of(1), "gale-worker").at(0);
  kill_and_wait(*zookeeper);
  ::kill(worker, SIGKILL);
  ASSERT_TRUE(
      eventually([&] { return supervisor(1).err().find("cannot reach ZooKeeper") != std::string::npos; }));
  start_zookeeper();
  await_log("worker 1 was killed by SIGKILL");
  await_progress();
  expect_exact_totals();
}

TEST_F(ClusterFaults, TheSessionOfTheDirectingSupervisorExpires) {
  start_on_one_nimbus();
  const int host = host_of(0);
  supervisor(host).signal(SIGSTOP);
  await_move_from(host, 0);
  supervisor(host).signal(SIGCONT);
  await_supervisors(3);
  await_no_process_on(host);
  expect({"rebalance", "job", "-n", "3"});
  await_progress();
  expect_exact_totals();
}

TEST_F(ClusterFaults, AHostIsLostWithNoSlotToSpareAndTheJobGrowsBackLater) {
  start_cluster(2, 1);
  start_job();
  const int host = host_of(0);
  hosts.cut_off(host);
  for (const pid_t process : processes_on(host, "")) ::kill(process, SIGKILL);
  await_listed("workers", 1);
  await_progress();
  start_supervisor(3, 1);
  await_listed("workers", 2);
  await_progress();
  expect_exact_totals();
}

class Partition : public ClusterFaults, public testing::WithParamInterface<std::size_t> {};

// The worker is held where it is about to write a committed checkpoint's output, and so does that long after
// its successor has, to the same file.
TEST_P(Partition, HealsWithTheOldWorkerStillAlive) {
  std::filesystem::create_directory(box / "shared/points");
  std::filesystem::permissions(box / "shared/points", std::filesystem::perms::all);
  environment = {"GALE_FAILURE_POINTS=" + (box / "shared/points").string()};
  start_cluster(3, 1);
  start_feeding();
  // The sink is the fourth thread.
  const std::size_t worker = GetParam();
  send("submit", following_count, {"-c", fmt::format("topology.workers={}", worker == 0 ? 1 : 2)});
  await_progress();
  const int host = host_of(worker);
  box.write("shared/points/publish-found", "");
  const pid_t old = processes_on(host, "gale-worker").at(0);
  ASSERT_TRUE(eventually(
      [&] { return run_shell(box, fmt::format("grep -q stopped /proc/{}/status", old)).status == 0; }));
  supervisor(host).signal(SIGSTOP);  // Or it would kill the silent worker.
  hosts.cut_off(host);
  await_move_from(host, worker);

  hosts.reconnect(host);
  ::kill(old, SIGCONT);
  await_progress();
  EXPECT_THAT(processes_on(host, "gale-worker"), testing::ElementsAre(old));
  supervisor(host).signal(SIGCONT);
  await_no_process_on(host);
  await_supervisors(3);
  expect_exact_totals();
}

INSTANTIATE_TEST_SUITE_P(OfWorker, Partition, testing::Values(0, 1));

TEST_F(ClusterFaults, AHostThatRunsOnAloneCommitsNothing) {
  start_cluster(2, 1, {"--storage", box / "shared/storage"});
  start_feeding();
  send("submit", following_count, {"-c", "topology.workers=1"});
  await_progress();
  const int host = host_of(0);
  hosts.cut_off(host);
  await_move_from(host, 0);
  EXPECT_THAT(processes_on(host, "gale-worker"), Not(IsEmpty()));
  hosts.reconnect(host);
  await_no_process_on(host);
  expect_exact_totals();
}

TEST_F(ClusterFaults, ItIsRebalancedUpgradedAndRolledBack) {
  start_on_one_nimbus();
  const std::string first(listed()["package"].text());
  expect({"rebalance", "job", "-n", "3", "-e", "count=4", "-e", "split=1"});
  EXPECT_EQ(listed()["workers"], 3);
  EXPECT_EQ(listed()["executors"], 7);
  await_progress();

  send("upgrade", std::string(following_count) +
                      "  - {id: copy, plugin: file, from: lines, options: {path: ${shared}/copy}}\n");
  EXPECT_EQ(listed()["workers"], 2);
  EXPECT_NE(listed()["package"].text(), first);
  await_progress();
  EXPECT_THAT(box.read("shared/copy"), Not(IsEmpty()));

  expect({"rollback", "job"});
  EXPECT_EQ(listed()["package"].text(), first);
  EXPECT_EQ(listed()["executors"], 7);
  await_progress();
  expect_exact_totals();
}

}  // namespace
}  // namespace gale::test
