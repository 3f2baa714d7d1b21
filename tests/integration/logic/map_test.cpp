#include "logic.hpp"
#include "plugins/values.hpp"

namespace gale::test {
namespace {

using Map = Logic;
using MapAmongOthers = Trial;

const std::string orders = "format: jsonl, fields: [id, price, unit count]";
const std::string three_orders = R"({"id":1,"price":2.5,"unit count":4}
{"id":2,"price":0,"unit count":1}
{"id":3,"unit count":1})";

TEST_F(Map, FiltersSetsAndKeeps) {
  const std::string options =
      "where: price and price > 0, keep: [total, id, big, rate],"
      " set: {total: 'price * tuple[\"unit count\"]', id: '\"o\" .. id', big: total > 5, rate: 2.0}";
  topology("map", options, orders);
  EXPECT_THAT(run(three_orders), ElementsAre(R"({"total":10.0,"id":"o1","big":true,"rate":2.0})"));
  topology("map", options, orders, "it.else");
  EXPECT_THAT(run(three_orders),
              ElementsAre(R"({"id":2,"price":0,"unit count":1})", R"({"id":3,"price":null,"unit count":1})"));
}

TEST_F(Map, AFailingExpressionIsADeadLetterThatNamesIt) {
  topology("map", "set: {id: id + 1, twice: price * 2}", orders);
  EXPECT_THAT(run(three_orders, 3), ElementsAre(R"({"id":2,"price":2.5,"unit count":4,"twice":5.0})",
                                                R"({"id":3,"price":0,"unit count":1,"twice":0})"));
  EXPECT_THAT(letters(),
              ElementsAre("it 3: `set.twice`: attempt to perform arithmetic on a nil value (local 'price')"));
}

TEST_F(Map, AScriptEmitsAllOrNothing) {
  const std::string options = R"(fields: [word], streams: {sizes: [line, size]},
      script: 'for word in line:gmatch("%S+") do assert(word ~= "bad", "a bad word") emit(word) end emit_to("sizes", line, #line)')";
  topology("map", options);
  EXPECT_THAT(run("a é\nb bad\n", 3), ElementsAre(R"({"word":"a"})", R"({"word":"é"})"));
  EXPECT_THAT(letters(), ElementsAre("it 2: `script`: a bad word"));
  topology("map", options, "", "it.sizes");
  EXPECT_THAT(run("a é\n"), ElementsAre(R"({"line":"a é","size":4})"));
}

TEST_F(Map, ARunawayIsStoppedAndNamedAndTheRestGoOn) {
  topology("map", R"(fields: [line], timeout: 50ms, memory_mb: 8,
      script: 'while line == "spin" do end if line == "grow" then line = line:rep(1e8) end emit(line)')");
  EXPECT_THAT(run("spin\ngrow\nfine\n", 3), ElementsAre(R"({"line":"fine"})"));
  EXPECT_THAT(letters(), ElementsAre("it 1: `script`: stopped after running for 50ms on one tuple",
                                     "it 2: `script`: stopped for needing more than 8 MiB for one tuple"));
}

TEST_F(Map, ValidateCompilesTheExpressions) {
  for (const auto& [options, cause] :
       {std::pair{"where: prise > 0", "`where`: unknown name 'prise'; did you mean 'price'?"},
        {"set: {a: id != 1}", "write ~= for !="},
        {"set: {a: math.max(id, 2)}", "put quotes around"},
        {"keep: [pirce]", "did you mean 'price'?"},
        {"script: emit(1), where: id", "cannot go with `script`"},
        {"script: emit(1)", "needs `fields`"},
        {"fields: [id]", "only for `script`"},
        {"", "nothing to do"},
        {"script: os.exit(), fields: [a]", "there is no os"}}) {
    EXPECT_THAT(refusal("map", options, orders), testing::AllOf(HasSubstr("t.yaml:5"), HasSubstr(cause)));
  }
}

TEST_F(MapAmongOthers, EveryValueArrivesUnchangedTouchedOrNot) {
  const std::vector<Data> samples = probes::samples();
  run("spouts:\n  - {id: in, plugin: generate, options: {count: " + std::to_string(samples.size()) + R"(}}
bolts:
  - {id: make, plugin: make, from: in, options: {what: sample}}
  - {id: it, plugin: map, from: make, options: {set: {copy: value, touched: (value)}}}
  - {id: spell, plugin: spell, from: it}
  - {id: out, plugin: file, from: spell, options: *print}
)");
  const Words lines = lines_of(result.out);
  ASSERT_EQ(lines.size(), samples.size());
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string exact = probes::spelled(samples[i]) + " ";
    const bool repeats_a_key = samples[i].is(GALE_MAP) && samples[i].size > 2;
    const std::string touched = repeats_a_key ? probes::spelled(Data::map({{1, true}})) + " " : exact;
    EXPECT_EQ(lines[i], std::string(exact).append(exact).append(touched));
  }
}

TEST_F(MapAmongOthers, AFieldThatAnInputLacksIsNull) {
  run(R"(spouts:
  - {id: a, plugin: generate, options: {fields: [x, y], values: [[1, 2]]}}
  - {id: b, plugin: generate, options: {fields: [z, x], values: [[3, 4]]}}
bolts:
  - {id: it, plugin: map, from: [a, b], options: {set: {sum: x + (y or z)}}}
  - {id: out, plugin: file, from: it, options: *print}
)");
  EXPECT_THAT(sorted_lines_of(result.out), ElementsAre("1\t2\t\t3", "4\t\t3\t7"));
}

}  // namespace
}  // namespace gale::test
