// A fixture that kills a run's processes at random.
#pragma once

#include <thread>

#include "plugins/trial.hpp"
#include "simulation/simulator/random.hpp"

namespace gale::test {

class Harried : public Trial {
 protected:
  /// Kills any process up to `kills` times, mostly once the file `out` has grown, and then the one that is
  /// about to commit the end. `start_run` starts `gale`, and again after each of its deaths.
  void finish_amid_kills(const std::function<void()>& start_run, int kills) {
    // Held there, no run can finish unseen, and have the next start afresh.
    arm("prepared-last");
    start_run();
    for (int kill = 1; kill <= kills; ++kill) {
      const std::string victim = random.pick(Words{"worker 0", "worker 1", "acker 0", "acker 1", "gale"});
      await([&, before = output_size(), at_once = random.one_in(4)] {
        return is_at_the_end() || (process_of("worker 0") != 0 && (at_once || output_size() > before));
      });
      std::this_thread::sleep_for(random.up_to(40ms));
      if (is_at_the_end()) break;
      RecordProperty("kills_before_the_end", kill);
      if (victim == "gale") {
        kill_gale();
        start_run();
      } else {
        kill_if_there(process_of(victim));
      }
    }
    ASSERT_TRUE(eventually([&] { return !gale->is_running() || box.read(end_mark).ends_with('\n'); }));
    if (gale->is_running()) kill_if_there(std::stoi(box.read(end_mark)));
    finish();
  }

  sim::Random random{1};

 private:
  static constexpr const char* end_mark = "points/prepared-last.reached";

  [[nodiscard]] bool is_at_the_end() const { return std::filesystem::exists(box / end_mark); }
  [[nodiscard]] std::uintmax_t output_size() const {
    return std::filesystem::exists(box / "out") ? std::filesystem::file_size(box / "out") : 0;
  }
  /// Gale may have ended it, in recovering from the kill before.
  void kill_if_there(pid_t process) const {
    if (std::ranges::count(gale->processes(), process) > 0) ::kill(process, SIGKILL);
  }
};

}  // namespace gale::test
