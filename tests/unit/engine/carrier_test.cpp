// ZmqCarrier and Switchboard over real sockets that the tests bind.
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <numeric>
#include <zmq.hpp>

#include "support/sandbox.hpp"
#include "transport/zmq_carrier.hpp"
#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

/// What one worker process has, with a ZeroMQ context of its own.
struct Peer {
  Peer(const topology::Layout& layout, std::uint32_t node, const control::Links& links)
      : network(links.key),
        carrier(network, layout, node, links,
                [this](std::uint32_t executor, const wire::Frame& frame) {
                  got[executor].emplace_back(wire::body_of(frame).rest());
                }),
        switchboard(layout, node, carrier) {}

  transport::Network network;
  transport::ZmqCarrier carrier;
  transport::Switchboard switchboard;
  std::map<std::uint32_t, std::vector<std::string>> got;  ///< By executor.
};

/// `in` is executor 0, and publishes to executors 1 to 3. Even ones are in worker 0.
class Carrier : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    start(0);
    start(1);
  }

  void start(std::uint32_t node) {
    const control::Links between_hosts{
        std::to_string(node), "127.0.0.1", 0,
        GetParam() == "curve" ? transport::curve_key_of(std::string(32, 'k')) : ""};
    peers.at(node).emplace(two_workers, node, GetParam() == "ipc" ? control::Links{} : between_hosts);
  }

  void connect(std::uint32_t node) {
    peers.at(node)->switchboard.reset(incarnation);
    peers.at(node)->carrier.connect(incarnation,
                                    {peers[0]->carrier.endpoints(), peers[1]->carrier.endpoints()});
  }

  bool pump_until(const std::function<bool()>& condition) {
    return eventually([&] {
      for (auto& peer : peers) {
        while (peer->carrier.receive(peer->switchboard)) {
        }
      }
      return condition();
    });
  }

  bool connect_all() {
    connect(1);
    connect(0);
    return pump_until([&] { return peers[0]->carrier.has_subscribers(); });
  }

  void send(std::uint32_t topic, std::uint32_t to, std::string_view body) {
    wire::Buffer frame = wire::start_frame({topic, wire::Kind::batch, incarnation, 0, to});
    frame.append(body);
    peers[0]->switchboard.send(std::move(frame));
  }

  std::array<std::optional<Peer>, 2> peers;
  std::uint32_t incarnation = 1;

 private:
  inline static const topology::Layout two_workers{
      PlanBuilder(2, 0).spout("in").bolt("out", 3).edge("in", "out", GroupingType::all).build()};
};

TEST_P(Carrier, PushesABacklogAndAHugeFrameInOrderWithoutLoss) {
  ASSERT_TRUE(connect_all());
  std::vector<std::string> bodies(5000);  // Past ZeroMQ's default high-water marks.
  for (std::size_t i = 0; i < bodies.size(); ++i) bodies[i] = std::to_string(i);
  bodies[1].resize(GALE_MAX_TUPLE_BYTES, 'x');
  for (const std::string& body : bodies) send(0, 3, body);
  ASSERT_TRUE(pump_until([&] { return peers[1]->got[3].size() >= bodies.size(); }));
  EXPECT_TRUE(peers[1]->got[3] == bodies);
  EXPECT_EQ(peers[1]->switchboard.fault(), "");
}

TEST_P(Carrier, PublishesToEveryExecutorFromTheFirstFrameOfEachIncarnation) {
  std::vector<std::string> bodies;
  for (; incarnation <= 10; ++incarnation) {
    ASSERT_TRUE(connect_all());
    for (int i = 0; i < 300; ++i) send(1, 0, bodies.emplace_back(fmt::format("{}.{}", incarnation, i)));
    ASSERT_TRUE(pump_until([&] {
      return peers[0]->got[2].size() >= bodies.size() && peers[1]->got[3].size() >= bodies.size();
    }));
  }
  EXPECT_EQ(peers[1]->got[1], bodies);
  EXPECT_EQ(peers[0]->got[2], bodies);
  EXPECT_EQ(peers[1]->got[3], bodies);
}

TEST_P(Carrier, AwaitsASubscriberThatIsStillInAnEarlierIncarnation) {
  ASSERT_TRUE(connect_all());
  ++incarnation;
  connect(0);
  // Its own subscription is in place once a frame of its own comes back.
  ASSERT_TRUE(pump_until([&] {
    peers[0]->switchboard.reset(incarnation);
    send(1, 0, "probe");
    return !peers[0]->got[2].empty();
  }));
  EXPECT_FALSE(peers[0]->carrier.has_subscribers());
  connect(1);
  EXPECT_TRUE(pump_until([&] { return peers[0]->carrier.has_subscribers(); }));
}

TEST_P(Carrier, ReachesTheReplacementOfAPeerAndGivesItNothingOld) {
  ASSERT_TRUE(connect_all());
  start(1);
  send(0, 1, "for the dead");
  ++incarnation;
  ASSERT_TRUE(connect_all());
  send(0, 1, "pushed");
  send(1, 0, "published");
  ASSERT_TRUE(pump_until([&] { return peers[1]->got[1].size() >= 2; }));
  EXPECT_THAT(peers[1]->got[1], testing::UnorderedElementsAre("pushed", "published"));
}

INSTANTIATE_TEST_SUITE_P(Over, Carrier, testing::Values("ipc", "tcp", "curve"),
                         [](const auto& transport) { return transport.param; });

// The client that knows the server's public key, but has another secret, is stopped only by the ZAP check.
TEST(CurveSocket, AdmitsOnlyPeersWithItsKey) {
  const std::string key = transport::curve_key_of(std::string(32, 'k'));
  transport::Network own(key);
  transport::Socket inbox(own, transport::Socket::Type::pull);
  const std::string address = inbox.bind("tcp://127.0.0.1:*");

  zmq::context_t context;
  const auto handshake = [&](const std::string& secret) {
    const auto public_key_of = [](const std::string& of) {
      std::string text(of.size(), ' ');
      zmq_curve_public(text.data(), of.c_str());
      return text;
    };
    zmq::socket_t client(context, zmq::socket_type::push);
    client.set(zmq::sockopt::linger, 0);
    client.set(zmq::sockopt::curve_serverkey, public_key_of(key));
    client.set(zmq::sockopt::curve_publickey, public_key_of(secret));
    client.set(zmq::sockopt::curve_secretkey, secret);
    const std::string monitor = "inproc://" + secret;
    zmq_socket_monitor(client.handle(), monitor.c_str(),
                       ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_HANDSHAKE_FAILED_AUTH);
    zmq::socket_t events(context, zmq::socket_type::pair);
    events.connect(monitor);
    client.connect(address);
    zmq::message_t event;
    static_cast<void>(events.recv(event));
    zmq_socket_monitor(client.handle(), nullptr, 0);
    return wire::Reader(event.to_string_view()).get<std::uint16_t>();
  };
  EXPECT_EQ(handshake(transport::curve_key_of(std::string(32, 's'))), ZMQ_EVENT_HANDSHAKE_FAILED_AUTH);
  EXPECT_EQ(handshake(key), ZMQ_EVENT_HANDSHAKE_SUCCEEDED);
}

enum Welcome : std::uint8_t { greeted, hung_up_on, cannot_connect, cannot_become_user };

/// What a child process that runs as `user` meets at an `ipc` address.
int welcome_for(uid_t user, std::string_view address) {
  const std::string_view name = address.substr(address.find('@') + 1);
  sockaddr_un target{.sun_family = AF_UNIX};
  name.copy(&target.sun_path[1], name.size());
  const auto size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + name.size());
  const pid_t child = os::check(::fork(), "fork");
  if (child == 0) {
    if (::setuid(user) != 0) ::_exit(cannot_become_user);
    const int fd = ::socket(AF_UNIX, SOCK_STREAM, 0);
    if (::connect(fd, reinterpret_cast<const sockaddr*>(&target), size) != 0) ::_exit(cannot_connect);
    char byte = 0;
    ::_exit(::read(fd, &byte, 1) == 1 ? greeted : hung_up_on);
  }
  int status = 0;
  os::check(::waitpid(child, &status, 0), "waitpid");
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST(IpcSocket, AdmitsOnlyItsOwnUser) {
  if (::geteuid() != 0) GTEST_SKIP() << "only root can start a process as another user";
  constexpr uid_t nobody = 65'534;
  transport::Network network;
  for (const auto type : {transport::Socket::Type::pull, transport::Socket::Type::publish}) {
    transport::Socket socket(network, type);
    const std::string address = socket.bind(transport::fresh_ipc_address());
    const int stranger = welcome_for(nobody, address);
    if (stranger == cannot_become_user) GTEST_SKIP() << "this container has no other user";
    EXPECT_EQ(stranger, hung_up_on);
    EXPECT_EQ(welcome_for(0, address), greeted);
  }
}

}  // namespace
}  // namespace gale::test
