// `pace`: a slow bolt on a side branch, which holds its spouts back so that a small input takes many
// checkpoints. At each one that follows some input it emits `paced`, the number of those tuples.
#include <gale/plugin.hpp>
#include <thread>

namespace {

class Pace : public gale::Bolt {
 public:
  static void describe(gale::Description& d) {
    d.output({"paced"});
    d.option<std::int64_t>("rate", 1'000'000, "Tuples a second.").at_least(1);
  }
  explicit Pace(const gale::Context& c)
      : task_(c.task()),
        pause_(gale::Duration(std::chrono::seconds(step)) / c.option<std::int64_t>("rate")) {}

  void execute(const gale::Tuple& /*in*/, gale::Output& /*out*/) {
    if (++paced_ % step != 0) return;
    // A checkpoint that is asked for does not wait for the last one to reach the disk.
    task_.hurry_checkpoint();
    std::this_thread::sleep_for(pause_);
  }

  void checkpoint(gale::Output& out) {
    if (paced_ > 0) out.emit(std::exchange(paced_, 0));
  }

 private:
  static constexpr std::int64_t step = 10;

  gale::Task task_;
  gale::Duration pause_;
  std::int64_t paced_ = 0;
};

}  // namespace

GALE_PLUGIN(gale::bolt<Pace>("pace"))
