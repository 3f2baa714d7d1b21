#include "executor/replay_copies.hpp"

#include "unit/engine/fixtures.hpp"

namespace gale::test {
namespace {

TEST(ReplayCopies, OfATrayOutliveItAndASlowOneKeepsLittleInUse) {
  constexpr std::size_t rows = 1000;
  Random random(1);
  std::string bytes = random_bytes(random, rows * 100);
  std::vector<Value> tray;
  for (std::size_t row = 0; row < rows; ++row)
    tray.insert(tray.end(), {Value(row), Value::binary(std::string_view(bytes).substr(row * 100, 100))});
  const Data original = Value::list(tray);

  executor::ReplayCopies copies;
  std::vector<executor::ReplayCopies::Handle> handles;
  const char* viewed = bytes.data();
  for (Values left = tray; !left.empty();) {
    const auto [first, count] = copies.keep_some(left, 2, viewed);
    for (std::size_t i = 0; i < count; ++i) handles.push_back({first.values + (2 * i), first.chunk});
  }
  std::ranges::fill(bytes, 0);
  ASSERT_EQ(handles.size(), rows);
  for (std::size_t row = 0; row < rows; ++row) {
    EXPECT_EQ(Value::list({handles[row].values, 2}), Value::list(original.items().subspan(2 * row, 2)));
    if (row != 500) copies.drop(handles[row]);
  }
  EXPECT_LT(copies.bytes(), 5000);
}

}  // namespace
}  // namespace gale::test
