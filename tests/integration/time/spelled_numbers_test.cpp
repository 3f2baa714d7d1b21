// Numbers that come as text, as untyped CSV gives them.
#include "timed.hpp"

namespace gale::test {
namespace {

using SpelledNumbers = Timed;

TEST_F(SpelledNumbers, AreComparedAsNumbersByMinAndMax) {
  box.write("a.in", R"({"t": 1, "v": "9"}
{"t": 1, "v": "100"}
{"t": 1, "v": "10.5"}
)");
  run(with_window("size: 1s, time: t, aggregate: {least: min(v), most: max(v)}"));
  EXPECT_THAT(lines(), ElementsAre("0 1000 9 100"));
}

TEST_F(SpelledNumbers, OnOneSideOfAJoinStopTheRun) {
  for (int key = 0; key < 50; ++key) {
    add("a.in", {1}, std::to_string(key));
    box.append("a.other", R"({"t": 1, "k": )" + std::to_string(key) + "}\n");
  }
  run(with_join(std::string(sides) + "time: t, within: 1s"), {}, 1);
  EXPECT_THAT(result.err, HasSubstr("the key 'k' is text on the left and a number on the other side"));
}

}  // namespace
}  // namespace gale::test
