#include <fcntl.h>
#include <zlib.h>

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
  Strings read_file(Share share = {}) {
    FileReader reader(reading, "in", Descriptor(::open(path("in").c_str(), O_RDONLY)), FileReader::Kind::file,
                      share);
    return host.drain(reader);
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
    FileReader reader(reading, "-", Descriptor(ends[0]), FileReader::Kind::stream);
    Strings all;
    for (std::size_t i = 0; i <= bytes.size(); ++i) {
      EXPECT_GE(i < bytes.size() ? ::write(ends[1], &bytes[i], 1) : ::close(ends[1]), 0);
      std::ranges::move(host.drain(reader), std::back_inserter(all));
    }
    return all;
  }

  std::string gzipped(const std::string& text) {
    gzFile file = gzopen(path("packed").c_str(), "w");
    gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
    gzclose(file);
    return read("packed");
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
  }
}

TEST_F(Reader, AnOversizeLineIsDiscardedByOneTask) {
  write("in", "a\n" + std::string(kit::max_record_bytes + 300000, 'x') + "\nz\n");
  EXPECT_THAT(read_shared(3, 1U << 20U), ElementsAre("a", HasSubstr("16 MiB"), "z"));
}

TEST_F(Reader, ThePlaceIsTheLineOrAfterAJumpTheOffset) {
  write("in", "aaa\nbbb\nccc\n");
  EXPECT_THAT(read_file({0, 2, 4}), ElementsAre("aaa", "ccc"));
  EXPECT_EQ(kit::to_json(reading.places.source(host.ids[0])), R"({"file":"in","line":1})");
  EXPECT_EQ(kit::to_json(reading.places.source(host.ids[1])), R"({"file":"in","offset":8})");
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
  EXPECT_THAT(read_file(), ElementsAre("a", HasSubstr("damaged")));
}

TEST_F(Reader, AnEmptyInputHasNoRecords) { EXPECT_THAT(read_trickle(""), IsEmpty()); }

TEST(Places, ASlotIsUsedAgainOnlyOnceNothingIsPending) {
  Places places;
  const Places::Slot first = places.open("first");
  const Id pending = places.at_line(first, 7);
  places.close(first);
  EXPECT_NE(places.open("second"), first);
  EXPECT_EQ(places.source(pending)["file"], Value("first"));
  places.settle(pending);
  EXPECT_EQ(places.open("third"), first);
}

}  // namespace
}  // namespace gale::file
