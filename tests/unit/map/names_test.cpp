#include "evaluating.hpp"

namespace gale::lua {
namespace {

const std::string request = R"({"status":404,"user-agent":"curl","end":1,"type":"page"})";

TEST(LuaNames, AnUnknownNameIsInvalidEvenWhereItWouldNeverRun) {
  EXPECT_EQ(eval("true or staus", request), "invalid: here: unknown name 'staus'; did you mean 'status'?");
  EXPECT_THAT(eval("tonumbr('1')", request), HasSubstr("did you mean 'tonumber'?"));
  EXPECT_THAT(eval("string.uper('a')", request),
              HasSubstr("invalid: here: `string` has no 'uper'; did you mean 'upper'?"));
  EXPECT_THAT(eval("status ~= null", request), HasSubstr("write nil"));
  EXPECT_THAT(script("total = 1"), HasSubstr("a new variable needs `local`"));
}

TEST(LuaNames, LocalsKeysStringsAndCommentsAreNoNames) {
  EXPECT_EQ(
      script("local a = {b = 'c d'} --[==[ e ]] ]==] for f in pairs(a) do emit(a.b .. f .. [[ g]]) end -- h"),
      R"("c db g" )");
}

TEST(LuaNames, AScriptMayHaveMoreWordsThanLuaHasLocals) {
  std::string text;
  for (int i = 0; i < 400; ++i) text += "do local v" + std::to_string(i) + " = status end ";
  EXPECT_EQ(script(text + "emit(status)", request), "404 ");
  EXPECT_THAT(script(text + "emit(zzz)", request), HasSubstr("unknown name 'zzz'"));
}

TEST(LuaNames, EveryFieldAndHelperStaysReachable) {
  EXPECT_EQ(eval("{tuple['user-agent'], tuple['e' .. 'nd'], type, lua.type(type)}", request),
            R"(["curl",1,"page","string"])");
  EXPECT_THAT(eval("user-agent", request), HasSubstr(R"(did you mean 'tuple["user-agent"]'?)"));
  EXPECT_THAT(eval("tuple['user_agent']", request),
              HasSubstr("invalid: here: `tuple` has no 'user_agent'; did you"));
  EXPECT_EQ(eval("tuple[type]", request), "rejected: here: `tuple` has no 'page'");
}

TEST(LuaNames, OtherLanguagesOperatorsGetAHint) {
  for (const auto& [text, hint] : {std::pair{"status != 1", "write ~= for !="},
                                   {"status && status", "write `and` for &&"},
                                   {"status || status", "write `or` for ||"},
                                   {"!status", "write `not` for !"},
                                   {"status = 1", "write == to compare"},
                                   {"status ? 1 : 2", "test and a or b"}}) {
    EXPECT_THAT(eval(text, request), testing::AllOf(testing::StartsWith("invalid: here: "), HasSubstr(hint)));
  }
  EXPECT_THAT(eval("'!=' ..", request), testing::Not(HasSubstr("write")));
}

TEST(LuaNames, AnExpressionIsExactlyOne) {
  for (const char* text : {"", "-- none", "1, 2", "1) + (2", "1;", "..."})
    EXPECT_THAT(eval(text), testing::StartsWith("invalid: here: ")) << text;
  EXPECT_EQ(eval("1 -- one"), "1");
}

TEST(LuaNames, LaterExpressionsSeeEarlierOnesAndAFailureNamesItsOwn) {
  const std::vector<Source> sources{{"A", "x", "a"}, {"B", "a +\n1", "x"}, {"C", "10 // (x - 2)", "c"}};
  Expressions code({"x"}, Source{"W", "x ~= 0"}, sources);
  const auto run = [&](Value x) { return code.evaluate({&x, 1}); };
  EXPECT_EQ(kit::to_json(Value::list(*run(6))), "[6,7,2]");
  EXPECT_FALSE(run(0));
  EXPECT_THAT([&] { run(1); }, testing::ThrowsMessage<Reject>(testing::StartsWith("C: attempt to")));
  EXPECT_THAT([&] { run(true); },
              testing::ThrowsMessage<Reject>(testing::StartsWith("B, line 1: attempt to")));
  EXPECT_EQ(kit::to_json(Value::list(*run(2))), "[2,3,10]");
}

TEST(LuaScript, EmitsToItsStreams) {
  EXPECT_EQ(script("status = status + 1 emit(status) emit_to('pair', nil, 2) return", request),
            "405 [null,2] ");
  EXPECT_EQ(script("emit(1)\nemit(1, 2)"),
            "rejected: here, line 2: stream 'default' takes a value for each of (a), but got 2");
  EXPECT_THAT(script("emit_to('piar', 1, 2)"),
              HasSubstr("invalid: here: stream 'piar' is not in `streams`; did you mean 'pair'?"));
  EXPECT_THAT(script("return 1"), HasSubstr("only emit(...) makes a tuple"));
  EXPECT_EQ(script("error('\\xff')"), "rejected: here: \\xff");
  EXPECT_EQ(script("\nerror('no good')"), "rejected: here, line 2: no good");
}

}  // namespace
}  // namespace gale::lua
