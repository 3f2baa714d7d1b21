#include <gmock/gmock.h>

#include "support/gale.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

TEST(Abi, APluginBuiltAgainstTheFrozenHeadersOfVersion1Runs) {
  Sandbox box;
  box.write("t.yaml", R"(name: frozen
spouts: [{id: numbers, plugin: numbers_v1}]
bolts: [{id: sum, plugin: sum_v1, from: numbers}]
)");
  const Result result = run_gale(box, {"run", "t.yaml", "--plugins", FROZEN_PLUGINS});
  EXPECT_EQ(result.status, 3) << result.err;
  EXPECT_THAT(result.err, HasSubstr("exactly-once from end to end"));
  EXPECT_THAT(result.err, HasSubstr("sum[2]: the sum is " + std::to_string((999 * 1000 / 2) - 13)));
  const std::vector<Data> letters = dead_letters(box, "frozen");
  ASSERT_EQ(letters.size(), 1);
  EXPECT_EQ(letters[0]["reason"].text(), "rejected by sum[2]: unlucky");
  EXPECT_EQ(letters[0]["source"]["offset"].integer(), 13);
}

}  // namespace
}  // namespace gale::test
