// Ways to stop a copy in the middle.
#pragma once

#include <fcntl.h>

#include <csignal>

#include "copying.hpp"

namespace gale::test {

class Resuming : public Copying {
 protected:
  static constexpr const char* exactly_once =
      "topology.guarantee: exactly-once, topology.checkpoint.interval.ms: 10";
  static constexpr const char* at_least_once =
      "topology.guarantee: at-least-once, topology.checkpoint.interval.ms: 10";
  static constexpr const char* to_out = "options: {path: out, format: lines}";

  [[nodiscard]] Launch with_failure_points(int input = -1) const {
    return {{"GALE_FAILURE_POINTS=" + (box / "points").string()}, input};
  }
  void arm(const std::string& point, std::size_t passes = 0) const {
    std::filesystem::remove(box / ("points/" + point + ".reached"));
    box.write("armed", std::string(passes, 'x'));
    std::filesystem::create_directory(box / "points");
    std::filesystem::rename(box / "armed", box / "points" / point);
  }
  /// Waits for a process to halt there, and kills it; first `run`, if given.
  void kill_at(const std::string& point, const Gale* run = nullptr) const {
    const std::string note = "points/" + point + ".reached";
    ASSERT_TRUE(eventually([&] { return box.read(note).ends_with('\n'); })) << point;
    if (run != nullptr) run->signal(SIGKILL);
    ::kill(std::stoi(box.read(note)), SIGKILL);
  }

  [[nodiscard]] bool shows(const std::string& text) const {
    return eventually([&] { return box.read("out") == text; });
  }
  static void interrupt(Gale& gale) {
    gale.signal(SIGINT);
    const Result result = gale.wait();
    EXPECT_EQ(result.status, 0) << result.err;
  }
};

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    EXPECT_EQ(::pipe2(ends.data(), O_CLOEXEC), 0);
    from = os::Descriptor(ends[0]);
    to = os::Descriptor(ends[1]);
  }
  void send(std::string_view text) const {
    EXPECT_EQ(::write(to.get(), text.data(), text.size()), std::ssize(text));
  }

  os::Descriptor from;
  os::Descriptor to;
};

}  // namespace gale::test
