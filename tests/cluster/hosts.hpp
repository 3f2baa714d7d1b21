// A test's machines. Host 0 has ZooKeeper and the client.
#pragma once

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>

#include "os/random.hpp"
#include "support/gale.hpp"

/// Skips the test unless the condition holds, or fails it where all tests are required.
#define GALE_REQUIRE(condition, why)                                     \
  if (!(condition)) {                                                    \
    ASSERT_EQ(::secure_getenv("GALE_TESTS_REQUIRED"), nullptr) << (why); \
    GTEST_SKIP() << (why);                                               \
  }

namespace gale::test {

/// Addresses on loopback, until `isolate` makes them network namespaces on one bridge.
class Hosts {
 public:
  explicit Hosts(const Sandbox& box) : box_(box) {}

  [[nodiscard]] bool can_isolate() const {
    return ::geteuid() == 0 && run_shell(box_, "unshare --net --mount true").status == 0;
  }

  void isolate(int count) {
    network_ = "10.77.0";
    for (int host = 0; host < count; ++host) {
      const Program& holder = holders_.emplace_back(
          box_, Words{"unshare", "--net", "sh", "-c", "ip link set lo up && echo up && exec sleep infinity"});
      ASSERT_TRUE(eventually([&] { return !holder.out().empty(); })) << holder.err();
      if (host == 0) {
        shell(0, "ip link add name net type bridge");
      } else {
        shell(0, fmt::format("ip link add name cable{0} type veth peer name net netns {1} && ip link set "
                             "cable{0} master net up",
                             host, holder.pid()));
      }
      shell(host, fmt::format("ip address add {}/24 dev net && ip link set net up", address(host)));
    }
  }

  [[nodiscard]] bool are_isolated() const { return !holders_.empty(); }
  [[nodiscard]] std::string address(int host) const { return fmt::format("{}.{}", network_, host + 1); }
  /// For Launch::wrapper.
  [[nodiscard]] Words on(int host) const {
    return are_isolated() ? Words{"nsenter", "--net", "--target", std::to_string(holders_.at(host).pid())}
                          : Words{};
  }
  /// The host's own link stays up, so its packets just vanish.
  void cut_off(int host) const { shell(0, fmt::format("ip link set cable{} nomaster", host)); }
  void reconnect(int host) const { shell(0, fmt::format("ip link set cable{} master net", host)); }

 private:
  void shell(int host, const std::string& line) const {
    const Result result = Program(box_, {"sh", "-c", line}, {.wrapper = on(host)}).wait();
    EXPECT_EQ(result.status, 0) << line << ": " << result.err;
  }

  const Sandbox& box_;
  std::string network_ = fmt::format("127.{}.{}", 2 + os::random_bits() % 250, os::random_bits() % 250);
  std::deque<Program> holders_;
};

}  // namespace gale::test
