#include "integration/connectors/with_server.hpp"

namespace gale::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using RedisBolt = WithServer;

TEST_F(RedisBolt, KeepsEachValueOneArgumentAndPassesRepliesOnInOrder) {
  start_redis();
  const std::vector<Data> values{awkward, "", 7, 2.5, true, Data::list({1, "a"}), std::string(3 << 20, 'x')};
  run(through(values, redis("command: [rpush, 'k:{{ 1 + 1 }}', '{{ v }}'], into: length", "", "/3")));
  const std::vector<Data> passed = parse_json_lines(result.out);
  ASSERT_EQ(passed.size(), values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    EXPECT_EQ(passed[i], Data::map({{"v", values[i]}, {"length", i + 1}}));

  run(through({"k:2", "none"}, redis("command: [LRANGE, '{{ v }}', 0, 5], into: v", "", "/3")));
  EXPECT_EQ(parse_json_lines(result.out),
            (std::vector{Data::map({{"v", Data::list({awkward, "", "7", "2.5", "true", R"([1,"a"])"})}}),
                         Data::map({{"v", Data::list({})}})}));
  EXPECT_EQ(ask_redis("DBSIZE"), "0\n");
}

TEST_F(RedisBolt, MakesADeadLetterOfJustTheInputThatIsRefused) {
  start_redis();
  run(through({1, "one", nullptr, 2}, redis("command: [INCRBY, sum, '{{ v }}']")), {}, 3);
  EXPECT_EQ(ask_redis("GET sum"), "3\n");
  EXPECT_EQ(result.out, "{\"v\":1}\n{\"v\":2}\n");
  ASSERT_EQ(letters().size(), 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("not an integer"), HasSubstr("`command`, {{ v }}: it is null")));
}

TEST_F(RedisBolt, StopsAtRefusedCredentialsOrAWrongCommandAndShowsNoPassword) {
  start_redis({"--requirepass", "p@ss/word"});
  const std::string set = "command: [SET, k, '{{ v }}']";
  for (const auto& [bolt, why] : std::vector<std::pair<std::string, std::string>>{
           {redis(set, ":wrong-word@"), "refuses the credentials"},
           {redis(set), "refuses the credentials"},
           {redis(set, ":p%40ss%2Fword@", "/99"), "DB index is out of range"},
           {redis("command: [SETT, k]", "default:p%40ss%2Fword@"), "unknown command"}}) {
    run(through({1}, bolt), {"--fresh"}, 1);
    EXPECT_THAT(result.err, AllOf(HasSubstr(why), Not(testing::ContainsRegex("(-|/|2F)word")))) << bolt;
  }
  EXPECT_EQ(ask_redis("--no-auth-warning -a p@ss/word DBSIZE"), "0\n");
  run(through({1}, redis(set, ":p%40ss%2Fword@")));
  EXPECT_EQ(result.out, "{\"v\":1}\n");
}

TEST_F(RedisBolt, WaitsOutAServerThatIsFull) {
  start_redis({"--maxmemory", "1"});
  start(through({1}, redis("command: [SET, k, '{{ v }}']")), {"max.attempts=1"});
  await([&] { return gale->err().find("OOM") != std::string::npos; });
  ask_redis("CONFIG SET maxmemory 0");
  finish();
  EXPECT_EQ(ask_redis("GET k"), "1\n");
}

TEST_F(RedisBolt, IsCheckedWithoutItsServer) {
  for (const auto& [bolt, why] : std::vector<std::pair<std::string, std::string>>{
           {redis("command: SET k v"), "must be a list that starts with"},
           {redis("command: ['{{ v }}', k]"), "must be a list that starts with"},
           {redis("command: [multi]"), "cannot be MULTI"},
           {redis("command: [EVAL, 'return {{ v }}', 0]"), "KEYS and ARGV"},
           {redis("command: [GET, '{{ w }}']"), "`command`, {{ w }}"},
           {redis("command: [GET, '{{ v ']"), "never closed"},
           {redis("command: [GET, k]", ":pass word@"), "written as %XX"},
           {"plugin: redis, options: {url: 'rediss://db', command: [GET, k]}", "asks for TLS"}}) {
    EXPECT_THAT(validate(through({}, bolt)).err, AllOf(HasSubstr(why), Not(HasSubstr("pass word")))) << bolt;
  }
  EXPECT_EQ(
      validate(
          through({},
                  "plugin: redis, options: {url: '${secret:url}', command: [GET, '{{ #{{1}} .. \"}}\" }}']}"))
          .status,
      0);
  EXPECT_THAT(validate(through({}, redis("command: [INCR, k]")), {"guarantee=exactly-once"}).err,
              HasSubstr("may get INCR twice"));
}

}  // namespace
}  // namespace gale::test
