// Workers and ackers killed from outside. A slow relay keeps each run under way until the test has
// struck, and then says `hurry`.
#include <fcntl.h>

#include <csignal>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class Kills : public Trial {
 protected:
  static constexpr int lines = 30'000;

  void start_copy(int workers, const std::string& path = "numbers", const Launch& launch = {}) {
    ASSERT_EQ(run_shell(box, "seq 0 " + std::to_string(lines - 1) + " >numbers").status, 0);
    start("spouts: [{id: in, plugin: file, options: {path: '" + path + R"('}}]
bolts:
  - {id: middle, plugin: relay, from: in, parallelism: 2, options: {fast_for: 5000, delay: 5ms}}
  - {id: out, plugin: file, from: middle, options: *print}
)",
          {"workers=" + std::to_string(workers), "max.attempts=1"}, launch);
    await_lines(5000);
  }

  void expect_whole_copy() {
    EXPECT_LT(without_repeats_so_far(), lines) << "the kill came too late";
    box.write("hurry", "");
    finish();
    EXPECT_EQ(without_repeats(sorted_column()), numbers_below(lines));
  }

  /// Feeds standard input from a pipe, which stays open until `feed` is reset.
  void start_copy_of_a_pipe() {
    std::array<int, 2> ends{};
    os::check(::pipe2(ends.data(), O_CLOEXEC), "pipe");
    const os::Descriptor input(ends[0]);
    feed = os::Descriptor(ends[1]);
    os::check(::fcntl(feed.get(), F_SETPIPE_SZ, 1 << 20), "pipe size");
    for (int line = 0; line < lines; ++line) os::write_all(feed.get(), std::to_string(line) + '\n', "pipe");
    start_copy(2, "-", {.input = input.get()});
  }

  os::Descriptor feed;

 private:
  std::size_t without_repeats_so_far() {
    result.out = gale->out();
    result.out.resize(result.out.rfind('\n') + 1);
    return without_repeats(sorted_column()).size();
  }
};

struct Victim {
  std::string role;
  int number = 0;
  int workers = 0;
};
void PrintTo(const Victim& victim, std::ostream* out) {
  *out << victim.role << '_' << victim.number << "_of_" << victim.workers;
}

std::vector<Victim> all_victims() {
  std::vector<Victim> victims;
  for (int workers = 1; workers <= 3; ++workers) {
    for (int number = 0; number < workers; ++number) {
      victims.insert(victims.end(), {{"worker", number, workers}, {"acker", number, workers}});
    }
  }
  return victims;
}

class KillDuringACopy : public Kills, public testing::WithParamInterface<Victim> {};

TEST_P(KillDuringACopy, LosesNoLineAndUsesNoAttempt) {
  start_copy(GetParam().workers);
  kill_process(process_of(GetParam().role + ' ' + std::to_string(GetParam().number)));
  expect_whole_copy();
}

INSTANTIATE_TEST_SUITE_P(Each, KillDuringACopy, testing::ValuesIn(all_victims()),
                         testing::PrintToStringParamName());

class KillDuringWordCount : public Kills, public testing::WithParamInterface<Victim> {};

TEST_P(KillDuringWordCount, LeavesEveryTotalExact) {
  ASSERT_EQ(run_shell(box, "bible -f gen1:1-exo40:38 >text").err, "");
  start(R"(
spouts: [{id: in, plugin: file, options: {path: text}}]
bolts:
  - {id: slow, plugin: relay, from: in, options: {delay: 5ms}}
  - {id: split, plugin: split, from: slow, parallelism: 2}
  - {id: count, plugin: count, from: split, parallelism: 2, numTasks: 4}
  - {id: out, plugin: file, from: count, options: {path: counts}}
)",
        {"workers=" + std::to_string(GetParam().workers), "checkpoint.interval.ms=20"});
  await([&] { return !box.read("counts").empty(); });
  kill_process(process_of(GetParam().role + ' ' + std::to_string(GetParam().number)));
  box.write("hurry", "");
  finish();
  EXPECT_THAT(result.err, HasSubstr("going back to checkpoint"));
  EXPECT_EQ(last_totals(box.read("counts")), word_totals(box, "text"));
}

INSTANTIATE_TEST_SUITE_P(Each, KillDuringWordCount,
                         testing::Values(Victim{"worker", 0, 1}, Victim{"worker", 1, 2},
                                         Victim{"acker", 0, 2}),
                         testing::PrintToStringParamName());

TEST_F(Kills, OfTheWorkerThatReadStandardInputLoseNothingOfIt) {
  start_copy_of_a_pipe();
  kill_process(worker_with("in[1]"));
  feed = {};
  expect_whole_copy();
}

TEST_F(Kills, OfAnotherWorkerLoseNothingOfStandardInput) {
  start_copy_of_a_pipe();
  kill_process(worker_with("out[4]"));
  feed = {};
  expect_whole_copy();
}

TEST_F(Kills, WhileASignalDrainsTheRunLoseNothingThatWasEmitted) {
  start_copy(2);
  const pid_t victim = worker_with("out[4]");
  freeze(victim);
  gale->signal(SIGINT);
  await([&] { return occurrences(gale->err(), "stopping") > 0; });
  kill_process(victim);
  box.write("hurry", "");
  finish();
  EXPECT_EQ(without_repeats(sorted_column()), numbers_below(figure("in", "acked")));
}

TEST_F(Kills, AWorkerThatWasStoppedIsReplaced) {
  start_copy(2);
  freeze(worker_with("out[4]"));
  await([&] { return occurrences(gale->err(), "worker 1 was silent") > 0; });
  expect_whole_copy();
}

}  // namespace
}  // namespace gale::test
