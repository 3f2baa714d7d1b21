// The components that checkpoints are measured with.
#pragma once

#include <gale/plugin.hpp>
#include <random>
#include <thread>

namespace bench {

/// Emits each of `keys` keys once, as fast as they are taken, and then `rate` random ones a second.
/// It logs when each phase begins.
class Keys : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"key"}).position("emitted");
    d.required<std::int64_t>("keys", "How many there are.").at_least(1);
    d.required<std::int64_t>("rate", "Changes per second.").at_least(1);
  }
  explicit Keys(const gale::Context& c)
      : task_(c.task()),
        keys_(c.option<std::int64_t>("keys")),
        gap_(gale::Duration(std::chrono::seconds(1)) / c.option<std::int64_t>("rate")) {
    for (const gale::Data& saved : gale::saved_positions(c)) emitted_ = saved.integer();
  }

  void activate() { task_.log(GALE_INFO, "running"); }
  [[nodiscard]] gale::Data position() const { return emitted_; }

  gale::Next next(gale::SpoutOutput& out) {
    std::int64_t key = emitted_;
    if (emitted_ >= keys_) {
      const gale::Time now = task_.now();
      if (due_ == gale::Time()) {
        task_.log(GALE_INFO, "loaded");
        due_ = now;
      }
      if (now < due_) {
        task_.wake_at(due_ + std::chrono::milliseconds(1));
        return gale::Next::waiting;
      }
      due_ += gap_;
      key = static_cast<std::int64_t>(random_() % keys_);
    }
    out.emit("user-" + std::to_string(key));
    ++emitted_;
    return gale::Next::more;
  }

 private:
  gale::Task task_;
  std::int64_t keys_;
  gale::Duration gap_;
  std::int64_t emitted_ = 0;
  gale::Time due_;
  std::mt19937_64 random_{std::random_device()()};
};

/// Takes 10 ms over each tuple.
class Slow : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.output({"key"}); }
  static void execute(const gale::Tuple& in, gale::Output& out) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    out.emit_values(in.values());
  }
};

}  // namespace bench
