#include <fcntl.h>

#include <random>

#include "fixtures.hpp"

namespace gale::file {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Reader : public InFolder {
 protected:
  std::unique_ptr<FileReader> open(Share share = {}, Progress earlier = {}) {
    auto bytes = std::make_unique<FileBytes>(Descriptor(::open(path("in").c_str(), O_RDONLY)), false);
    return std::make_unique<FileReader>(reading, "in", std::move(bytes), share, std::move(earlier));
  }
  Strings read_file(Share share = {}) { return host.drain(*open(share)); }

  /// Reads in lives of 1 to 7 tasks, each of which stops after a few steps, and saves its progress.
  Strings read_in_lives(std::mt19937& random) {
    const std::uint64_t stripe_bytes = 1 + (random() % 100);
    SpoutOutput out(&host, {});
    Bookmark saved;
    for (bool ended = false; !ended;) {
      ended = true;
      Bookmark next;
      const auto tasks = static_cast<std::uint32_t>(1 + (random() % 7));
      for (std::uint32_t rank = 0; rank < tasks; ++rank) {
        const auto reader = open({rank, tasks, stripe_bytes}, saved.progress);
        std::size_t steps = random() % 4 == 0 ? 1000 : random() % 12;
        while (steps > 0 && (reader->emit_next(out) || reader->fill() != FileReader::Fill::ended)) --steps;
        ended = ended && steps > 0;
        next.merge(Bookmark::from(Bookmark{.progress = reader->progress()}.to_data()));
      }
      saved = next;
    }
    std::ranges::sort(host.records);
    return std::exchange(host.records, {});
  }

  /// What `tasks` tasks read between them, sorted.
  Strings read_shared(std::uint32_t tasks, std::uint64_t stripe_bytes) {
    Strings all;
    for (std::uint32_t rank = 0; rank < tasks; ++rank) {
      std::ranges::move(read_file({rank, tasks, stripe_bytes}), std::back_inserter(all));
    }
    std::ranges::sort(all);
    return all;
  }

  /// Sends `bytes` through a pipe one at a time.
  Strings read_trickle(std::string_view bytes) {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe(ends.data()), 0);
    FileReader reader(reading, "-", std::make_unique<StreamBytes>(Descriptor(ends[0])));
    Strings all;
    for (std::size_t i = 0; i <= bytes.size(); ++i) {
      EXPECT_GE(i < bytes.size() ? ::write(ends[1], &bytes[i], 1) : ::close(ends[1]), 0);
      std::ranges::move(host.drain(reader), std::back_inserter(all));
    }
    return all;
  }

  Reading reading;
  Recorder host;
};

TEST_F(Reader, TasksReadEachLineExactlyOnce) {
  std::mt19937 random(4);
  for (int round = 0; round < 300; ++round) {
    Strings lines;
    std::string text = round % 3 == 0 ? "\uFEFF" : "";
    for (std::size_t n = random() % 30; n > 0; --n) {
      lines.push_back(random() % 5 == 0 ? "" : std::to_string(n) + std::string(random() % 60, 'x') + "é");
      const bool unterminated = n == 1 && !lines.back().empty() && round % 2 == 0;
      text += lines.back() + (unterminated ? "" : random() % 2 == 0 ? "\n" : "\r\n");
    }
    if (round % 7 == 0) {
      std::erase(text, '\r');
      std::ranges::replace(text, '\n', '\r');
    }
    write("in", text);
    std::ranges::sort(lines);
    ASSERT_EQ(read_shared(1 + (round % 5), 1 + (random() % 100)), lines) << text;
    ASSERT_EQ(read_in_lives(random), lines) << text;
    write("in", gzipped(text));
    ASSERT_EQ(read_in_lives(random), lines) << text;
  }
}

TEST_F(Reader, TasksReadEachCsvRowExactlyOnceThoughCellsLookLikeRows) {
  std::mt19937 random(5);
  reading.format = {kit::Syntax::csv, {{"b"}}};
  for (int round = 0; round < 50; ++round) {
    Strings cells;
    std::string text = "Title\na,b\n";
    for (int n = 0; n < 30; ++n) {
      cells.push_back(std::to_string(n) + (random() % 2 == 0 ? "\n1,2\n3,4\n" : ""));
      text += "0,\"" + cells.back() + "\"\n";
    }
    write("in", text);
    std::ranges::sort(cells);
    ASSERT_EQ(read_shared(2 + (round % 3), 1 + (random() % 100)), cells);
    ASSERT_EQ(read_in_lives(random), cells);
  }
}

TEST_F(Reader, AnOversizeLineIsDiscardedByOneTask) {
  write("in", "a\n" + std::string(kit::max_record_bytes + 300000, 'x') + "\nz\n");
  EXPECT_THAT(read_shared(3, 1U << 20U), ElementsAre("a", HasSubstr("16 MiB"), "z"));
}

TEST_F(Reader, ThePlaceIsTheLineOrAfterAJumpTheOffset) {
  write("in", "a\nbbbbbb\nc\ndddddd\ne\nff\ng\n");
  const std::string name = path("in");
  FileReader reader(reading, name,
                    std::make_unique<FileBytes>(Descriptor(::open(name.c_str(), O_RDONLY)), false),
                    {0, 2, 9});
  ASSERT_THAT(host.drain(reader), ElementsAre("a", "bbbbbb", "e", "ff", "g"));
  EXPECT_EQ(reading.places.source(host.ids[1])["line"], Value(2));
  for (const auto& [index, offset] : {std::pair{4, 23}, {2, 18}, {3, 20}, {4, 23}}) {
    EXPECT_EQ(reading.places.source(host.ids[index])["offset"], Value(offset));
  }
  EXPECT_EQ(host.ids[4], host.ids[2] + 2);
}

TEST_F(Reader, AResumeSeeksAndKnowsTheHeaderTheDecimalMarkAndTheLine) {
  reading.format = {kit::Syntax::csv, {{"n", kit::FieldType::real}}};
  std::string text = "Title\nx;n\na;0,5\n";
  for (int i = 0; i < 100000; ++i) text += "a;1\n";
  write("in", text);
  const auto first = open();
  ASSERT_EQ(host.drain(*first).size(), 100001);
  // If the middle were read again, it would have other lines.
  write("in", text.replace(200000, 4, "\n\n\n\n") + "a;1,250\n");
  EXPECT_THAT(host.drain(*open({}, first->progress())), ElementsAre("1.25"));
  EXPECT_EQ(reading.places.source(host.ids.back())["line"], Value(100004));
}

TEST_F(Reader, ALastLineThatHasGrownComesAgainWhole) {
  write("in", "a\nb");
  const auto first = open();
  ASSERT_THAT(host.drain(*first), ElementsAre("a", "b"));
  write("in", "a\nb\nc\n");
  EXPECT_THAT(host.drain(*open({}, first->progress())), ElementsAre("c"));
  write("in", "a\nbb\nc\n");
  EXPECT_THAT(host.drain(*open({}, first->progress())), ElementsAre("bb", "c"));
}

TEST_F(Reader, DecodesWhereverTheBytesAreCutAndInOneTaskOnly) {
  const std::string utf16 = "\xFF\xFE\xE9\0\r\0\n\0\x3D\xD8\x00\xDE"s;
  for (const std::string& bytes : {"\uFEFFé\n😀"s, utf16, "\xFE\xFF\0\xE9\0\n\xD8\x3D\xDE\x00"s,
                                   "\xFF\xFE\0\0\xE9\0\0\0\n\0\0\0\0\xF6\x01\0"s, gzipped(utf16),
                                   gzipped("é") + gzipped("") + gzipped("\n😀") + "\0\0"s}) {
    write("in", bytes);
    EXPECT_THAT(read_trickle(bytes), ElementsAre("é", "😀"));
    EXPECT_THAT(read_shared(3, 2), ElementsAre("é", "😀"));
  }
}

TEST_F(Reader, WhatIsInvalidInItsEncodingSpoilsOneLine) {
  reading.encoding = "windows-1252";
  EXPECT_THAT(read_trickle("\x80\n\x81\nz"), ElementsAre("€", HasSubstr("`encoding`"), "z"));
  EXPECT_THAT(read_trickle("\xFF\xFE\x00\xDC\n\0z\0\n\0z"s),
              ElementsAre(HasSubstr("discarded"), "z", HasSubstr("discarded")));
}

TEST_F(Reader, DamagedGzipGivesItsWholeLinesAndSaysWhereItStopped) {
  const std::string packed = gzipped("a\nb\nunfinished");
  write("in", packed.substr(0, packed.size() - 8));
  EXPECT_THAT(read_file(), ElementsAre("a", "b", HasSubstr("cut short")));
  EXPECT_EQ(reading.places.source(host.ids.back())["line"], Value(3));
  write("in", gzipped("a\n") + "junk");
  const auto reader = open();
  EXPECT_THAT(host.drain(*reader), ElementsAre("a", HasSubstr("damaged")));
  EXPECT_THAT(host.drain(*open({}, reader->progress())), IsEmpty());
}

TEST_F(Reader, GzipThatIsEnteredInTheMiddleIsStillChecked) {
  std::string text;
  for (int i = 0; i < 70000; ++i) text += std::to_string(i) + std::string(100, 'x') + "\n";
  std::string packed = gzipped(text);
  write("in", packed);
  const auto first = open();
  ASSERT_EQ(host.drain(*first).size(), 70000);
  ASSERT_EQ(first->progress().entrances.size(), 1);
  EXPECT_THAT(host.drain(*open({}, first->progress())), IsEmpty());
  ++packed[packed.size() - 6];
  write("in", packed);
  EXPECT_THAT(host.drain(*open({}, first->progress())), ElementsAre(HasSubstr("incorrect data check")));
  EXPECT_EQ(reading.places.source(host.ids.back())["line"], Value(70001));
}

TEST_F(Reader, AnEmptyInputHasNoRecords) { EXPECT_THAT(read_trickle(""), IsEmpty()); }

TEST(Places, ASlotIsUsedAgainOnlyOnceItsRecordsAreCommitted) {
  Places places;
  const Places::Slot first = places.open({"first"});
  places.position_taken();
  places.close(first);
  places.committed();
  EXPECT_NE(places.open({"second"}), first);
  EXPECT_EQ(places.source(Places::id_of(first, 7))["file"], Value("first"));
  places.position_taken();
  places.committed();
  EXPECT_EQ(places.open({"third"}), first);
}

}  // namespace
}  // namespace gale::file
