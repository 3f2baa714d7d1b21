#include "spout_ids.hpp"

#include <gtest/gtest.h>

namespace gale::shell {
namespace {

TEST(ShellSpoutIds, OnlyAFailedIdKeepsItsNumber) {
  SpoutIds ids;
  const Id first = ids.emitted("7");
  EXPECT_NE(ids.emitted("7"), first);
  EXPECT_EQ(ids.settled(first, true), "7");
  EXPECT_NE(ids.emitted("\"7\""), first);
  EXPECT_EQ(ids.emitted("7"), first);
  EXPECT_EQ(ids.settled(first, false), "7");
  EXPECT_NE(ids.emitted("7"), first);
}

TEST(ShellSpoutIds, ANewChildHearsNoOldVerdictButInheritsTheAttempts) {
  SpoutIds ids;
  const Id id = ids.emitted("7");
  ids.child_lost();
  EXPECT_EQ(ids.settled(id, true), std::nullopt);
  EXPECT_EQ(ids.emitted("7"), id);
  EXPECT_EQ(ids.settled(id, false), "7");
}

TEST(ShellSpoutIds, OldFailuresAreForgotten) {
  SpoutIds ids(2);
  for (int i = 1; i <= 5; ++i) ids.settled(ids.emitted(std::to_string(i)), true);
  EXPECT_EQ(ids.emitted("4"), 4);
  EXPECT_EQ(ids.emitted("1"), 6);
}

}  // namespace
}  // namespace gale::shell
