#include <random>

#include "spout_tasks.hpp"

namespace gale::file {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class Resuming : public SpoutTasks {
 protected:
  /// Leaves `a` finished, and `b` read in part.
  void read_some() {
    write("in/a", "1\n");
    write("in/b", "2\n3\n");
    positions.clear();
    resume("in/*");
    ASSERT_THAT(news({}, 2), ElementsAre("1", "2"));
    checkpoint();
  }
  void expect_refusal(const std::string& cause, const std::string& pattern = "in/*") {
    EXPECT_THAT([&] { resume(pattern); }, ThrowsMessage<Mismatch>(HasSubstr(cause)));
  }

  void SetUp() override { std::filesystem::create_directory(path("in")); }
};

TEST_F(Resuming, EachRecordOfAGlobComesOnceThroughAnyRescaling) {
  write("in/large", joined(numbered(0, 90000)));
  write("in/packed", gzipped(joined(numbered(90000, 5000))));
  for (int i = 0; i < 10; ++i) write("in/small" + std::to_string(i), joined(numbered(95000 + (i * 10), 10)));
  std::mt19937 random(1);
  Strings all;
  for (const int count : {4, 7, 1, 4, 4, 7, 2, 1, 7, 3}) {
    resume("in/*", count);
    std::ranges::move(news({}, random() % 4000), std::back_inserter(all));
    checkpoint();
    news({}, 100);  // which the next life takes back
  }
  resume("in/*", 5);
  std::ranges::move(news(), std::back_inserter(all));
  std::ranges::sort(all);
  EXPECT_TRUE(all == numbered(0, 95100));

  checkpoint();
  resume("in/*", 2);
  EXPECT_THAT(news(), IsEmpty());
}

TEST_F(Resuming, FilesMayGrowBeAddedBeRenamedOrBeCopiedBack) {
  read_some();
  append("in/a", "1b\n");
  rename("in/b", "in/d");
  write("in/c", "4\n");
  resume("in/*");
  EXPECT_THAT(news(), ElementsAre("1b", "4", "3"));
  checkpoint();
  std::filesystem::remove(path("in/a"));
  write("copy", read("in/c"));
  rename("copy", "in/c");
  resume("in/*");
  EXPECT_THAT(news(), IsEmpty());
}

TEST_F(Resuming, AFileThatAppearsWaitsForTheNextRun) {
  read_some();
  write("in/c", "4\n");
  start("in/*");
  EXPECT_THAT(news(), ElementsAre("3"));
}

TEST_F(Resuming, AnInputThatNoLongerMatchesIsRefusedByName) {
  read_some();
  write("in/b", "2\n");
  expect_refusal("in/b' is shorter");
  read_some();
  write("other", "9\n");
  rename("other", "in/a");
  expect_refusal("in/a' has been changed or replaced");
  read_some();
  expect_refusal("in/b' was read in part, and `path` no longer matches it", "in/a");
  write("elsewhere", "5\n");
  expect_refusal("and `path` is '" + path("elsewhere"), "elsewhere");
  std::filesystem::remove(path("in/b"));
  expect_refusal("in/b' was read in part, and is gone");
}

TEST_F(Resuming, OtherFilesThanTheFinishedOnesAreRefused) {
  write("in/a", "1\n");
  resume("in/*");
  news();
  checkpoint();
  write("in/b", "2\n");
  expect_refusal("and `path` is", "in/b");
  std::filesystem::remove(path("in/a"));
  expect_refusal("matches none of the files");
}

TEST_F(Resuming, OptionsThatChangeWhatAnOffsetMeansAreRefused) {
  read_some();
  reading.encoding = "utf8";
  resume("in/*");
  reading.encoding = "latin1";
  expect_refusal("`encoding` set to UTF-8");
  reading.format.syntax = kit::Syntax::csv;
  expect_refusal("`format`");
}

}  // namespace
}  // namespace gale::file
