#include "frames.hpp"

#include <gmock/gmock.h>

#include <gale/errors.hpp>
#include <random>
#include <string>
#include <vector>

namespace gale::shell {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ShellFrames, MessagesSurviveAnyCutting) {
  const std::vector<std::string> sent{"{}", "{\n\"end\": 1,\n\"a\": \"\\nend\\n\"\n}", "{\nending\n}",
                                      "{" + std::string(300, 'x')};
  std::string stream;
  for (const std::string& message : sent) stream += message + "\nend\n\n";
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Frames frames;
    std::vector<std::string> received;
    for (std::size_t at = 0, size = 0; at < stream.size(); at += size) {
      size = 1 + random() % (1 + round);
      frames.append(stream.substr(at, size));
      while (const auto message = frames.next()) received.emplace_back(*message);
    }
    ASSERT_EQ(received, sent);
  }
}

TEST(ShellFrames, AStrayPrintIsQuotedWithoutWaitingForItsEnd) {
  Frames frames;
  frames.append("{}\nend\nhello there\n");
  EXPECT_EQ(frames.next(), "{}");
  EXPECT_THAT([&] { frames.next(); }, ThrowsMessage<Reject>(HasSubstr("printed \"hello there\"")));
}

TEST(ShellFrames, AnEndlessMessageIsRefusedAtTheLimit) {
  Frames frames;
  const std::string mebibyte(1 << 20, '{');
  for (std::size_t size = 0; size < max_message_bytes; size += mebibyte.size()) {
    frames.append(mebibyte);
    ASSERT_FALSE(frames.next());
  }
  frames.append(mebibyte);
  EXPECT_THAT([&] { frames.next(); }, ThrowsMessage<Reject>(HasSubstr("more than 64 MiB")));
}

TEST(ShellFrames, ExcerptsKeepCharactersWhole) {
  EXPECT_EQ(head_of("aéb", 2), "a");
  EXPECT_EQ(head_of("aéb", 9), "aéb");
  EXPECT_EQ(tail_of("aéb\n", 2), "b");
  EXPECT_EQ(tail_of(" \n", 2), "");
}

}  // namespace
}  // namespace gale::shell
