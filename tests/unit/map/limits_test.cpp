#include <lua.hpp>
#include <random>

#include "evaluating.hpp"
#include "lua/rehearsal.hpp"

namespace gale::lua {
namespace {

const Limits brief{std::chrono::milliseconds(20)};
const Limits small{std::chrono::minutes(1), std::size_t{4} << 20U};

TEST(LuaLimits, ThereIsNoWayOut) {
  for (const char* name :
       {"io", "os", "load", "loadfile", "dofile", "require", "package", "debug", "print", "coroutine", "_G",
        "collectgarbage", "getmetatable", "setmetatable", "rawset", "string.dump", "math.random", "lua.io"}) {
    EXPECT_THAT(eval(name), testing::StartsWith("invalid: ")) << name;
  }
  EXPECT_EQ(eval("list(('').dump, _ENV, math['ran' .. 'dom'])"), "[null,null,null]");
}

TEST(LuaLimits, NothingCanBeLeftForTheNextTuple) {
  for (const char* text :
       {"string.upper = 1", "math.pi = 3", "local l = lua l.x = 1", "table.insert(math, 1)", "tostring = 1",
        "local t = tuple t.x = 1", "_ENV.x = 1"}) {
    EXPECT_THAT(script(text), testing::ContainsRegex("^(invalid|rejected): here")) << text;
  }
}

TEST(LuaLimits, EndlessCodeIsStopped) {
  for (const char* text :
       {"while true do end", "::again:: goto again", "local function f() return f() end f()",
        "while true do pcall(function() while true do end end) end",
        "local function f() while true do pcall(f) end end f()",
        "emit(('a'):rep(40):find(('a*'):rep(20) .. 'b'))", "emit(('a'):rep(1e6):match('.-b'))",
        "emit(('('):rep(1e6):gsub('%b()', ''))", "('a'):rep(40):gmatch(('a?'):rep(40) .. 'b')()",
        "emit(pcall(string.find, ('a'):rep(1e6), 'a+b'))", "re_replace(('a'):rep(1e6), 'a*b|a', '')",
        "local s, t = ('a'):rep(1e7), {} for i = 1, 1e4 do t[i] = s end table.sort(t)"}) {
    EXPECT_EQ(script(text, "{}", brief), "rejected: here: stopped after running for 20ms on one tuple")
        << text;
  }
}

TEST(LuaLimits, GreedyCodeIsStopped) {
  for (const char* text :
       {"emit(('a'):rep(1e9))", "local s = 'a' while true do s = s .. s end", "while true do emit(1) end",
        "local t = {} while true do t[#t + 1] = {} end", "while true do pcall(string.rep, 'a', 1e9) end",
        "local t = {} for i = 1, 60 do t = {t, t} end emit(t)",
        "re_replace(('a'):rep(1e4), '', ('b'):rep(1e4))"}) {
    EXPECT_EQ(script(text, "{}", small), "rejected: here: stopped for needing more than 4 MiB for one tuple")
        << text;
  }
  EXPECT_THAT(script("local function f() return 1 + f() end f()"), HasSubstr("stack overflow"));
}

TEST(LuaLimits, CallsThatLuaWouldSpendHoursOnReturn) {
  EXPECT_EQ(eval("(''):rep(1e18)"), R"("")");
  EXPECT_EQ(eval("('a'):rep(4e6):find(('a'):rep(2e6) .. 'b', 1, true)"), "null");
}

TEST(LuaLimits, AStopLeavesTheNextTupleItsWholeBudget) {
  Script code({"n"}, {"here", "local t = {} for i = 1, n do t[i] = ('a'):rep(1e5) .. i end emit(#t)"},
              {{"default", {"a"}}}, small);
  const auto run = [&](Value n) { return code.run({&n, 1}).front().values.front().integer(); };
  for (int round = 0; round < 3; ++round) {
    EXPECT_THROW(run(1000), Reject);
    EXPECT_EQ(run(20), 20);
    EXPECT_EQ(run(20), 20);
  }
}

TEST(LuaLimits, PlainSearchesAnswerAsLuasDo) {
  EXPECT_EQ(eval("{{('a.c.'):find('.', 3, true)}, {('abc'):find('', 4)}, {('abc'):find('', 5)}, "
                 "{('abab'):find('ab', -2)},"
                 " {('abab'):find('ab', -9)}, {('abc'):find('b.')}}"),
            "[[4,4],[4,3],[],[3,4],[1,2],[2,3]]");
}

TEST(LuaLimits, ARehearsalFindsWhatLuaFinds) {
  const Names items{"a",     "b",    ".",     "*",  "+",  "-",    "?",    "(",      ")",
                    "(a*)",  "$",    "%a",    "%A", "%1", "[ab]", "[^a]", "[a-b(]", "[]a]",
                    "[%d-]", "%b()", "%f[a]", "%(", "%",  "[",    "()"};
  std::mt19937 random(4);
  const std::unique_ptr<lua_State, void (*)(lua_State*)> lua(luaL_newstate(), lua_close);
  luaL_openlibs(lua.get());
  Budget budget({std::chrono::minutes(1)});
  int matched = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string pattern;
    std::string text;
    for (auto i = random() % 6; i-- > 0;) pattern += items[random() % items.size()];
    for (auto i = random() % 9; i-- > 0;) text += "aaab()1-]"[random() % 9];
    const bool is_anchored = round % 4 == 0;
    std::string code = "return select(2, string.gsub('";
    code.append(text).append(is_anchored ? "', '^" : "', '").append(pattern).append("', ''))");
    const bool is_valid = luaL_dostring(lua.get(), code.c_str()) == 0;
    const std::int64_t found = Rehearsal(text, pattern, budget).run(0, is_anchored, INT64_MAX);
    if (is_valid) {
      ASSERT_EQ(found, lua_tointeger(lua.get(), -1)) << code;
      matched += found > 0 ? 1 : 0;
    }
    lua_settop(lua.get(), 0);
  }
  EXPECT_GT(matched, 2000);
}

}  // namespace
}  // namespace gale::lua
