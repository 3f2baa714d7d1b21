// The examples that use event time: on their samples, and against SQLite on generated records.
#include "harried.hpp"

namespace gale::test {
namespace {

class TimeExample : public Harried {
 protected:
  Words output_for_sample(const std::string& name) {
    std::filesystem::create_directory_symlink(GALE_SOURCE_DIR "/topologies", box / "topologies");
    result = run_gale(box, {"run", "topologies/" + name + ".yaml"});
    EXPECT_EQ(result.status, 0) << result.err;
    return lines_of(result.out);
  }

  void compare_with_sqlite(const std::string& name, Words flags) {
    const std::string scripts = GALE_SOURCE_DIR "/tests/integration/time/sql/";
    const Result made =
        Program(box,
                {"sqlite3", "-batch", "-bail", "-init", "/dev/null", ":memory:", "PRAGMA temp_store = MEMORY",
                 "CREATE TABLE records AS SELECT " + std::to_string(GALE_EXAMPLE_RECORDS) + " AS count",
                 ".read '" + scripts + "numbers.sql'", ".read '" + scripts + name + ".sql'"})
            .wait();
    ASSERT_EQ(made.status, 0) << made.err;
    ASSERT_EQ(run_shell(box, "test -s expected && LC_ALL=C sort -o expected expected").status, 0);

    flags.emplace_back("--set=output=out");
    start_example(name + ".yaml", flags);
    finish();
    expect_untroubled();
    expect_sqlites_output();

    std::filesystem::remove(box / "out");
    flags.insert(flags.end(), {"--config=topology.workers=2", "--config=topology.checkpoint.interval.ms=10"});
    finish_amid_kills([&] { start_example(name + ".yaml", flags); }, 8);
    expect_sqlites_output();
  }

 private:
  void expect_sqlites_output() const {
    const Result compared = run_shell(box, "LC_ALL=C sort out | diff expected - | head");
    EXPECT_EQ(compared.out + compared.err, "");
  }
};

TEST_F(TimeExample, WeblogSumsUpItsSample) {
  EXPECT_THAT(
      output_for_sample("weblog"),
      testing::IsSupersetOf(
          {R"({"window_start":1741942800000,"window_end":1741942860000,"status":200,"requests":7,"bytes":36236})",
           R"({"window_start":1741942800000,"window_end":1741942860000,"path":"/blog","views":2,"rank":2})"}));
}

TEST_F(TimeExample, OrdersReportsWhatIsUnmatchedInItsSample) {
  Words problems;
  for (const std::string& line : output_for_sample("orders")) {
    const Data row = parse_json(line);
    problems.push_back(std::to_string(row["order_id"].integer()) + " " +
                       std::string(row["problem"].is_null() ? "paid" : row["problem"].text()));
  }
  EXPECT_THAT(problems, testing::UnorderedElementsAre("977 no order", "1001 paid", "1002 paid", "1003 paid",
                                                      "1003 paid", "1004 no payment", "1005 no payment",
                                                      "1005 no order", "1006 paid"));
}

TEST_F(TimeExample, TrendingFollowsTheWeatherInItsSample) {
  Words leaders;
  for (const std::string& line : output_for_sample("trending")) {
    if (const Data row = parse_json(line); row["rank"] == Value(1)) leaders.emplace_back(row["word"].text());
  }
  EXPECT_EQ(leaders, (Words{"ferry", "ferry", "ferry", "storm", "rain", "café"}));
}

TEST_F(TimeExample, WeblogEqualsSqliteAlsoAmidKills) { compare_with_sqlite("weblog", {"--set=input=input"}); }

TEST_F(TimeExample, OrdersEqualsSqliteAlsoAmidKills) {
  compare_with_sqlite("orders", {"--set=orders=orders", "--set=payments=payments", "--set=unmatched=out"});
}

TEST_F(TimeExample, TrendingEqualsSqliteAlsoAmidKills) {
  compare_with_sqlite("trending", {"--set=input=input"});
}

}  // namespace
}  // namespace gale::test
