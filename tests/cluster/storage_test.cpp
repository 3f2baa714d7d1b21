// Where a cluster keeps packages, checkpoints and dead letters.
#include <csignal>

#include "admin/own_zookeeper.hpp"
#include "cluster/shelves.hpp"
#include "cluster/testbed.hpp"
#include "net/http_client.hpp"
#include "storage/places.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class ClusterStorage : public Testbed {
 protected:
  void start_job() {
    start_feeding();
    send("submit", following_count);
    await_progress();
  }

  void expect_commits_and_recovery_without_nimbus() {
    start_job();
    kill_and_wait(nimbus(0));
    await_progress();
    ::kill(processes_on(1, "gale-worker").at(0), SIGKILL);
    await_progress();
    start_nimbus(0);
    await_log("going back to checkpoint");
    expect_exact_totals();
  }
};

TEST_F(ClusterStorage, OnNimbusCommitsWaitWhileItIsAway) {
  start_cluster(2, 1);
  start_job();
  kill_and_wait(nimbus(0));
  ASSERT_TRUE(eventually([&] {
    return (box.read("supervisor-1/logs/job") + box.read("supervisor-2/logs/job"))
               .find("waiting for storage") != std::string::npos;
  }));
  start_nimbus(0);
  await_progress();
  EXPECT_THAT(logs(), Not(HasSubstr("going back")));
  expect_exact_totals();
}

TEST_F(ClusterStorage, InASharedFolderTopologiesCommitAndRecoverWithoutNimbus) {
  start_cluster(2, 1, {"--storage", box / "shared/storage"});
  expect_commits_and_recovery_without_nimbus();
}

TEST_F(ClusterStorage, OfOneSupervisorOrOfASecondNimbusAloneIsRefused) {
  EXPECT_THAT(expect({"init", "two", "--zookeeper", "z", "--nimbus", "a,b"}, 2).err, HasSubstr("--storage"));
  start_cluster(0, 0);
  const Result local = start_supervisor(1, 1, {"-c", "storage=" + (box / "shared").string()}).wait();
  EXPECT_EQ(local.status, 2);
  EXPECT_THAT(local.err, HasSubstr("is not what Nimbus does"));
  const Result second = start_nimbus(2).wait();
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.err, HasSubstr("several Nimbuses need a 'storage' that they share"));

  nimbus(0).signal(SIGTERM);
  EXPECT_EQ(nimbus(0).wait().status, 0);
  std::filesystem::remove_all(box / "nimbus-0");
  EXPECT_EQ(start_nimbus(0).wait().status, 2);
  start_nimbus(0, {"--new-storage"});
  await_supervisors(0);
}

TEST_F(ClusterStorage, ACheckpointFolderThatAHostDoesNotShareFailsTheTopology) {
  GALE_REQUIRE(hosts.can_isolate(), "only root can make mount namespaces")
  run_shell(box, "mkdir -m 777 shared/own");
  start_cluster(0, 0);
  start_supervisor(
      1, 2, {}, {"unshare", "--mount", "sh", "-c", R"(mount -t tmpfs none shared/own && exec "$@")", "sh"});
  await_supervisors(1);
  start_feeding();
  EXPECT_THAT(
      send("submit", following_count, {"-c", "topology.checkpoint.url=" + (box / "shared/own").string()}, 1)
          .err,
      HasSubstr("which this host does not share with Nimbus"));
  send("upgrade", following_count, {"-c", "topology.checkpoint.url=" + (box / "shared/all").string()});
  EXPECT_THAT(os::names_in(box / "shared/all/job/checkpoints"), Not(IsEmpty()));
  expect_exact_totals();
}

TEST_F(ClusterStorage, CheckpointsAreNotPassedOverWhenZooKeeperHasLostItsData) {
  start_cluster(1, 2);
  start_job();
  expect_exact_totals();
  for (Program* const program : {&nimbus(0), &supervisor(1), &*zookeeper}) kill_and_wait(*program);
  std::filesystem::remove_all(box / "zookeeper");
  start_zookeeper();
  start_nimbus(0);
  await_supervisors(0);
  EXPECT_THAT(send("submit", following_count, {}, 2).err, HasSubstr("ZooKeeper has lost the record"));
  send("submit", following_count, {"--fresh"});
}

class S3Storage : public ClusterStorage {
 protected:
  static constexpr const char* secret = "s3/secret+key";

  void SetUp() override {
    const std::string install =
        "test -x " GALE_SEAWEEDFS "/bin/weed || micromamba create -q -y -p " GALE_SEAWEEDFS
        " -c conda-forge seaweedfs";
    GALE_REQUIRE(run_shell(box, "command -v micromamba").status == 0,
                 "SeaweedFS comes from conda-forge, which needs micromamba")
    const Result installed = run_shell(box, install);
    ASSERT_EQ(installed.status, 0) << installed.err;
    box.write("s3/users.json",
              fmt::format(R"({{"identities": [{{"name": "gale", "actions": ["Admin", "Read", "Write", "List"],
      "credentials": [{{"accessKey": "gale", "secretKey": "{}"}}]}}]}})",
                          secret));
    const std::string address = hosts.address(0);
    server_.emplace(box,
                    Words{os::Path(GALE_SEAWEEDFS) / "bin/weed", "-logtostderr", "server", "-dir=s3",
                          "-ip=" + address, "-ip.bind=" + address, "-master.telemetry=false",
                          "-master.volumeSizeLimitMB=64", "-master.raftHashicorp", "-volume.minFreeSpace=0",
                          fmt::format("-volume.port={}", admin::free_port()), "-s3", "-s3.ip.bind=" + address,
                          "-s3.config=s3/users.json", "-s3.port.iceberg=0", "-s3.localSocket=s3/s3.socket",
                          "-filer.localSocket=s3/filer.socket"});
    endpoint = "http://" + address + ":8333";
    ASSERT_TRUE(eventually([&] {
      std::this_thread::sleep_for(100ms);
      try {
        return net::send({.method = "PUT",
                          .url = endpoint + "/bucket",
                          .s3_key = std::string("gale:") + secret,
                          .s3_region = "us-east-1"})
                   .status == 200;
      } catch (const Unreachable&) {
        return false;
      }
    })) << server_->err();
  }

  [[nodiscard]] std::unique_ptr<storage::Blobs> open(const std::string& url, const std::string& key) const {
    return storage::open(
        cluster::Shelves(
            {.storage = url, .s3_endpoint = endpoint, .s3_access_key = "gale", .s3_secret_key = key})
            .root());
  }

  void expect_blobs_to_work() const {
    const auto blobs = open("s3://bucket/an odd+name/\u00e4", secret);
    Names names;
    for (int i = 0; i < 1001; ++i)
      blobs->put(names.emplace_back(fmt::format("{:04} &=.x", i)), "head ", std::to_string(i));
    EXPECT_EQ(blobs->list(), names);  // In two pages.
    EXPECT_EQ(blobs->get(names[7]), "head 7");
    blobs->remove(names[7]);
    EXPECT_THROW(static_cast<void>(blobs->get(names[7])), std::system_error);
    EXPECT_THAT([&] { static_cast<void>(open("s3://bucket", "wrong-secret")->get("x")); },
                testing::ThrowsMessage<Error>(HasSubstr("403 SignatureDoesNotMatch")));
    EXPECT_THAT([&] { static_cast<void>(open("s3://other", secret)->get("x")); },
                testing::ThrowsMessage<Error>(HasSubstr("NoSuchBucket")));
  }

  std::string endpoint;

 private:
  std::optional<Program> server_;
};

TEST_F(S3Storage, KeepsBlobsAndServesAClusterWithoutNimbus) {
  expect_blobs_to_work();
  environment = {"AWS_ACCESS_KEY_ID=gale", std::string("AWS_SECRET_ACCESS_KEY=") + secret};
  start_cluster(2, 1, {"--storage", "s3://bucket/gale", "--s3-endpoint", endpoint});
  expect_commits_and_recovery_without_nimbus();
  EXPECT_THAT(send("submit", following_count).err, HasSubstr("resuming from checkpoint"));
  EXPECT_THAT(logs() + nimbus(0).err() + supervisor(1).err(), Not(HasSubstr(secret)));
}

}  // namespace
}  // namespace gale::test
