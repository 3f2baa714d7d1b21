// What `validate` says of a window or join that cannot work.
#include "timed.hpp"

namespace gale::test {
namespace {

class TimeOptions : public Timed {
 protected:
  void expect_refusal(const std::string& topology, const std::string& cause, const Words& config = {}) const {
    const Result refused = validate(topology, config);
    EXPECT_EQ(refused.status, 2) << topology;
    EXPECT_THAT(refused.err, testing::AllOf(testing::ContainsRegex("trial.yaml:[0-9]+: "), HasSubstr(cause)));
  }
};

TEST_F(TimeOptions, AWrongWindowIsRefusedWithItsCause) {
  for (const auto& [options, cause] : std::map<std::string, std::string>{
           {"time: t", "either `size`, or `gap`"},
           {"size: 1s, gap: 1s", "either `size`, or `gap`"},
           {"gap: 1s, slide: 1s", "sessions have no `slide`"},
           {"size: 1m, slide: 10", "both be durations, or both counts"},
           {"size: 1s, slide: 2s", "`slide` is larger than `size`"},
           {"size: 0", "`size` must be above 0"},
           {"size: 1s, slide: 0ms", "`slide` must be above 0"},
           {"size: 1.5ms", "whole milliseconds"},
           {"size: soon", "'soon'"},
           {"size: 24h, slide: 1ms", "limit of 100000"},
           {"size: 1s, time: t, lateness: -1s", "'lateness'"},
           {"size: 1s, time: t, latenes: 1s", "'lateness'"},
           {"size: 1s, time: when", "'when'"},
           {"size: 1s, key: [user]", "'user'"},
           {"size: 1s, key: [k, k]", "'k'"},
           {"size: 1s, aggregate: {total: sum(price)}", "'price'"},
           {"size: 1s, aggregate: {middle: median(v)}", "'middle' is 'median(v)', but must be"},
           {"size: 1s, aggregate: {total: sum}", "a field in brackets"},
           {"size: 1s, aggregate: [count]", "`aggregate` must be a map"},
           {"size: 1s, key: [k], aggregate: {k: count}", "two fields named 'k'"},
           {"size: 1s, key: [k], top: 3", "like {n: 10, by: count}"},
           {"size: 1s, key: [k], top: {n: 0}", "like {n: 10, by: count}"},
           {"size: 1s, key: [k], top: {n: 3, by: hits}", "one of the aggregates: count"},
           {"gap: 1s, key: [k], top: {n: 3}", "`top` needs a `size` that is a duration"}})
    expect_refusal(with_window(options), cause);
}

TEST_F(TimeOptions, AWrongJoinIsRefusedWithItsCause) {
  const std::string both = sides;
  for (const auto& [options, cause] : std::map<std::string, std::string>{
           {both + "time: t", "'within'"},
           {both + "within: -1s", "'within'"},
           {both + "within: 1s, time: [t, t, t]", "the left's and the right's"},
           {both + "within: 1s, time: [t, when]", "'when'"},
           {"left: in, right: third, key: [k], within: 1s",
            "'third', which is not among its inputs (in, other)"},
           {"left: in, right: in, key: [k], within: 1s", "the same input"},
           {"left: in, right: other, key: [], within: 1s", "`key` is empty"},
           {"left: in, right: other, key: [user], within: 1s", "'user'"}})
    expect_refusal(with_join(options), cause);
}

TEST_F(TimeOptions, EventTimeNeedsCheckpoints) {
  expect_refusal(with_window("size: 1s, time: t"), "at-most-once takes none", {"guarantee=at-most-once"});
}

TEST_F(TimeOptions, AGroupingThatWouldSplitAKeyIsRefused) {
  expect_refusal(with_window("size: 1s") +
                     "  - {id: two, plugin: window, parallelism: 2, options: {size: 1s, key: [k]}}\n"
                     "streams: [{from: in, to: two, grouping: shuffle}]",
                 "shuffle");
}

}  // namespace
}  // namespace gale::test
