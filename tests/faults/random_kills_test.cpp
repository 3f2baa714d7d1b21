// 200 kills of any process, at any time, during one job. GALE_SEED chooses other victims and pauses.
#include <cstdlib>
#include <iostream>
#include <random>
#include <thread>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

class RandomKills : public Trial {
 protected:
  /// The throttle cannot get through the input before the kills are over, which the last line shows.
  void run_amid_kills(const std::string& bolts) {
    ASSERT_EQ(run_shell(box,
                        "bible -f gen1:1-rev22:21 >one; cat one one one one one one one one >text; "
                        "echo THE-END >>text")
                  .err,
              "");
    topology_ = R"(
spouts: [{id: in, plugin: file, options: {path: text}}]
bolts:
  - {id: slow, plugin: throttle, from: in})" +
                bolts;
    start_run();
    for (int kill = 0; kill < 200; ++kill) kill_one();
    EXPECT_EQ(run_shell(box, "grep -c THE-END out").out, "0\n") << "a kill came too late";
    box.write("hurry", "");
    finish();
    const auto longest = std::chrono::ceil<std::chrono::milliseconds>(longest_gap_).count();
    RecordProperty("longest_ms_from_a_workers_death_to_tuples", static_cast<int>(longest));
    std::cout << "Seed " << seed_ << ": tuples flowed again within " << longest
              << " ms of a worker's death\n";
  }

 private:
  static std::uint64_t chosen_seed() {
    const char* const given = ::secure_getenv("GALE_SEED");
    return given != nullptr ? std::stoull(given) : 1;
  }

  void start_run() { start(topology_, {"workers=2", "guarantee=exactly-once", "checkpoint.interval.ms=20"}); }

  [[nodiscard]] std::uintmax_t output_size() const { return std::filesystem::file_size(box / "out"); }

  /// A quarter come during the last one's recovery, and a quarter only once more has been published.
  void kill_one() {
    const std::uint64_t moment = random_() % 4;
    if (moment > 0) await_flow();
    if (moment == 3) await([&, before = output_size()] { return output_size() > before; });
    std::this_thread::sleep_for(std::chrono::microseconds(random_() % 40'000));

    const std::string victim = Words{"worker 0", "worker 1", "acker 0", "acker 1", "gale"}[random_() % 5];
    worker_died_at_.reset();
    if (victim == "gale") {
      kill_gale();
      flows_ = journal("flows").size();
      start_run();
      return;
    }
    pid_t process = 0;
    await([&] { return (process = process_of(victim)) != 0; });
    if (moment > 0 && victim.starts_with("worker"))
      worker_died_at_ = std::chrono::steady_clock::now().time_since_epoch();
    flows_ = journal("flows").size();
    kill_process(process);
    // Gale ends the others before it replaces this one, so the next victim is not one of those.
    await([&] { return process_of(victim) != 0; });
  }

  void await_flow() {
    await([&] { return journal("flows").size() > flows_; });
    if (worker_died_at_)
      longest_gap_ = std::max(longest_gap_, journal("flows").back().time - *worker_died_at_);
  }

  std::uint64_t seed_ = chosen_seed();
  std::mt19937_64 random_{seed_};
  std::string topology_;
  std::size_t flows_ = 0;
  std::optional<std::chrono::nanoseconds> worker_died_at_;
  std::chrono::nanoseconds longest_gap_{};
};

TEST_F(RandomKills, LeaveEveryTotalOfAWordCountExactAndNoneWrittenTwice) {
  run_amid_kills(R"(
  - {id: split, plugin: split, from: slow, parallelism: 2}
  - {id: count, plugin: count, from: split, parallelism: 2, numTasks: 4}
  - {id: out, plugin: file, from: count, options: {path: out, format: lines}}
)");
  const Result compared = run_shell(box, R"(export LC_ALL=C
    awk '{ for (i = 1; i <= NF; i++) n[$i] += 8 } END { print "THE-END", 1; for (w in n) print w, n[w] }' one |
      sort >expected
    awk '$2 <= n[$1] { print "again:", $0 } { n[$1] = $2 } END { for (w in n) print w, n[w] }' out |
      sort | diff expected - | head)");
  EXPECT_EQ(compared.out + compared.err, "");
}

TEST_F(RandomKills, LeaveACopyIdenticalToItsOriginal) {
  run_amid_kills(R"(
  - {id: fused, plugin: relay, from: slow, grouping: none}
  - {id: out, plugin: file, from: fused, options: {path: out, format: lines}}
)");
  EXPECT_EQ(run_shell(box, "cmp text out 2>&1").out, "");
}

}  // namespace
}  // namespace gale::test
