// What earlier releases saved still opens. See tests/fixtures.
#include "common.hpp"

namespace gale::test {
namespace {

/// The parameter is a number of tasks. The run had 3.
class Format1 : public Saved, public testing::WithParamInterface<int> {
 protected:
  std::string answer_of(const std::string& line) { return run_shell(box, "export LC_ALL=C; " + line).out; }
};

TEST_P(Format1, ResumesToTheExactResultAndItsDeadLettersReplay) {
  std::filesystem::copy(GALE_SOURCE_DIR "/tests/fixtures/format-1", box.path(),
                        std::filesystem::copy_options::recursive);
  std::filesystem::rename(box / "data", box / ".gale");
  ASSERT_EQ(letters().size(), 3);
  const Data letter = letters()[0];
  EXPECT_EQ(letter["reason"].text(), "rejected by sum[8]: not this one");
  EXPECT_EQ(letter["tuple"], Data::map({{"value", 7}, {"key", "bo"}}));

  const std::string topology = box.read("topology.yaml");
  Trial::run(topology.substr(topology.find("spouts:")), {"--set=tasks=" + std::to_string(GetParam())}, 3);
  EXPECT_THAT(result.err, HasSubstr("resuming from checkpoint 3"));
  Numbers offsets;
  for (const Data& each : letters()) offsets.push_back(each["source"]["offset"].integer());
  EXPECT_THAT(offsets, testing::UnorderedElementsAre(6, 14, 22, 30, 38, 46, 54, 62, 70, 78));
  EXPECT_EQ(box.read("total.txt"), "360\n0\n");
  EXPECT_EQ(
      answer_of("grep -c ':10}' counts.jsonl; sort counts.jsonl | uniq -d; grep ':1[1-9]}' counts.jsonl"),
      "8\n");
  EXPECT_EQ(answer_of(R"(sed 's/"end":10000000000000,//' windows.jsonl | sort)"),
            R"({"key":"a key that is longer than most","sum":40}
{"key":"ann","sum":60}
{"key":"bo","sum":90}
{"key":2.5,"sum":80}
{"key":7,"sum":30}
{"key":null,"sum":60}
)");

  tell("mended");
  const Result replayed = run_gale(box, {"dead-letters", "replay", "trial"});
  EXPECT_EQ(replayed.status, 0) << replayed.err;
  EXPECT_THAT(letters(), IsEmpty());
  Rows expected;
  for (std::int64_t round = 1; round <= 10; ++round) {
    for (const std::int64_t value : {2, 3, 4, 6, 8}) expected.push_back({value, value * round});
    // 1 and 5 share a key, as do 2 and the replayed 7.
    expected.insert(expected.end(), {{1, (6 * round) - 5}, {5, 6 * round}, {7, 20 + (7 * round)}});
  }
  EXPECT_THAT(rows_of(box.read("sums.txt")), testing::UnorderedElementsAreArray(expected));
}

INSTANTIATE_TEST_SUITE_P(Tasks, Format1, testing::Values(3, 5), testing::PrintToStringParamName());

}  // namespace
}  // namespace gale::test
