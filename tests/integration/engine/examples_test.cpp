// The topologies in topologies/, run as their comments say.
#include <csignal>

#include "plugins/trial.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

class WordCountExample : public Trial, public testing::WithParamInterface<int> {};

TEST_P(WordCountExample, CountsTheBibleAsCoreutilsDo) {
  ASSERT_EQ(run_shell(box, "bible -f gen1:1-rev22:21 | cut -d' ' -f2- >bible.txt").err, "");
  const std::string workers = std::to_string(GetParam());
  start_example("wordcount.yaml", {"--set", "input=bible.txt", "--set", "output=counts.jsonl", "-c",
                                   "topology.workers=" + workers});
  finish();
  expect_untroubled();
  EXPECT_THAT(result.err, HasSubstr("on " + workers + " worker"));
  EXPECT_EQ(result.out, "");
  EXPECT_EQ(figure("count", "executed"), 789'634);
  const auto totals = last_totals(box.read("counts.jsonl"));
  EXPECT_EQ(totals.size(), 28'856);
  EXPECT_EQ(totals, word_totals(box, "bible.txt"));
}

INSTANTIATE_TEST_SUITE_P(Workers, WordCountExample, testing::Values(1, 2, 4),
                         testing::PrintToStringParamName());

using Examples = Trial;

TEST_F(Examples, WordCountOfAnEmptyFileIsEmpty) {
  box.write("empty.txt", "");
  start_example("wordcount.yaml", {"--set", "input=empty.txt"});
  finish();
  EXPECT_EQ(result.out, "");
}

TEST_F(Examples, ExclamationAddsItsSuffixTwice) {
  start_example("exclamation.yaml", {"--set", "count=100"});
  finish();
  Words expected;
  for (const std::string word : {"breeze", "gale", "gust", "squall", "storm"}) {
    expected.insert(expected.end(), 20, R"({"word":")" + word + R"(!!!!!!"})");
  }
  EXPECT_EQ(sorted_lines_of(result.out), expected);
  EXPECT_THAT(result.err, HasSubstr("16 executors"));
}

TEST_F(Examples, SessionsKeepsItsCountsThroughAKill) {
  arm("committed", 2);
  start_example("sessions.yaml",
                {"--set=rate=5", "--set=output=out", "--config=topology.checkpoint.interval.ms=10"});
  await_point("committed");
  kill_gale();
  start_example("sessions.yaml", {"--set=output=out"});
  finish();
  EXPECT_THAT(result.err, HasSubstr("resuming from checkpoint"));
  EXPECT_EQ(sorted_lines_of(box.read("out")),
            (Words{R"({"user":"ann","clicks":30})", R"({"user":"bo","clicks":20})",
                   R"({"user":"cy","clicks":10})"}));
}

TEST_F(Examples, SessionsEndsOneAfterASilence) {
  start_example("sessions.yaml",
                {"--set", "rate=0.001", "--set", "gap_ms=20", "-c", "topology.checkpoint.interval.ms=10"});
  await_lines(1);
  stop();
  EXPECT_EQ(result.out, R"({"user":"ann","clicks":1})"
                        "\n");
}

TEST_F(Examples, ParallelismSplitsItsSentences) {
  start_example("parallelism.yaml", {});
  finish();
  Words words;
  for (const Data& line : parse_json_lines(result.out)) words.emplace_back(line["word"].text());
  std::ranges::sort(words);
  EXPECT_EQ(words, (Words{"fill", "fill", "rises", "rises", "sails", "sails", "the", "the", "the", "the",
                          "wind", "wind"}));
}

TEST_F(Examples, ParallelismHasFiveExecutorsInEachWorker) {
  start_example("parallelism.yaml", {"--set", "count=1000000000000", "--set", "output=/dev/null"});
  std::vector<Words> executors;
  await([&] {
    executors.clear();
    for (const pid_t worker : gale->processes("gale-worker")) {
      executors.push_back(threads_of(worker));
      std::erase_if(executors.back(), [](const std::string& name) { return !name.ends_with(']'); });
      std::ranges::sort(executors.back());
    }
    return executors.size() == 2 && executors[0].size() + executors[1].size() >= 10;
  });
  std::ranges::sort(executors);
  EXPECT_EQ(executors[0], (Words{"blue[1]", "green[3]", "yellow[11]", "yellow[7]", "yellow[9]"}));
  EXPECT_EQ(executors[1], (Words{"blue[2]", "green[5]", "yellow[10]", "yellow[12]", "yellow[8]"}));
  gale->signal(SIGINT);
  finish();
}

}  // namespace
}  // namespace gale::test
