// Each way into a cluster, tried without its credentials and with input that is no request.
#include <arpa/inet.h>
#include <openssl/ssl.h>

#include <random>

#include "cluster/keys.hpp"
#include "cluster/records.hpp"
#include "cluster/testbed.hpp"
#include "control/messages.hpp"
#include "transport/socket.hpp"

namespace gale::test {
namespace {

using cluster::Role;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// A connection to one of the test's own daemons.
class Knock {
 public:
  Knock(const std::string& address, int port, bool with_tls = false)
      : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    sockaddr_in target{AF_INET, htons(static_cast<std::uint16_t>(port))};
    ::inet_pton(AF_INET, address.c_str(), &target.sin_addr);
    os::check(::connect(socket_.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target), "connect");
    if (!with_tls) return;
    tls_.reset(SSL_new(context_.get()));
    SSL_set_fd(tls_.get(), socket_.get());
    EXPECT_EQ(SSL_connect(tls_.get()), 1);
  }

  /// The other side may hang up before it has all.
  Knock& say(std::string_view bytes) {
    static_cast<void>(tls_ ? SSL_write(tls_.get(), bytes.data(), static_cast<int>(bytes.size()))
                           : ::write(socket_.get(), bytes.data(), bytes.size()));
    return *this;
  }

  /// All that comes until the other side hangs up.
  std::string answer() {
    std::string all;
    std::array<char, 4096> block{};
    while (true) {
      const ssize_t got = tls_ ? SSL_read(tls_.get(), block.data(), block.size())
                               : ::read(socket_.get(), block.data(), block.size());
      if (got <= 0) return all;
      all.append(block.data(), got);
    }
  }

 private:
  os::Descriptor socket_;
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context_{SSL_CTX_new(TLS_client_method()), SSL_CTX_free};
  std::unique_ptr<SSL, decltype(&SSL_free)> tls_{nullptr, SSL_free};
};

std::string noise(std::size_t bytes) {
  std::mt19937 random(bytes);
  std::string text(bytes, '\0');
  std::ranges::generate(text, [&] { return static_cast<char>(random()); });
  return text;
}

using Doors = Testbed;

TEST_F(Doors, EachTokenOpensOnlyItsOwnPaths) {
  start_cluster(0, 0);
  const std::string key = config(Role::supervisor).supervisor_key;
  const Words supervisors{"--oauth2-bearer", cluster::supervisor_token_of(key)};
  const Words workers{"--oauth2-bearer", cluster::storage_token_of(key, "job")};
  for (const Words& token : {Words{"--oauth2-bearer", "x", "--header", "Authorization:"},
                             Words{"--oauth2-bearer", cluster::new_key()}, supervisors, workers}) {
    for (const char* const path :
         {"cluster/summary", "topology/job/logs", "nothing", "blobs/identity", "blobs/topologies/other/x"})
      EXPECT_EQ(http("GET", path, token).status, 401) << path;
    EXPECT_EQ(http("POST", "topology", token).status, 401);
    EXPECT_EQ(http("PUT", "blobs/packages/x", token).status, 401);
  }
  EXPECT_EQ(http("GET", "blobs/packages/x", supervisors).status, 404);
  EXPECT_EQ(http("GET", "blobs/packages/x", workers).status, 401);
  EXPECT_EQ(http("PUT", "blobs/topologies/job/x", workers).status, 200);
  for (const char* const path : {"../../identity", "%2e%2e/%2e%2e/identity", "..%2f..%2fidentity"})
    EXPECT_EQ(http("GET", std::string("blobs/topologies/job/") + path, workers).status, 400) << path;
  EXPECT_EQ(http("POST", "host-logs/..%2f..%2fx/y", supervisors).status, 400);

  const cluster::Config all = config(Role::nimbus);
  for (const std::string& secret : {all.token, all.master_key, lines_of(all.private_key).at(1)}) {
    EXPECT_THAT(box.read("keys/supervisor.yaml"), Not(HasSubstr(secret)));
    EXPECT_THAT(nimbus(0).err(), Not(HasSubstr(secret)));
  }
  expect({"init", "other", "--zookeeper", "z", "--nimbus", hosts.address(0)});
  EXPECT_THAT(expect({"list", "--cluster", "other/client.yaml"}, 1).err, HasSubstr("is not to be trusted"));
}

TEST_F(Doors, TheApiSurvivesGarbageOversizeAndSlowRequests) {
  start_cluster(0, 0);
  const auto knock = [&](bool with_tls) { return std::make_unique<Knock>(hosts.address(0), 6627, with_tls); };
  const std::string token = "Authorization: Bearer " + config(Role::client).token + "\r\n";
  std::vector<std::unique_ptr<Knock>> slow(400);
  std::ranges::generate(slow, [&] { return knock(false); });
  slow.push_back(knock(true));
  slow.back()->say("GET /api/v1/cluster/summary HTTP/1.1\r\nAutho");
  expect({"list"});

  EXPECT_THAT(knock(false)->say("GET /api/v1/cluster/summary HTTP/1.1\r\n" + token + "\r\n").answer(),
              Not(HasSubstr("HTTP")));
  EXPECT_THAT(knock(false)->say(noise(100'000)).answer(), Not(HasSubstr("HTTP")));
  const std::string post = "POST /api/v1/topology";
  const std::vector<std::pair<std::string, std::string>> refusals{
      {noise(5000) + "\r\n\r\n", "400"},
      {"GET /" + std::string(100'000, 'x'), "431"},
      {post + " HTTP/1.1\r\nContent-Length: 999999999\r\n\r\n", "401"},
      {post + " HTTP/1.1\r\n" + token + "Content-Length: 1073741825\r\n\r\n", "413"},
      {post + "/job/kill HTTP/1.1\r\n" + token + "Transfer-Encoding: chunked\r\n\r\nfffffff\r\n", "413"},
      {post + " HTTP/1.0\r\n" + token + "Content-Length: 3000\r\n\r\n" + noise(3000), "400"},
      {post + "/job/rebalance HTTP/1.0\r\n" + token + "Content-Length: 900000\r\n\r\n" +
           std::string(900'000, '['),
       "400"},
      {"GET /api/v1/topology/%00%ff%0d%0a HTTP/1.0\r\n" + token + "\r\n", "404"}};
  for (const auto& [request, status] : refusals) {
    EXPECT_THAT(knock(true)->say(request).answer(), testing::StartsWith("HTTP/1.1 " + status))
        << request.substr(0, 40);
  }
  for (const auto& connection : slow) EXPECT_EQ(connection->answer(), "");
  expect({"list"});
}

TEST_F(Doors, WorkersAdmitOnlyTheirOwnTopologyAndSurviveTheRest) {
  start_cluster(2, 1);
  start_feeding();
  send("submit", following_count);
  await_progress();
  const std::string greeting =
      std::string("\xff\0\0\0\0\0\0\0\1\x7f\3\1", 12) + std::string("CURVE").append(47, '\0');
  std::vector<std::unique_ptr<Knock>> slow;
  transport::Network keyless;
  for (const int port : {6700, 6800, 6900}) {
    slow.push_back(std::make_unique<Knock>(hosts.address(1), port));
    slow.back()->say(greeting.substr(0, 20));
    for (const std::string& bytes :
         {noise(100'000), greeting + noise(100'000), greeting + "\6" + std::string(8, '\x7f')})
      slow.emplace_back(std::make_unique<Knock>(hosts.address(1), port))->say(bytes);
    transport::Socket stranger(keyless, transport::Socket::Type::push);
    stranger.connect(fmt::format("tcp://{}:{}", hosts.address(1), port));
    stranger.send_text(noise(100));
    await_progress();
  }
  for (const auto& connection : slow) EXPECT_LE(connection->answer().size(), greeting.size());
  EXPECT_THAT(logs(), Not(HasSubstr("warning")));

  const std::string status =
      run_shell(box, fmt::format("grep Uid: /proc/{}/status", processes_on(1, "gale-worker").at(0))).out;
  EXPECT_THAT(status, testing::MatchesRegex("Uid:(\t[1-9][0-9]*){4}\n"));
  expect_exact_totals();
}

TEST_F(Doors, ZooKeeperIsClosedAndWritingToItRunsNothing) {
  start_cluster(1, 2);
  send("submit", following_count, {"-c", "topology.workers=1"});
  constexpr auto durable = coordination::Lifetime::durable;
  const std::string path = cluster::deployments_path + "/job";
  cluster::Config strangers = config(Role::supervisor);
  strangers.supervisor_key = cluster::new_key();
  const auto stranger = connect(strangers);
  for (const std::string& record : {path, coordination::directive_path("job"), std::string("supervisors")}) {
    EXPECT_THROW(static_cast<void>(stranger->get(record)), UsageError);
    EXPECT_THROW(stranger->remove(record), UsageError);
  }
  const auto supervisors = connect(config(Role::supervisor));
  EXPECT_THROW(supervisors->set(path, "x", durable), UsageError);
  EXPECT_THROW(supervisors->remove(cluster::leader_path), UsageError);

  // With every right in ZooKeeper, but not the key that signs.
  kill_and_wait(nimbus(0));
  const auto writer = connect(config(Role::nimbus));
  const std::string genuine = writer->get(path)->text;
  cluster::Deployment forged = cluster::verified(path, genuine, strangers.nimbus_public_key);
  forged.name = "forged";
  forged.slots[0].port = 6701;
  writer->set(cluster::deployments_path + "/forged", sign(forged, cluster::new_key()), durable);
  writer->set(cluster::deployments_path + "/copied", genuine, durable);
  writer->set(cluster::assignments_path + '/' + forged.slots[0].supervisor,
              control::encode(cluster::Assigned{{"copied", "forged", "job"}}), durable);
  ASSERT_TRUE(eventually([&] {
    return supervisor(1).err().find("forged in ZooKeeper: Nimbus has not signed it") != std::string::npos;
  }));
  EXPECT_THAT(supervisor(1).err(), testing::AllOf(HasSubstr("copied in ZooKeeper: Nimbus has not"),
                                                  Not(HasSubstr("takes port 6701"))));
  start_nimbus(0);
  await_supervisors(1);
  EXPECT_EQ(view("cluster/summary")["topologies"], 1);
}

TEST_F(Doors, APackageThatWasChangedInStorageIsNotRun) {
  start_cluster(0, 0);
  send("submit", following_count);
  box.append("nimbus-0/storage/packages/" + std::string(listed()["package"].text()), "x");
  start_supervisor(1, 1);
  await_listed("phase", "failed");
  EXPECT_THAT(std::string(listed()["error"].text()), HasSubstr("is not the package that was submitted"));
  EXPECT_THAT(os::names_in(box / "supervisor-1/topologies"), IsEmpty());
}

TEST_F(Doors, KeyFilesAreTheOwnersAndRootIsRefused) {
  const Words init{"init", "keys", "--zookeeper", "z", "--nimbus", "n"};
  expect(init);
  EXPECT_EQ(run_shell(box, "stat -c %a keys keys/*").out, "700\n600\n600\n600\n");
  EXPECT_THAT(expect(init, 2).err, HasSubstr("its keys would be lost"));
  EXPECT_THAT(expect({"supervisor", "keys/client.yaml"}, 2).err, HasSubstr("use supervisor.yaml here"));
  EXPECT_THAT(expect({"supervisor", "keys/supervisor.yaml", "--dev", "-c", "zookeeper=127.0.0.1", "-c",
                      "nimbus=127.0.0.1", "-c", "host=10.77.0.1"},
                     2)
                  .err,
              HasSubstr("all on loopback"));
  run_shell(box, "chmod g+r keys/client.yaml");
  EXPECT_THAT(expect({"list"}, 2).err, HasSubstr("chmod 600 keys/client.yaml"));
  GALE_REQUIRE(::geteuid() == 0, "only root can try this")
  for (const char* const user : {"user=root", "user=no-such-user"})
    EXPECT_THAT(expect({"supervisor", "keys/supervisor.yaml", "-c", user}, 2).err,
                HasSubstr("does not run as root"));
}

}  // namespace
}  // namespace gale::test
