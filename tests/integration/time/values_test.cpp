// Values on their way through a window or a join.
#include <gale/kit/json.hpp>

#include "timed.hpp"

namespace gale::test {
namespace {

class TimeValues : public Timed {
 protected:
  TimeValues() { format = "jsonl"; }

  void add_json(const std::string& file, const std::string& time, const std::string& key,
                const std::string& value) const {
    box.append(file, R"({"t":)" + time + R"(,"k":)" + key + R"(,"v":)" + value + "}\n");
  }

  /// Each is a key and a value, and is saved and restored before it comes out.
  void pass_through_a_checkpoint(const std::string& topology) {
    for (const std::string& value : awkward) add_json("a.in", "0", value, value);
    add("a.other", {});
    const std::string counted =
        topology + "  - {id: seen, plugin: count, from: in}\n" + sink("counted", "seen");
    start(counted, {"checkpoint.interval.ms=10", "workers=2"});
    await([&] { return lines("counted").size() == awkward.size(); });
    kill_gale();
    for (const std::string& value : awkward) add_json("a.other", "0", value, value);
    add("a.in", {99'000}, "end");
    start(counted, {"checkpoint.interval.ms=10"});
    await([&] { return lines().size() >= awkward.size(); });
    stop();
  }

  /// Expects a row for each, with that value in all of the fields.
  void expect_unchanged(const Words& fields) const {
    Words expected;
    for (const std::string& value : awkward) expected.push_back(kit::to_json(parse_json(value)));
    for (const std::string& field : fields) {
      Words found;
      for (const Data& row : parse_json_lines(box.read("out"))) found.push_back(kit::to_json(row[field]));
      EXPECT_THAT(found, testing::UnorderedElementsAreArray(expected)) << field;
    }
  }

  const Words awkward = lines_of(R"(9223372036854775807
9223372036854775806
-9223372036854775808
9007199254740993
1
1.0
"1"
true
0.1
-0.0
0.30000000000000004
1.7976931348623157e308
5e-324
""
"naïve 日本語 🌬 \u0000\n"
[1,2.0,{"é":null}])");
};

TEST_F(TimeValues, PassThroughAWindowUnchanged) {
  follows = true;
  pass_through_a_checkpoint(
      with_window("size: 1s, time: t, key: [k], aggregate: {a: min(v), b: max(v), c: first(v), d: last(v)}, "
                  "top: {n: 99, by: a}"));
  expect_unchanged({"k", "a", "b", "c", "d"});
}

TEST_F(TimeValues, PassThroughACountWindowUnchanged) {
  follows = true;
  pass_through_a_checkpoint(with_window("size: 1, time: t, key: [k], aggregate: {v: last(v)}"));
  expect_unchanged({"k", "v"});
}

TEST_F(TimeValues, PassThroughAJoinUnchanged) {
  follows = true;
  pass_through_a_checkpoint(with_join(std::string(sides) + "time: t, within: 1s"));
  expect_unchanged({"k", "left_v", "right_v"});
}

TEST_F(TimeValues, SumsAreExactWhereTheyCanBe) {
  const std::string most = "9223372036854775807";
  for (const auto& [key, values] : std::map<std::string, Words>{{"1", {"9007199254740992", "1"}},
                                                                {"2", {most, most, "-" + most}},
                                                                {"3", {most, "1"}},
                                                                {"4", {"1e16", "1.0", "-1e16"}},
                                                                {"5", {"1", "0.5", "null"}}}) {
    for (const std::string& value : values) add_json("a.in", "0", key, value);
  }
  run(with_window("size: 1s, time: t, key: [k], aggregate: {sum: sum(v)}"));
  std::map<std::int64_t, Data> sums;
  for (const Data& row : parse_json_lines(box.read("out"))) sums[row["k"].integer()] = row["sum"];
  EXPECT_EQ(sums, (std::map<std::int64_t, Data>{
                      {1, 9'007'199'254'740'993}, {2, INT64_MAX}, {3, 0x1p63}, {4, 1.0}, {5, 1.5}}));
}

TEST_F(TimeValues, ATupleWithAWrongTimeOrNumberIsADeadLetterAndLeavesNoTrace) {
  add_json("a.in", "1", "1", "2");
  add_json("a.in", "null", "1", "2");
  add_json("a.in", R"("noon")", "1", "2");
  add_json("a.in", "9223372036854775807", "1", "2");
  add_json("a.in", "2", "1", R"("two")");
  add_json("a.in", "3000", "1", R"("two")");
  add_json("a.in", "3", "1", "2");
  format = "lines";
  for (const auto& [extent, row] : std::map<std::string, std::string>{
           {"size: 1s", "0 1000 2 4"}, {"gap: 1s", "1 1003 2 4"}, {"size: 5", "0 2 2 4"}}) {
    std::filesystem::remove_all(box / ".gale");
    std::filesystem::remove(box / "out");
    run(with_window(extent + ", time: t, aggregate: {n: count, sum: sum(v)}"), {}, 3);
    EXPECT_THAT(lines(), ElementsAre(row));
    std::map<std::int64_t, std::string> reasons;
    for (const Data& letter : letters())
      reasons[letter["source"]["line"].integer()] = letter["reason"].text();
    using testing::Pair;
    EXPECT_THAT(reasons, ElementsAre(Pair(2, HasSubstr("the time field 't' is null")),
                                     Pair(3, HasSubstr("has a string, not epoch milliseconds")),
                                     Pair(4, HasSubstr("is out of range")),
                                     Pair(5, HasSubstr("sum(v) needs a number")),
                                     Pair(6, HasSubstr("sum(v) needs a number"))));
  }
}

TEST_F(TimeValues, ARejectedTupleDoesNotMoveTheWatermark) {
  follows = true;
  format = "lines";
  add_json("a.in", "1", "1", "2");
  add_json("a.in", "9223372036854775807", "1", "2");
  start(with_window("size: 1s, time: t"), {"checkpoint.interval.ms=10"});
  await([&] { return occurrences(run_gale(box, {"dead-letters", "list", "trial"}).out, "\n") > 0; });
  add("a.in", {2, 9000});
  await([&] { return !lines().empty(); });
  stop();
  EXPECT_THAT(lines(), ElementsAre("0 1000 2"));
}

}  // namespace
}  // namespace gale::test
