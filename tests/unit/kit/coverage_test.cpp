#include <gmock/gmock.h>

#include <gale/kit/coverage.hpp>
#include <random>

namespace gale::kit {
namespace {

TEST(Coverage, EachNumberIsDealtOnceThroughAnyRescaling) {
  std::mt19937 random(3);
  for (int round = 0; round < 200; ++round) {
    const std::uint64_t stripe = 1 + (random() % 4);
    std::vector<int> dealt(600);
    Coverage saved;
    for (int life = 0; life <= 8; ++life) {
      Coverage next;
      const auto tasks = static_cast<std::uint32_t>(1 + (random() % 7));
      for (std::uint32_t rank = 0; rank < tasks; ++rank) {
        const Share share{rank, tasks, stripe};
        std::uint64_t at = saved.next_unread(share, 0);
        for (std::size_t steps = life == 8 ? dealt.size() : random() % 30; steps > 0 && at < dealt.size();
             --steps) {
          ++dealt[at];
          at = saved.next_unread(share, at + 1);
        }
        next.add(Coverage::from(saved.through(share, at).to_data()));
      }
      saved = next;
    }
    ASSERT_THAT(dealt, testing::Each(1));
  }
}

TEST(Coverage, TasksThatWereFarApartAreCaughtUpWithAtOnce) {
  constexpr std::uint64_t far = std::uint64_t{1} << 60U;
  Coverage saved;
  for (std::uint32_t rank = 0; rank < 4; ++rank) saved.add({rank, 4, 1}, rank == 1 ? 9 : far);
  EXPECT_EQ(saved.next_unread({0, 2, 1}, 0), far);
  EXPECT_EQ(saved.next_unread({1, 2, 1}, 0), 9);
  EXPECT_EQ(saved.through({0, 2, 1}, far).to_data().size, 4);
}

}  // namespace
}  // namespace gale::kit
