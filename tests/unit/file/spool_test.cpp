#include <random>

#include "spout_tasks.hpp"

namespace gale::file {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Spooling : public SpoutTasks {
 protected:
  /// A new `gale run`, with a new pipe.
  void new_pipe() {
    std::array<int, 2> ends{};
    ASSERT_EQ(::pipe(ends.data()), 0);
    ASSERT_GE(::dup2(ends[0], reading_end.get()), 0);
    ::close(ends[0]);
    writing_end = Descriptor(ends[1]);
    resume(reading_end.alias());
  }
  void restart_worker() { start(reading_end.alias()); }

  /// Returns what is emitted meanwhile.
  Strings send(std::string_view bytes) {
    Strings all = news();
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, 30000);
      EXPECT_TRUE(writing_end.write(piece));
      bytes.remove_prefix(piece.size());
      std::ranges::move(news(), std::back_inserter(all));
    }
    return all;
  }
  Strings end_pipe() {
    writing_end = Descriptor();
    Strings all = news();
    std::ranges::move(news(std::chrono::seconds(1)), std::back_inserter(all));
    return all;
  }

  [[nodiscard]] std::uintmax_t spooled() const {
    std::uintmax_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path(".run"))) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
  }

  Descriptor reading_end{::open("/dev/null", O_RDONLY)};
  Descriptor writing_end;
};

TEST_F(Spooling, AWorkerReadsAgainOnlyWhatWasNotCommitted) {
  new_pipe();
  checkpoint();
  EXPECT_THAT(send("a\n"), ElementsAre("a"));
  restart_worker();
  EXPECT_THAT(send("b\nhal"), ElementsAre("a", "b"));
  checkpoint();
  EXPECT_THAT(send("f\n"), ElementsAre("half"));
  restart_worker();
  EXPECT_THAT(send("c"), ElementsAre("half"));
  EXPECT_THAT(end_pipe(), ElementsAre("c"));
  checkpoint();
  restart_worker();
  EXPECT_THAT(news(), IsEmpty());
}

TEST_F(Spooling, ANewPipeWithOtherDataFollowsTheSpooledRest) {
  new_pipe();
  send("a\n");
  checkpoint();
  send("b\n");
  new_pipe();
  EXPECT_THAT(send("a\n"), ElementsAre("b"));
  EXPECT_THAT(send("c\n"), ElementsAre("a", "c"));
  checkpoint();
  new_pipe();
  EXPECT_THAT(send("a\n"), IsEmpty());
  EXPECT_THAT(end_pipe(), ElementsAre("a"));
}

TEST_F(Spooling, WhatIsCommittedIsFreedAndStillRecognised) {
  const std::string text = joined(numbered(0, 200000));
  new_pipe();
  send(text);
  checkpoint();
  EXPECT_LT(spooled(), text.size() / 2);
  send("x\n");

  new_pipe();
  EXPECT_THAT(send(text.substr(0, 9000000)), ElementsAre("x"));
  new_pipe();
  end_pipe();
  new_pipe();
  EXPECT_THAT(send(text.substr(0, 9000000)), ElementsAre("x"));
  restart_worker();
  EXPECT_THAT(send(text.substr(9000000) + "x\ny\n"), ElementsAre("x", "y"));
  EXPECT_THAT(host.logged, HasSubstr("repeats the 20000002 bytes"));
  checkpoint();
  EXPECT_LT(spooled(), text.size() / 2);

  new_pipe();
  std::string changed = text;
  changed[9000050] = '!';
  EXPECT_EQ(send(changed).size(), 200000);
}

TEST_F(Spooling, AWriterThatIsInterruptedWithTheRunLeavesNoHalfLineAndNoRepeat) {
  new_pipe();
  EXPECT_THAT(send("a\nb\nhal"), ElementsAre("a", "b"));
  for (int run = 0; run < 2; ++run) {
    writing_end = Descriptor();
    EXPECT_THAT(news(), IsEmpty());
    checkpoint();
    new_pipe();
    EXPECT_THAT(send("a\n"), IsEmpty());
  }
  EXPECT_THAT(send("b\nhalf\n"), ElementsAre("half"));
}

TEST_F(Spooling, OneLineOverAndOverIsNeverTakenForARepeat) {
  new_pipe();
  send("y\ny\n");
  checkpoint();
  new_pipe();
  EXPECT_THAT(send("y\ny\ny\n"), ElementsAre("y", "y", "y"));
}

TEST_F(Spooling, EachPipeHasItsOwnCsvHeader) {
  reading.format = {kit::Syntax::csv, {{"b"}}};
  for (const std::string text : {"a,b\n1,2\n", "a,b\n3,4\n", "c;a;b\n5;6;7\n"}) {
    new_pipe();
    EXPECT_THAT(send(text), ElementsAre(text.substr(text.size() - 2, 1)));
    checkpoint();
  }
}

TEST_F(Spooling, TheTornEndOfAnOldPipeIsOneDeadLetter) {
  new_pipe();
  send("one\nthr");
  checkpoint();
  new_pipe();
  EXPECT_THAT(send("alpha\n"), ElementsAre(HasSubstr("broke off"), "alpha"));
  restart_worker();
  EXPECT_THAT(news(), ElementsAre(HasSubstr("broke off"), "alpha"));
  checkpoint();
  restart_worker();
  EXPECT_THAT(send("beta\n"), ElementsAre("beta"));
}

TEST_F(Spooling, ACsvRowThatIsTornWithinQuotesIsOneDeadLetter) {
  reading.format = {kit::Syntax::csv, {{"a"}}};
  new_pipe();
  send("a,b\n1,2\n3,\"x\n4,y\n5");
  new_pipe();
  EXPECT_THAT(send("b,a\n6,7\n"), ElementsAre("1", HasSubstr("broke off"), "7"));
}

TEST_F(Spooling, APipeThatEndedKeepsItsLastRecord) {
  new_pipe();
  send("one\nlast");
  ASSERT_THAT(end_pipe(), ElementsAre("last"));
  new_pipe();
  EXPECT_THAT(send("alpha\n"), ElementsAre("one", "last", "alpha"));
}

TEST_F(Spooling, AnEmptyPipeDoesNotMakeARecordOfATornEnd) {
  new_pipe();
  send("one\nthr");
  checkpoint();
  new_pipe();
  EXPECT_THAT(end_pipe(), ElementsAre(HasSubstr("broke off")));
  checkpoint();
  new_pipe();
  EXPECT_THAT(send("one\nthree\n"), ElementsAre("three"));
}

TEST_F(Spooling, EachPipeIsGzipOrNotByItself) {
  const Strings lines = numbered(0, 5000);
  const std::string packed = gzipped(joined(lines));
  new_pipe();
  EXPECT_THAT(lines, testing::IsSupersetOf({send(packed.substr(0, packed.size() / 2)).back()}));
  checkpoint();
  new_pipe();
  EXPECT_THAT(send(gzipped("x\ny\n")), ElementsAre(HasSubstr("broke off"), "x", "y"));
  checkpoint();
  new_pipe();
  EXPECT_THAT(send("plain\n"), ElementsAre("plain"));
  new_pipe();
  EXPECT_THAT(send(gzipped("z\n")), ElementsAre("plain", "z"));
}

TEST_F(Spooling, WhatAnEarlierRunLeftUnreadIsAnnounced) {
  new_pipe();
  send("a\n");
  new_pipe();
  EXPECT_THAT(host.logged, testing::ContainsRegex("first reading 2 bytes.*--fresh"));
  send("bb\n");
  checkpoint();
  host.logged.clear();
  new_pipe();
  send("cccc\n");
  restart_worker();
  EXPECT_THAT(host.logged, testing::Not(HasSubstr("first reading")));
  new_pipe();
  EXPECT_THAT(host.logged, HasSubstr("first reading 5 bytes"));
}

TEST_F(Spooling, DecodedInputIsFreedTooAndEnteredInTheMiddle) {
  std::mt19937 random(2);
  Strings lines(3000, std::string(6000, ' '));
  for (std::string& line : lines)
    std::ranges::generate(line, [&] { return static_cast<char>('0' + (random() % 75)); });
  const std::string text = joined(lines);
  const std::string packed = gzipped(text) + gzipped("last\n");
  lines.emplace_back("last");
  for (const auto& [encoding, bytes] :
       {std::pair{"UTF-8", packed}, {"latin1", packed}, {"latin1", text + "last\n"}}) {
    reading.encoding = encoding;
    positions.clear();
    new_pipe();
    Strings all;
    for (std::size_t at = 0; at < bytes.size(); at += 3000001) {
      std::ranges::move(send(std::string_view(bytes).substr(at, 3000001)), std::back_inserter(all));
      checkpoint();
      restart_worker();
    }
    EXPECT_THAT(end_pipe(), IsEmpty());
    EXPECT_TRUE(all == lines) << encoding;
    EXPECT_LT(spooled(), bytes.size() - 4000000);
  }
}

TEST_F(Spooling, ADroppedPositionTakesTheSpoolWithIt) {
  new_pipe();
  send("a\n");
  checkpoint();
  positions.clear();
  new_pipe();
  EXPECT_THAT(send("b\n"), ElementsAre("b"));
  EXPECT_THAT(host.logged, HasSubstr("set-aside has a copy"));
}

}  // namespace
}  // namespace gale::file
