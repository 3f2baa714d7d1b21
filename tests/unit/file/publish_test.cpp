#include "file/publisher.hpp"
#include "fixtures.hpp"
#include "size_limit.hpp"

namespace gale::file {
namespace {

class Publishing : public InFolder {
 protected:
  struct Writer {
    std::unique_ptr<Sink> sink;
    Publisher publisher;

    bool publish(std::uint32_t rank, std::uint64_t epoch, std::string_view bytes) {
      return publisher.publish({rank, epoch, bytes});
    }
  };

  Writer with(std::unique_ptr<Sink> sink, int index = 0, int tasks = 1, const std::string& id = "in") {
    Publisher publisher(Context(&host, facts(index, tasks, {}, id)), *sink);
    return {std::move(sink), std::move(publisher)};
  }
  Writer task(int index = 0, int tasks = 1, const std::string& id = "in") {
    return with(
        file_sink({path("out"), kit::Syntax::csv, header, path(".scratch")}, Descriptor(), Task(&host)),
        index, tasks, id);
  }

  /// The task of `rank` is killed when `survive` bytes of `records` are written.
  void die_publishing(std::uint32_t rank, std::size_t survive) {
    std::filesystem::remove_all(path(".run"));
    write("out", header);
    EXPECT_EXIT(
        {
          const SizeLimit limit(header.size() + survive, [](int) { ::raise(SIGKILL); });
          task().publish(rank, 5, records);
        },
        testing::KilledBySignal(SIGKILL), "");
    ASSERT_EQ(read("out"), header + records.substr(0, survive));
  }

  const std::string header = std::string(299, 'h') + "\n";  // so that a size limit spares the notes
  const std::string records = "a\n\"b\nb\"\na\n";
  Recorder host;
};

TEST_F(Publishing, ACommitThatComesAgainAddsNothing) {
  for (int life = 0; life < 2; ++life) {
    EXPECT_TRUE(task().publish(0, 1, "a\n"));
    EXPECT_TRUE(task().publish(1, 1, "a\n"));
    EXPECT_TRUE(task(0, 1, "other").publish(0, 1, "a\n"));
  }
  EXPECT_TRUE(task().publish(0, 2, "b\n"));
  EXPECT_EQ(read("out"), header + "a\na\na\nb\n");
  std::filesystem::remove(path("out"));
  EXPECT_TRUE(task().publish(0, 2, "b\n"));
  EXPECT_TRUE(task().publish(0, 3, "c\n"));
  EXPECT_EQ(read("out"), header + "c\n");
}

TEST_F(Publishing, AnInterruptedPublishIsCompletedBeforeAnyOther) {
  for (std::size_t survive = 0; survive < records.size(); ++survive) {
    die_publishing(1, survive);
    EXPECT_TRUE(task().publisher.is_interrupted());
    EXPECT_FALSE(task(0, 2).publish(0, 5, "a\n"));
    EXPECT_FALSE(task(0, 1, "other").publish(0, 5, "z\n"));
    EXPECT_TRUE(task(1, 2).publish(1, 5, records));
    EXPECT_FALSE(std::filesystem::exists(path(".out.gale")));
    EXPECT_TRUE(task(0, 2).publish(0, 5, "a\n"));
    EXPECT_EQ(read("out"), header + records + "a\n");
  }
}

TEST_F(Publishing, OneTaskMayGetTheInterruptedPublishAfterOthers) {
  die_publishing(2, 4);
  Writer only = task();
  EXPECT_TRUE(only.publish(0, 5, "x\n"));
  EXPECT_TRUE(only.publish(1, 5, "y\n"));
  EXPECT_TRUE(only.publish(2, 5, records));
  EXPECT_EQ(read("out"), header + records + "x\ny\n");
}

TEST_F(Publishing, ItIsCompletedInAFileThatWasRotatedAndRepeatedIfThatIsGone) {
  die_publishing(0, 4);
  rename("out", "out.1");
  EXPECT_TRUE(task().publish(0, 5, records));
  EXPECT_EQ(read("out.1"), header + records);
  EXPECT_EQ(read("out"), header);

  die_publishing(0, 4);
  std::filesystem::remove(path("out"));
  EXPECT_TRUE(task().publish(0, 5, records));
  EXPECT_EQ(read("out"), header + records);
}

TEST_F(Publishing, BlocksThatAPowerLossLeftEmptyAreFilled) {
  die_publishing(0, 3);
  append("out", std::string(3, '\0') + records.substr(6, 2));
  EXPECT_TRUE(task().publish(0, 5, records));
  EXPECT_EQ(read("out"), header + records);
}

TEST_F(Publishing, TheRestGoesBehindWhatAnotherRunHasWrittenSince) {
  die_publishing(0, 5);
  task().sink->write("foreign\n", {});
  EXPECT_TRUE(task().publish(0, 5, records));
  EXPECT_EQ(read("out"), header + "a\nforeign\n" + records.substr(2));
}

TEST_F(Publishing, AFullDiskIsAnOutageThatTakesNothingBack) {
  Writer writer = task();
  {
    const SizeLimit limit(header.size() + 4, SIG_IGN);
    EXPECT_THROW(writer.publish(0, 1, records), Unavailable);
    EXPECT_THROW(writer.publish(0, 1, records), Unavailable);
  }
  EXPECT_EQ(read("out"), header + records.substr(0, 4));
  EXPECT_TRUE(writer.publish(0, 1, records));
  EXPECT_EQ(read("out"), header + records);
}

TEST_F(Publishing, AWriterThatDiesWaitingForAPipeRepeatsNothing) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe2(ends.data(), O_NONBLOCK), 0);
  const Descriptor reading_end(ends[0]);
  const Descriptor writing_end(ends[1]);
  std::filesystem::create_directory(path(".scratch"));
  std::string many;
  for (int i = 0; i < 50000; ++i) many += std::to_string(i) + "\n";
  std::string got;
  for (int lives_after_the_end = 0; lives_after_the_end < 2;) {
    auto sink = stream_sink({"-", kit::Syntax::lines, "", path(".scratch")}, Descriptor(::dup(ends[1])),
                            writing_end.status(), Task(&host));
    if (with(std::move(sink)).publish(0, 1, many)) ++lives_after_the_end;
    std::string piece(many.size(), '\0');
    got.append(piece, 0, std::max<ssize_t>(::read(ends[0], piece.data(), piece.size()), 0));
  }
  EXPECT_TRUE(got == many);
}

}  // namespace
}  // namespace gale::file
