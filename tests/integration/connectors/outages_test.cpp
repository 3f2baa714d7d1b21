// Each connector through its server's absence, death and silence, and its worker's death. With one attempt
// for each tuple, any that used it would be a dead letter.
#include "integration/connectors/with_server.hpp"

namespace gale::test {
namespace {

class Scenario9 : public WithServer,
                  public testing::WithParamInterface<std::tuple<std::string, std::string>> {
 protected:
  static bool is_redis() { return std::get<0>(GetParam()) == "redis"; }
  void start_own_server() { is_redis() ? start_redis() : start_api(); }
  void feed() {
    for (const std::int64_t end = fed + 50; fed < end; ++fed)
      box.append("numbers", std::to_string(fed) + '\n');
  }
  void await_all() {
    await([&] {
      result.out = box.read("passed");
      return std::ssize(without_repeats(sorted_column())) == fed && result.out.ends_with('\n');
    });
  }
  void await_outage(std::size_t earlier) {
    feed();
    await([&] { return occurrences(gale->err(), "is unavailable") > earlier; });
  }

  std::int64_t fed = 0;
};

TEST_P(Scenario9, AConnectorLosesNothingAndUsesNoAttempt) {
  feed();
  start(R"(
spouts: [{id: in, plugin: file, options: {path: numbers, follow: true}}]
bolts:
  - {id: out, plugin: file, from: it, options: {path: passed, format: lines}}
  - {id: it, from: in, )" +
            (is_redis() ? redis("command: [SADD, seen, '{{ line }}'], timeout: 1s")
                        : http("/echo/{{ line }}", "timeout: 1s, into: ''")) +
            "}\n",
        {"max.attempts=1", "checkpoint.interval.ms=50", "guarantee=" + std::get<1>(GetParam())});
  await_outage(0);
  start_own_server();
  await_all();

  for (const int signal : {SIGKILL, SIGSTOP}) {
    const std::size_t outages = occurrences(gale->err(), "is unavailable");
    feed();
    server->signal(signal);
    await_outage(outages);
    if (signal == SIGSTOP) kill_process(process_of("worker 0"));
    signal == SIGKILL ? start_own_server() : server->signal(SIGCONT);
    await_all();
  }
  stop();
  EXPECT_THAT(letters(), testing::IsEmpty());
  EXPECT_EQ(figure("it", "failed"), 0);
  EXPECT_TRUE(std::get<1>(GetParam()) != "exactly-once" || std::ssize(lines_of(box.read("passed"))) == fed);
  EXPECT_TRUE(!is_redis() || ask_redis("SCARD seen") == std::to_string(fed) + '\n');
}

INSTANTIATE_TEST_SUITE_P(Each, Scenario9,
                         testing::Combine(testing::Values("redis", "http"),
                                          testing::Values("at-least-once", "exactly-once")));

}  // namespace
}  // namespace gale::test
