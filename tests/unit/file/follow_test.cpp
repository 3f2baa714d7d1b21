#include "spout_tasks.hpp"

namespace gale::file {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Following : public SpoutTasks {
 protected:
  Following() { follows = true; }

  /// Returns once a file that is created next is younger than `name`, by the file system's clock.
  void outlive(const std::string& name) const {
    do {
      write(".clock", "x");
    } while (std::filesystem::last_write_time(path(".clock")) <=
             std::filesystem::last_write_time(path(name)));
  }
};

TEST_F(Following, WaitsForTheFileAndForTheEndOfEachLine) {
  start("log", 2);
  EXPECT_THAT(news(), IsEmpty());
  append("log", "a\nb");
  EXPECT_THAT(news(), ElementsAre("a"));
  EXPECT_THAT(news(1h), IsEmpty());
  append("log", "c\n");
  EXPECT_THAT(news(), ElementsAre("bc"));
}

TEST_F(Following, FindsAFileInAFolderThatCameLater) {
  start("sub/log");
  std::filesystem::create_directory(path("sub"));
  append("sub/log", "a\n");
  EXPECT_THAT(news(1s), ElementsAre("a"));
}

TEST_F(Following, DrainsARenamedFileFirstAndHearsItsLateWriter) {
  write("log", "a\n");
  start("log");
  EXPECT_THAT(news(), ElementsAre("a"));
  append("log", std::string(20000, 'b') + "\n");
  rename("log", "log.1");
  write("log", "c\n");
  EXPECT_THAT(news(), ElementsAre(std::string(20000, 'b'), "c"));
  EXPECT_THAT(news(1min), IsEmpty());
  append("log.1", "late\nunfinished");
  EXPECT_THAT(news(), ElementsAre("late"));
  EXPECT_THAT(news(1s), IsEmpty());
  EXPECT_THAT(news(5s), ElementsAre("unfinished"));
}

TEST_F(Following, StartsOverWhenAFileIsTruncatedOrRewritten) {
  write("log", "first\nhalf");
  start("log");
  EXPECT_THAT(news(), ElementsAre("first"));
  write("log", "b\n");
  EXPECT_THAT(news(), ElementsAre("half", "b"));
  write("log", "longer than before\n");
  EXPECT_THAT(news(), ElementsAre("longer than before"));
}

TEST_F(Following, AGlobTakesInNewFilesButNotRenamedOnesAgain) {
  start("log*", 3);
  for (int i = 0; i < 10; ++i) {
    write("log", std::to_string(i) + "\n");
    EXPECT_THAT(news(), ElementsAre(std::to_string(i)));
    rename("log", "log." + std::to_string(i));
    EXPECT_THAT(news(1s), IsEmpty());
  }
}

TEST_F(Following, ADamagedFileIsReportedOnce) {
  write("log", "\x1F\x8B not gzip after all");
  start("log");
  EXPECT_THAT(news(), ElementsAre(testing::HasSubstr("damaged")));
  EXPECT_THAT(news(1min), IsEmpty());
}

TEST_F(Following, EachCsvFileHasItsOwnHeader) {
  reading.format = {kit::Syntax::csv, {{"b"}}};
  write("log", "a,b\n");
  start("log");
  EXPECT_THAT(news(), IsEmpty());
  append("log", "1,2\n");
  EXPECT_THAT(news(), ElementsAre("2"));
  write("log", "b;a\n3;4\n");
  EXPECT_THAT(news(), ElementsAre("3"));
}

TEST_F(Following, GoesOnWhereItWasWithAnyNumberOfTasks) {
  for (const int count : {4, 7, 1, 3}) {
    Strings wanted;
    for (int file = 0; file < 9; ++file) {
      wanted.push_back(std::to_string(file) + " with " + std::to_string(count));
      append("log" + std::to_string(file), wanted.back() + "\n");
    }
    resume("log*", count);
    EXPECT_THAT(news(), testing::UnorderedElementsAreArray(wanted));
    const std::vector<Data> before = checkpoint();
    EXPECT_THAT(news(1s), IsEmpty());
    EXPECT_EQ(checkpoint(), before);
  }
}

TEST_F(Following, DrainsWhatWasRotatedWhileItWasDownInOrder) {
  write("log.1", "older\n");
  outlive("log.1");
  write("log", "a\nb");
  start("log");
  ASSERT_THAT(news(), ElementsAre("a"));
  checkpoint();
  append("log", "c\n");
  outlive("log");
  rename("log.1", "log.3");
  rename("log", "log.2");
  write("log.1", "d\n");
  write("log.4.gz", gzipped("older\n"));
  write("log", "e\n");
  resume("log");
  checkpoint();
  resume("log");
  EXPECT_THAT(news(), ElementsAre("bc", "d", "e"));

  news(1s);
  news(5min);
  EXPECT_EQ(checkpoint().at(0)["inputs"].size, 1);
}

TEST_F(Following, ReadsAFileThatCameAndWentBetweenTwoLooks) {
  write("log", "a\n");
  start("log");
  ASSERT_THAT(news(), ElementsAre("a"));
  outlive("log");
  rename("log", "log.2");
  write("log.1", "b\n");
  write("log", "c\n");
  EXPECT_THAT(news(), ElementsAre("b", "c"));
}

TEST_F(Following, DoesNotGoBackToARotatedFileThatIsOver) {
  write("log", "a\n");
  start("log");
  for (const char* next : {"log.2", "log.1"}) {
    news();
    outlive("log");
    rename("log", next);
    write("log", "b\n");
  }
  for (int minute = 0; minute < 8; ++minute) {
    append("log.2", "late\n");
    news(1min);
  }
  ASSERT_EQ(checkpoint().at(0)["inputs"].size, 2);
  resume("log");
  EXPECT_THAT(news(), IsEmpty());
}

TEST_F(Following, StartsOverInAFileThatWasTruncatedWhileItWasDown) {
  write("log", "a\nb\n");
  start("log");
  news();
  checkpoint();
  write("log", "c\nd\ne\n");
  resume("log");
  EXPECT_THAT(news(), ElementsAre("c", "d", "e"));
  EXPECT_THAT(host.logged, HasSubstr("log' was truncated or replaced"));
}

TEST_F(Following, GoesOnInTheCopyOfAFileThatWasTruncatedWhileItWasDown) {
  write("log", "a\n");
  start("log");
  news();
  outlive("log");
  rename("log", "log.1");
  write("log", "b\n");
  ASSERT_THAT(news(), ElementsAre("b"));
  checkpoint();
  append("log", "c\n");
  outlive("log");
  write("log.0", read("log"));
  write("log", "d\n");
  resume("log");
  EXPECT_THAT(news(), ElementsAre("c", "d"));
  EXPECT_THAT(host.logged, testing::Not(HasSubstr("lost")));
}

TEST_F(Following, AnOlderFileThatBeginsAlikeIsNoCopy) {
  write("log.1", "a\nold\n");
  outlive("log.1");
  write("log", "a\n");
  start("log");
  news();
  checkpoint();
  write("log", "b\n");
  resume("log");
  EXPECT_THAT(news(), ElementsAre("b"));
}

TEST_F(Following, AnotherPathIsRefusedUnlessItFindsAFileAgain) {
  write("log", "a\n");
  write("other", "b\n");
  start("log");
  news();
  checkpoint();
  for (const char* pattern : {"other", "typo"}) {
    EXPECT_THAT([&] { resume(pattern); }, testing::ThrowsMessage<Mismatch>(HasSubstr("`path` is")));
  }
  resume("{log,other}");
  EXPECT_THAT(news(), ElementsAre("b"));
}

TEST_F(Following, SaysWhatVanishedUnread) {
  write("log", "a\nhalf");
  start("log");
  news();
  checkpoint();
  std::filesystem::remove(path("log"));
  resume("log");
  EXPECT_THAT(host.logged, testing::ContainsRegex("log' was deleted.*at least 4 unread bytes"));
  EXPECT_TRUE(checkpoint().at(0).is_null());
}

}  // namespace
}  // namespace gale::file
