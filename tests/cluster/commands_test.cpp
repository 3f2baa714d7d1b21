// The cluster's commands and their HTTP paths, as an administrator uses them.
#include <absl/strings/str_replace.h>

#include "cluster/testbed.hpp"
#include "plugins/trial.hpp"
#include "transport/socket.hpp"

namespace gale::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using ClusterCommands = Testbed;

/// The word count, with a bolt before `split` that has these options.
std::string with_trouble(const std::string& options) {
  return absl::StrReplaceAll(following_count, {{"from: lines", "from: trouble"}}) +
         "  - {id: trouble, plugin: trouble, from: lines, options: {" + options + "}}\n";
}

TEST_F(ClusterCommands, AFinishedTopologyStaysUntilItIsKilledAndTheNextStartsAfresh) {
  start_cluster(2, 2);
  box.append("shared/text", "to be or not to be\n");
  const Words submit{"submit", os::Path(GALE_SOURCE_DIR) / "topologies/wordcount.yaml",
                     "--set",  "input=" + (box / "shared/text").string(),
                     "-c",     "topology.workers=3"};
  EXPECT_EQ(expect({"list"}).out, "No topologies.\n");
  EXPECT_THAT(expect(submit).err, HasSubstr("submitted wordcount: ACTIVE on 3 workers"));
  await_listed("phase", "finished");
  EXPECT_THAT(expect({"list"}).out,
              testing::ContainsRegex("wordcount +ACTIVE +3 +6 +8 +[0-9]+s +its input is over"));
  EXPECT_THAT(expect(submit, 2).err, HasSubstr("'wordcount' is on the cluster already"));
  EXPECT_TRUE(eventually([&] {
    return command({"logs", "wordcount"}).out.find(R"(| {"word":"be","count":2})") != std::string::npos;
  }));
  EXPECT_EQ(lines_of(expect({"logs", "wordcount", "-n", "2"}).out).size(), 2);
  EXPECT_THAT(expect({"kill", "wordcont"}, 2).err, HasSubstr("did you mean 'wordcount'"));

  expect({"kill", "wordcount", "-w", "600"});
  EXPECT_EQ(listed()["status"], "KILLED");
  EXPECT_THAT(expect(submit, 2).err, HasSubstr("KILLED"));
  expect({"activate", "wordcount"}, 2);
  expect({"kill", "wordcount", "-w", "0"});
  EXPECT_TRUE(listed().is_null());
  EXPECT_THAT(os::names_in(box / "nimbus-0/storage/packages"), IsEmpty());
  EXPECT_THAT(expect({"logs", "wordcount"}).out, HasSubstr("removed"));
  EXPECT_THAT(expect(submit).err, HasSubstr("starting afresh, since the last run finished"));
}

TEST_F(ClusterCommands, AKilledTopologyIsResumedByTheNextOfItsName) {
  start_cluster(2, 1);
  start_feeding();
  send("submit", following_count);
  await_progress();
  expect({"kill", "job", "-w", "0"});
  EXPECT_TRUE(eventually(
      [&] { return processes_on(1, "gale-worker").empty() && processes_on(2, "gale-worker").empty(); }));
  EXPECT_THAT(send("submit",
                   absl::StrReplaceAll(following_count,
                                       {{": count, p", ": tally, p"}, {"from: count", "from: tally"}}),
                   {}, 2)
                  .err,
              HasSubstr("--drop-state count"));
  EXPECT_THAT(send("submit", following_count).err, HasSubstr("resuming from checkpoint"));
  expect_exact_totals();

  std::filesystem::remove(box / "shared/counts");
  EXPECT_THAT(send("submit", following_count, {"--fresh"}).err, HasSubstr("set aside in"));
  box.append("shared/text", "again\n");
  ASSERT_TRUE(eventually(
      [&] { return box.read("shared/counts").find(R"({"word":"END","count":1})") != std::string::npos; }));
}

TEST_F(ClusterCommands, AnInactiveTopologyReadsNothingAndStaysSoThroughARebalance) {
  start_cluster(1, 2);
  start_feeding();
  EXPECT_THAT(send("submit", following_count, {"--inactive"}).err, HasSubstr("INACTIVE on 2 workers"));
  EXPECT_THAT(expect({"rebalance", "job", "-e", "cont=2"}, 2).err, HasSubstr("did you mean 'count'"));
  expect({"rebalance", "job", "-e", "count=0"}, 2);
  expect({"rebalance", "job", "-n", "0"}, 2);
  expect({"rebalance", "job", "-w", "soon"}, 2);
  expect({"rebalance", "job", "-w", "2", "-n", "1", "-e", "count=9"});
  await_listed("status", "INACTIVE");
  await_listed("phase", "running");
  EXPECT_EQ(listed()["workers"], 1);
  EXPECT_EQ(listed()["executors"], 8);
  EXPECT_EQ(box.read("shared/counts"), "");

  for (int round = 0; round < 2; ++round) {
    expect({"activate", "job"});
    EXPECT_EQ(listed()["status"], "ACTIVE");
    await_progress();
    expect({"deactivate", "job"});
    ASSERT_TRUE(eventually([&] {
      const std::string before = box.read("shared/counts");
      std::this_thread::sleep_for(500ms);
      return box.read("shared/counts") == before;
    }));
  }
  expect({"activate", "job"});
  expect_exact_totals();
}

TEST_F(ClusterCommands, WithNoSlotItWaitsAndThenRunsOnWhatThereIsAndGrows) {
  start_cluster(0, 0);
  start_feeding();
  EXPECT_THAT(send("submit", following_count, {"-c", "topology.workers=3"}).err,
              HasSubstr("ACTIVE and waiting for a free slot"));
  EXPECT_EQ(listed()["workers"], 0);
  start_supervisor(1, 1);
  await_progress();
  EXPECT_EQ(listed()["workers"], 1);
  Program& leaving = start_supervisor(2, 4, {"--stop-workers"});
  await_listed("workers", 3);
  await_progress();
  leaving.signal(SIGTERM);
  EXPECT_EQ(leaving.wait().status, 0);
  await_listed("workers", 1);
  expect_exact_totals();
}

TEST_F(ClusterCommands, AnUpgradeThatCommitsNothingRevertsByItself) {
  start_cluster(1, 2);
  start_feeding();
  send("submit", following_count);
  await_progress();
  const std::string first(listed()["package"].text());
  EXPECT_THAT(expect({"rollback", "job"}, 2).err, HasSubstr("no previous version"));
  EXPECT_THAT(send("upgrade", with_trouble("does: segfault"), {}, 1).err,
              AllOf(HasSubstr("back on the version"), HasSubstr("SIGSEGV")));
  await_progress();
  EXPECT_THAT(send("upgrade", with_trouble("does: fatal, at: start"), {"--drop-state", "count"}, 1).err,
              HasSubstr("no luck"));
  await_progress();
  EXPECT_THAT(send("upgrade", with_trouble("does: unavailable"), {"--fresh", "-w", "1"}, 1).err,
              HasSubstr("committed no checkpoint in 1s"));
  EXPECT_THAT(
      send("upgrade",
           absl::StrReplaceAll(following_count, {{"id: lines", "id: text"}, {"from: lines", "from: text"}}),
           {}, 2)
          .err,
      HasSubstr("--drop-state lines"));
  EXPECT_EQ(listed()["package"].text(), first);
  EXPECT_EQ(os::names_in(box / "nimbus-0/storage/packages"), (Words{first, first + ".plan"}));
  expect_exact_totals();
}

TEST_F(ClusterCommands, AFailedTopologySaysWhyAndIsInactiveUntilItIsActivatedOrUpgraded) {
  start_cluster(1, 1);
  const std::string copy = R"(
spouts: [{id: in, plugin: file, options: {path: ${shared}/late}}]
bolts: [{id: out, plugin: file, from: in, options: {path: ${shared}/copy, format: lines}}]
)";
  EXPECT_THAT(send("submit", copy, {}, 1).err, AllOf(HasSubstr("shared/late"), HasSubstr("INACTIVE")));
  EXPECT_THAT(expect({"list"}).out, testing::ContainsRegex("INACTIVE +0 of 1 .*failed: .*shared/late"));
  EXPECT_THAT(expect({"activate", "job"}, 1).err, HasSubstr("shared/late"));
  run_shell(box, "umask 022; echo here >shared/late");
  expect({"activate", "job"});
  await_listed("phase", "finished");
  EXPECT_EQ(box.read("shared/copy"), "here\n");
  send("upgrade", copy, {"-c", "topology.max.attempts=3"});
  await_listed("phase", "finished");
  EXPECT_EQ(box.read("shared/copy"), "here\n");
}

TEST_F(ClusterCommands, AKillDuringATrialLeavesWhatTheVersionBeforeHadSaved) {
  start_cluster(1, 2);
  start_feeding();
  send("submit", following_count);
  await_progress();
  send("submit", with_trouble("does: unavailable"), {"--pack", "job.tar"});
  ASSERT_EQ(http("POST", "topology/job/upgrade?fresh&wait=600", {"--data-binary", "@job.tar"}).status, 200);
  await_log("no luck");
  expect({"kill", "job", "-w", "0"});
  EXPECT_THAT(send("submit", following_count).err, HasSubstr("resuming from checkpoint"));
  expect_exact_totals();
}

TEST_F(ClusterCommands, OneThatSavesNothingSaysThatItStartsOverAndIsNotReadAgainOnceItHasFinished) {
  start_cluster(1, 2);
  box.append("shared/text", "once\n");
  const std::string copy = R"(
config: {topology.guarantee: at-most-once}
spouts: [{id: in, plugin: file, options: {path: ${shared}/text, follow: ${follow}}}]
bolts: [{id: out, plugin: file, from: in, options: {path: ${shared}/copy, format: lines}}]
)";
  send("submit", copy, {"--set", "follow=true", "--inactive"});
  EXPECT_THAT(send("upgrade", copy, {"--set", "follow=false"}).err,
              HasSubstr("its spouts and bolts start over"));
  expect({"activate", "job"});
  await_listed("phase", "finished");
  EXPECT_THAT(expect({"rebalance", "job", "-n", "2"}).err, HasSubstr("its input is over"));
  await_listed("phase", "finished");
  EXPECT_THAT(expect({"rollback", "job"}).err, HasSubstr("its input is over"));
  await_listed("phase", "finished");
  EXPECT_EQ(box.read("shared/copy"), "once\n");
}

TEST_F(ClusterCommands, AFileThatEachHostWouldHaveItsOwnOfIsNeitherWrittenNorFollowed) {
  start_cluster(1, 2);
  box.write("job/resources/text", "one\n");
  EXPECT_THAT(
      send("submit", absl::StrReplaceAll(following_count, {{"${shared}/counts", "resources/counts"}}), {}, 1)
          .err,
      HasSubstr("to write one, give its absolute path"));
  EXPECT_THAT(
      send("upgrade", absl::StrReplaceAll(following_count, {{"${shared}/text", "resources/text"}}), {}, 1)
          .err,
      HasSubstr("to follow one, give its absolute path"));
}

TEST_F(ClusterCommands, ASlotWhosePortIsTakenIsWithdrawnAndAClonedSupervisorIsAnother) {
  start_cluster(1, 2);
  const std::string host = "host=" + hosts.address(1);
  EXPECT_THAT(start_supervisor(3, 1, {"-c", host}).wait().err, HasSubstr("another supervisor has the slot"));
  transport::Network network;
  std::optional<transport::Socket> squatter(std::in_place, network, transport::Socket::Type::pull);
  squatter->bind("tcp://" + hosts.address(1) + ":6801");
  start_feeding();
  EXPECT_THAT(send("submit", following_count).err, HasSubstr("ACTIVE on 1 of 2 workers"));
  await_log("the slot 6701 is withdrawn for now: cannot listen on");
  await_progress();

  run_shell(box, "cp -a supervisor-1 supervisor-2; rm -r supervisor-2/work");
  start_supervisor(2, 1);
  await_listed("workers", 2);
  squatter.reset();
  EXPECT_TRUE(eventually([&] { return view("cluster/summary")["slotsTotal"] == 3; }));
  expect_exact_totals();
}

TEST_F(ClusterCommands, DeadLettersAreListedReplayedAndPurged) {
  start_cluster(1, 2);
  box.append("shared/text", "good\nbad\nworse\n");
  send("submit",
       absl::StrReplaceAll(with_trouble("does: reject, on: [bad, worse]"), {{", follow: true", ""}}));
  await_listed("phase", "finished");
  const std::vector<Data> letters = parse_json_lines(expect({"dead-letters", "list", "job"}).out);
  ASSERT_EQ(letters.size(), 2);
  EXPECT_EQ(letters[0]["tuple"]["line"], "bad");
  EXPECT_THAT(expect({"dead-letters", "replay", "job"}, 3).err, HasSubstr("0 succeeded, 2 failed again"));

  box.write("supervisor-1/topologies/job/mended", "");
  const std::string id(parse_json_lines(expect({"dead-letters", "list", "job"}).out).at(0)["id"].text());
  EXPECT_THAT(expect({"dead-letters", "replay", "job", "--id", id}).err, HasSubstr("1 succeeded"));
  expect({"kill", "job", "-w", "0"});
  EXPECT_THAT(last_totals(box.read("shared/counts")),
              testing::ElementsAre(testing::Pair("bad", 1), testing::Pair("good", 1)));
  EXPECT_THAT(expect({"dead-letters", "replay", "job"}, 2).err, HasSubstr("submit or activate it first"));
  EXPECT_THAT(expect({"dead-letters", "purge", "job"}).err, HasSubstr("purged 1 dead letter"));
  EXPECT_EQ(expect({"dead-letters", "list", "job"}).out, "");
  expect({"dead-letters", "list", "other"}, 2);
}

TEST_F(ClusterCommands, ResourcesTravelWithThePackageAndSecretsDoNot) {
  run_shell(box, "umask 022; mkdir secrets; echo hunter2-hunter2 >secrets/word");
  environment = {"GALE_SECRETS_DIR=" + (box / "secrets").string()};
  start_cluster(1, 1);
  box.write("job/resources/deep/lines.txt", "one\n");
  send("submit", R"(
spouts: [{id: in, plugin: file, options: {path: resources/deep/lines.txt}}]
bolts:
  - {id: out, plugin: file, from: in, options: {path: '${shared}/${secret:word}', format: lines}}
  - {id: no, plugin: trouble, from: in, options: {does: reject, message: 'refused ${secret:word}'}}
)");
  await_listed("phase", "finished");
  EXPECT_EQ(box.read("shared/hunter2-hunter2"), "one\n");
  EXPECT_THAT(expect({"dead-letters", "list", "job"}).out, HasSubstr("refused"));
  EXPECT_EQ(run_shell(box, "grep -rl --exclude=journal hunter2 nimbus-0 supervisor-1 zookeeper").out, "");
}

TEST_F(ClusterCommands, TheApiHasStormsPaths) {
  start_cluster(2, 2);
  start_feeding();
  send("submit", following_count, {"--pack", "job.tar"});
  const Result submitted = http("POST", "topology", {"--data-binary", "@job.tar"});
  ASSERT_EQ(submitted.status, 200) << submitted.out;
  const std::string id(parse_json(submitted.out)["topologyId"].text());
  EXPECT_THAT(id, testing::MatchesRegex("job-1-[0-9]{10}"));
  await_progress();

  EXPECT_EQ(
      view("cluster/summary"),
      parse_json(
          R"({"supervisors": 2, "topologies": 1, "slotsTotal": 4, "slotsUsed": 2, "slotsFree": 2, "executorsTotal": 6, "tasksTotal": 8})"));
  EXPECT_EQ(view("nimbus/summary")["nimbuses"].items()[0]["status"], "Leader");
  EXPECT_EQ(view("supervisor/summary")["supervisors"].items()[1]["slotsUsed"], 1);
  EXPECT_EQ(view("topology/summary")["topologies"].items()[0]["id"], id);
  EXPECT_EQ(view("topology/" + id)["bolts"].items()[0]["boltId"], "count");
  EXPECT_EQ(view("topology-workers/" + id)["hostPortList"].items()[1]["port"], 6700);

  const std::string job = "topology/" + id;
  EXPECT_EQ(parse_json(http("POST", job + "/deactivate").out),
            parse_json(R"({"topologyOperation": "deactivate", "topologyId": ")" + id +
                       R"(", "status": "success"})"));
  EXPECT_EQ(http("POST", job + "/activate").status, 200);
  EXPECT_EQ(http("GET", job + "/activate").status, 405);
  EXPECT_EQ(http("POST", "topology/other/activate").status, 404);
  EXPECT_EQ(http("POST", job + "/rebalance/0", {"--data", "[1]"}).status, 400);
  EXPECT_EQ(http("POST", job + "/rebalance/600",
                 {"--data", R"({"rebalanceOptions": {"numWorkers": 4, "executors": {"count": 4}}})"})
                .status,
            200);
  EXPECT_EQ(view()["status"], "REBALANCING");
  EXPECT_EQ(http("POST", job + "/deactivate").status, 409);
  EXPECT_EQ(http("POST", job + "/kill/600").status, 200);
  EXPECT_EQ(view()["status"], "KILLED");
}

TEST(DevCluster, RunsATopologyAndGoesOnWithItWhenStartedAgain) {
  const Sandbox box;
  box.write("text", "to be\n");
  box.write("job.yaml",
            "name: job\n" + absl::StrReplaceAll(following_count, {{"${shared}", box.path().string()}}));
  const Launch client{.environment = {"GALE_CLUSTER=dev/client.yaml"}};
  for (const int round : {1, 2}) {
    Gale cluster(box, {"dev-cluster", "--data-dir", "dev", "--supervisors", "2", "--slots", "1"});
    ASSERT_TRUE(eventually([&] {
      return cluster.err().find("the cluster is up") != std::string::npos || !cluster.is_running();
    }));
    EXPECT_THAT(run_gale(box, {"dev-cluster", "--data-dir", "dev"}).err, HasSubstr("already running"));
    EXPECT_EQ(run_gale(box, {"submit", "job.yaml"}, client).status, round == 1 ? 0 : 2) << cluster.err();
    const std::string line = fmt::format(R"({{"word":"be","count":{}}})", round);
    ASSERT_TRUE(eventually([&] { return box.read("counts").find(line) != std::string::npos; }))
        << cluster.err();
    EXPECT_TRUE(eventually([&] { return cluster.processes("gale-worker").size() == 2; }));
    cluster.signal(round == 1 ? SIGINT : SIGKILL);
    EXPECT_EQ(cluster.wait().status, round == 1 ? 0 : 128 + SIGKILL);
    box.append("text", "be\n");
  }
  EXPECT_THAT(run_gale(box, {"list"}, client).err, HasSubstr("cannot reach"));
}

}  // namespace
}  // namespace gale::test
