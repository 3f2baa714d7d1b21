#include "file/sink.hpp"

#include "fixtures.hpp"
#include "size_limit.hpp"

namespace gale::file {
namespace {

using kit::Syntax;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Sinks : public InFolder {
 protected:
  std::unique_ptr<Sink> to_file(Syntax syntax = Syntax::lines, const std::string& header = "") {
    return file_sink({path("out"), syntax, header, path("")}, Descriptor(), Task(&host));
  }

  /// A process is killed when it has written `survive` bytes of `records` behind `padding`.
  void die_writing(Syntax syntax, const std::string& records, std::size_t survive) {
    write("out", padding);
    EXPECT_EXIT(
        {
          const SizeLimit limit(padding.size() + survive, [](int) { ::raise(SIGKILL); });
          to_file(syntax)->write(records, {});
        },
        testing::KilledBySignal(SIGKILL), "");
    ASSERT_EQ(read("out"), padding + records.substr(0, survive));
  }

  std::unique_ptr<Sink> to_pipe(const std::string& header = "") {
    if (!reading_end) {
      std::array<int, 2> ends{};
      EXPECT_EQ(::pipe(ends.data()), 0);
      reading_end = Descriptor(ends[0]);
      writing_end = Descriptor(ends[1]);
      ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    }
    return stream_sink({"-", Syntax::lines, header, path("")}, Descriptor(::dup(writing_end.get())),
                       writing_end.status(), Task(&host));
  }
  [[nodiscard]] std::string read_pipe() const {
    std::string bytes(1U << 20U, '\0');
    bytes.resize(std::max<ssize_t>(::read(reading_end.get(), bytes.data(), bytes.size()), 0));
    return bytes;
  }
  static bool write_one(Sink& sink, const std::string& record) {
    return sink.write(record, std::array{record.size()});
  }

  const std::string padding = std::string(199, 'p') + "\n";  // so that a size limit spares the ledger
  Recorder host;
  Descriptor reading_end;
  Descriptor writing_end;
};

TEST_F(Sinks, ATornRecordIsRemovedByTheNextWriter) {
  for (std::size_t survive = 0; survive < 8; ++survive) {
    die_writing(Syntax::lines, "one\ntwo\n", survive);
    to_file()->write("new\n", {});
    EXPECT_EQ(read("out"), padding + (survive < 4 ? "" : "one\n") + "new\n");
  }
}

TEST_F(Sinks, AWriterThatLivedThroughAnothersDeathRepairsToo) {
  const auto survivor = to_file(Syntax::csv);
  survivor->write({}, {});
  die_writing(Syntax::csv, "1,x\n2,\"y\nz\"\n", 9);
  survivor->write("3,w\n", {});
  EXPECT_EQ(read("out"), padding + "1,x\n3,w\n");
}

TEST_F(Sinks, AUsersLastLineWithoutNewlineIsKept) {
  write("out", "mine");
  to_file()->write("new\n", {});
  EXPECT_EQ(read("out"), "mine\nnew\n");

  die_writing(Syntax::lines, "one\ntwo\n", 6);
  write("out", padding + "mine");
  to_file()->write("new\n", {});
  EXPECT_EQ(read("out"), padding + "mine\nnew\n");
}

TEST_F(Sinks, NothingIsLeftBesideTheOutput) {
  auto first = to_file();
  auto second = to_file();
  first->write("a\n", {});
  second->write("b\n", {});
  first.reset();
  second->write("c\n", {});
  second.reset();
  EXPECT_EQ(read("out"), "a\nb\nc\n");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(path("")), {}), 1);
}

TEST_F(Sinks, AFullDiskIsAnOutageThatLeavesNoPartOfTheBatch) {
  write("out", padding);
  const auto sink = to_file();
  {
    const SizeLimit limit(padding.size() + 6, SIG_IGN);
    EXPECT_THROW(sink->write("one\ntwo\n", {}), Unavailable);
  }
  EXPECT_EQ(read("out"), padding);
  sink->write("one\ntwo\n", {});
  EXPECT_EQ(read("out"), padding + "one\ntwo\n");
}

TEST_F(Sinks, AHeaderIsWrittenOnceAndMustMatch) {
  write("out", "\uFEFF\"a\",\"b\"\r\n");
  to_file(Syntax::csv, "a,b\n")->write("1,2\n", {});
  EXPECT_THAT([&] { to_file(Syntax::csv, "b,a\n")->write("2,1\n", {}); },
              ThrowsMessage<Fatal>(HasSubstr("has the header")));
  EXPECT_EQ(read("out"), "\uFEFF\"a\",\"b\"\r\n1,2\n");
}

TEST_F(Sinks, AMovedFileIsFollowedByANewOne) {
  const auto sink = to_file(Syntax::csv, "a\n");
  sink->write("1\n", {});
  std::filesystem::rename(path("out"), path("old"));
  sink->write("2\n", {});
  EXPECT_EQ(read("old"), "a\n1\n");
  EXPECT_EQ(read("out"), "a\n2\n");
}

TEST_F(Sinks, ARecordLargerThanThePipeIsNotInterleaved) {
  const auto first = to_pipe("head\n");
  const auto second = to_pipe("head\n");
  const std::string large = std::string(3U << 20U, 'x') + "\n";
  std::string got;
  while (!write_one(*first, large)) {
    got += read_pipe();
    ASSERT_FALSE(write_one(*second, "small\n"));
  }
  got += read_pipe();
  ASSERT_TRUE(write_one(*second, "small\n"));
  EXPECT_TRUE(got + read_pipe() == "head\n" + large + "small\n");
}

TEST_F(Sinks, APipeThatFillsUpHoldsOnlyWholeRecords) {
  std::string records;
  std::vector<std::size_t> ends;
  while (records.size() < 3U << 20U)
    ends.push_back(records.append(ends.size() % 900, 'x').append("\n").size());
  const auto sink = to_pipe();
  std::string got;
  while (!sink->write(records, ends)) {
    got += read_pipe();
    ASSERT_TRUE(got.ends_with('\n'));
  }
  EXPECT_TRUE(got + read_pipe() == records);
}

TEST_F(Sinks, ALineThatADeadWriterLeftInAPipeIsEndedFirst) {
  ASSERT_FALSE(write_one(*to_pipe(), std::string(3U << 20U, 'x') + "\n"));
  ASSERT_FALSE(read_pipe().empty());
  ASSERT_TRUE(write_one(*to_pipe(), "next\n"));
  EXPECT_EQ(read_pipe(), "\nnext\n");
}

}  // namespace
}  // namespace gale::file
