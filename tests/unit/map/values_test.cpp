#include "plugins/values.hpp"

#include "evaluating.hpp"

namespace gale::lua {
namespace {

TEST(LuaValues, EveryTypeComesBackBitForBit) {
  std::vector<Data> values = probes::samples();
  // A table has one entry for a key.
  std::erase_if(values, [](const Data& value) { return value.is(GALE_MAP) && value.size > 2; });
  values.push_back(Data::list(values));
  values.push_back(probes::made("nest", GALE_MAX_NESTING));
  values.push_back(
      Data::map({{2, nullptr}, {1.0, "one"}, {Value::binary("b"), 1}, {true, 0}, {1, Data::list({})}}));
  for (const Data& value : values) {
    for (const char* text : {"(x)", "tuple.x", "list(x)[1]"})
      EXPECT_EQ(probes::spelled(evaluated(text, Data::map({{"x", value}}))), probes::spelled(value)) << text;
  }
}

TEST(LuaValues, AFieldThatIsOnlyNamedDoesNotGoThroughLua) {
  const Data repeats = Data::map({{"k", 1}, {"k", "\xff"}});
  EXPECT_EQ(evaluated("x", Data::map({{"x", repeats}})), repeats);
}

TEST(LuaValues, NullIsNilEverywhere) {
  EXPECT_EQ(eval("{x == nil, m.a == nil, l[1] == nil, #l}", R"({"x":null,"m":{"a":null},"l":[null,2,null]})"),
            "[true,true,true,3]");
  EXPECT_EQ(script("for i, v in ipairs(l) do emit(v) end", R"({"l":[null,2,null]})"), "null 2 null ");
}

TEST(LuaValues, AChangedMapKeepsItsOrderAndNullsWithNewKeysSortedBehind) {
  EXPECT_EQ(script("m.y = 1 m.b = 2 m.gone = nil m.z = 9 emit(m) for k in pairs(m) do emit(k) end",
                   R"({"m":{"z":1,"gone":2,"n":null,"a":{}}})"),
            R"({"z":9,"n":null,"a":{},"b":2,"y":1} "z" "n" "a" "b" "y" )");
}

TEST(LuaValues, AMapThatIsOnlyReadByKeyBehavesAsAWholeOne) {
  const std::string row = R"({"m":{"a":{"y":null,"x":1},"b":1,"b":2,"s":"t"}})";
  EXPECT_EQ(eval("list(m.a.x, m.b, m.none, m.s:upper(), m['a'].x)", row), R"([1,2,null,"T",1])");
  EXPECT_EQ(eval("list(m.a.x, m.b, m.none, m.s:upper())", row), R"([1,2,null,"T"])");
  EXPECT_EQ(script("m.a.x = 5 m.c = 6 emit(m.a) emit(m.c)", row), R"({"y":null,"x":5} 6 )");
  EXPECT_THAT(eval("m.none.x", row), HasSubstr("attempt to index a nil value (field 'none')"));
}

TEST(LuaValues, AListWithNullsGrowsAndShrinks) {
  EXPECT_EQ(
      script("table.insert(l, 1, 0) emit(l) l[#l + 1] = 5 emit(l) table.remove(l) table.remove(l) emit(l)",
             R"({"l":[1,null]})"),
      "[0,1,null] [0,1,null,5] [0,1] ");
}

TEST(LuaValues, NewTablesAreListsOrSortedMaps) {
  EXPECT_EQ(eval("{{}, map(), {b = 1, a = 2}, map('b', 1, 'a', nil), list(nil, nil)}"),
            R"([[],{},{"a":2,"b":1},{"b":1,"a":null},[null,null]])");
  EXPECT_EQ(eval("{next({}) == nil, (next({b = 1, a = 2})), (next(list(nil)))}"), R"([true,"a",1])");
}

TEST(LuaValues, WhatNoTupleCanHoldIsRejected) {
  EXPECT_THAT(eval("{1, nil, 3}"), HasSubstr("rejected: here: a table has gaps"));
  EXPECT_THAT(eval("tostring"), HasSubstr("cannot hold a function"));
  EXPECT_THAT(eval("('é'):sub(1, 1)"), HasSubstr("not UTF-8"));
  EXPECT_THAT(script("local t = {} t[1] = t emit(t)"), HasSubstr("holds itself"));
}

TEST(LuaValues, BytesAreNotText) {
  const Data row = Data::map({{"b", Value::binary("ab")}});
  EXPECT_EQ(evaluated("{#b, tostring(b), b == bytes('ab'), bytes('\\xff')}", row),
            Data::list({2, "ab", true, Value::binary("\xff")}));
}

TEST(LuaHelpers, Json) {
  EXPECT_EQ(eval("json_encode(json_decode(t))", R"({"t":"{\"z\":[null,2.0,{},[]],\"a\":9007199254740993}"})"),
            R"("{\"z\":[null,2.0,{},[]],\"a\":9007199254740993}")");
  EXPECT_EQ(eval(R"({json_decode('{"b":1,"a":2}'), json_decode('{"d":3,"c":4}')})"),
            R"([{"b":1,"a":2},{"d":3,"c":4}])");
  EXPECT_EQ(eval("json_encode(tuple)", R"({"b":1,"a b":null})"), R"("{\"b\":1,\"a b\":null}")");
  EXPECT_EQ(eval("list(get(m, 'a', 1), get(m, 'b', 'c'), get(m, 'a', 1, 2))", R"({"m":{"a":[7]}})"),
            "[7,null,null]");
  EXPECT_THAT(eval("json_decode('{')"), HasSubstr("rejected: here: not valid JSON"));
  EXPECT_EQ(eval("pcall(json_decode, '{')"), "false");
}

TEST(LuaHelpers, Time) {
  EXPECT_EQ(eval("{parse_time('2001-09-09T01:46:40.5Z'), parse_time('02/01/1970', '%d/%m/%Y')}"),
            "[1000000000500,86400000]");
  EXPECT_EQ(eval("{format_time(-1), format_time(0, '%H:%M', 'Asia/Kolkata'), now() > 1e12}"),
            R"(["1969-12-31T23:59:59.999Z","05:30",true])");
  EXPECT_THAT(eval("parse_time('01/02/2024')"), HasSubstr("give parse_time a format"));
  EXPECT_THAT(eval("format_time(0, nil, './UTC')"), HasSubstr("is not a time zone"));
}

TEST(LuaHelpers, RegularExpressions) {
  EXPECT_EQ(eval(R"(list(re_test('abc', 'b'), re_match('é1', '\\pL'), re_match('k=', '(.)=(.)?')))"),
            R"([true,"é","k",null])");
  EXPECT_EQ(eval(R"({re_replace('a1b22', '(\\d+)', '<\\1>'), re_replace('éxa', 'x*', '-')})"),
            R"(["a<1>b<22>","-é-a-"])");
  EXPECT_THAT(eval("re_test('a', '(')"), HasSubstr("is not a valid regular expression"));
  EXPECT_EQ(
      script("local n = 0 for i = 1, 200 do if re_test('70', '^' .. i .. '$') then n = i end end emit(n)"),
      "70 ");
}

TEST(LuaHelpers, HashesAndText) {
  EXPECT_EQ(eval("sha256('abc')"), R"("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")");
  EXPECT_EQ(eval("{hash('a') == hash('a'), hash('a', 'b') == hash('b', 'a'), hash(1) == hash('1')}"),
            "[true,false,false]");
  EXPECT_EQ(eval("{trim(' a b\\n'), split('a, , b', ', '), split('', ',')}"), R"(["a b",["a","","b"],[""]])");
  EXPECT_EQ(eval("list(trim(x), sha256(x), parse_time(x), (re_test(x, '')))", R"({"x":null})"),
            "[null,null,null,null]");
}

}  // namespace
}  // namespace gale::lua
