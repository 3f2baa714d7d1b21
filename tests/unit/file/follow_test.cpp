#include "file/schedule.hpp"
#include "fixtures.hpp"

namespace gale::file {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Following : public InFolder {
 protected:
  void start(const std::string& pattern, int tasks = 1) {
    for (int task = 1; task <= tasks; ++task) {
      const Data facts =
          Data::map({{"options", Data::map({{"path", path(pattern)}})},
                     {"component", "in"},
                     {"task", task},
                     {"tasks", tasks},
                     {"components", Data::map({{"in", Data::map({{"first_task", 1}, {"tasks", tasks}})}})}});
      schedules.push_back(follow(Context(&host, facts), reading));
      schedules.back()->start();
    }
  }

  /// Runs each task until it waits. The clock stands still unless `later` moves it.
  Strings news(Duration later = {}) {
    host.clock += later;
    SpoutOutput out(&host, {});
    for (const auto& schedule : schedules) {
      schedule->poll();
      for (auto turn = schedule->take_turn(); turn.next == Next::more; turn = schedule->take_turn()) {
        while (turn.reader != nullptr && turn.reader->emit_next(out)) {
        }
      }
    }
    return std::exchange(host.records, {});
  }

  void rename(const std::string& from, const std::string& to) {
    std::filesystem::rename(path(from), path(to));
  }

  Recorder host;
  Reading reading;
  std::vector<std::unique_ptr<Schedule>> schedules;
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

}  // namespace
}  // namespace gale::file
