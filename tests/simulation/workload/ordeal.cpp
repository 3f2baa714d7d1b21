#include "simulation/workload/ordeal.hpp"

#include "checkpoint/fit.hpp"
#include "simulation/workload/actors.hpp"
#include "simulation/workload/judge.hpp"

namespace gale::sim {
namespace {

using Cue = Mishap::Cue;

// Past these, it hangs or spins.
constexpr std::uint64_t most_events_in_a_run = 3'000'000;
constexpr std::size_t most_runs = 100;

Workload workload_for(std::uint64_t seed, topology::Guarantee guarantee) {
  Random random(~seed);
  return random_workload(random, guarantee);
}

/// A full disk stops a run, and so does a throw while a bolt finishes.
bool is_excused(std::string_view failure) {
  return failure.ends_with("No space left on device") || failure.ends_with("bad luck in a timer");
}

}  // namespace

Ordeal::Ordeal(std::uint64_t seed, topology::Guarantee guarantee)
    : world(workload_for(seed, guarantee), seed) {
  disk.before_change = [this](std::uint32_t node) { cue(Cue::disk_change, node); };
}

Ordeal::~Ordeal() {
  if (!clusters_.empty()) clusters_.back().kill_all();
}

void Ordeal::add_random_mishaps(std::uint32_t most) {
  using enum Mishap::Type;
  for (std::uint32_t left = random().between(1, most); left > 0; --left) {
    const auto type = random().pick(std::array{kill, kill, kill, kill, kill_all, kill_all, stop, stop,
                                               harm_frame, harm_frame, fill_disk, replay});
    const auto cue = static_cast<Cue>(random().below(world.workload.is_exact() ? 4 : 3));
    constexpr std::array longest_waits{11U, 7U, 5U, 3U};  // As powers of two, by cue.
    const std::uint32_t longest = 2U << random().below(longest_waits.at(static_cast<std::size_t>(cue)));
    mishaps.push_back({type, cue, random().below(longest)});
  }
}

void Ordeal::cue(Cue cue, std::optional<std::uint32_t> node) {
  if (mishaps.empty() || mishaps.front().cue != cue || mishaps.front().count-- > 0) return;
  const Mishap::Type type = mishaps.front().type;
  mishaps.pop_front();
  befall(type, node);
}

void Ordeal::befall(Mishap::Type type, std::optional<std::uint32_t> node) {
  Cluster& cluster = clusters_.back();
  switch (type) {
    case Mishap::Type::kill:
      cluster.kill(node && !random().one_in(4) ? *node : random().below(layouts_.back().nodes()));
      break;
    case Mishap::Type::kill_all: cluster.kill_all(); break;
    case Mishap::Type::stop: cluster.stop(); break;
    case Mishap::Type::harm_frame: harm_frame(); break;
    case Mishap::Type::fill_disk: disk.full = true; break;
    case Mishap::Type::replay:
      if (!world.workload.is_exact()) return;
      world.cured |= random().one_in(2);
      cluster.replay(request_ = disk.request_replay());
      break;
  }
}

void Ordeal::harm_frame() {
  using enum wire::Kind;
  Fault fault{.harm = static_cast<Harm>(random().below(5))};
  fault.kind =
      random().pick(std::array{epoch, epoch, epoch, marker, marker, batch, batch, credit, locate, located});
  fault.after = random().below(fault.kind == locate || fault.kind == located ? 1 : 12);
  if (fault.harm == Harm::delay) fault.delay = random().up_to(random().one_in(4) ? 8s : 100ms);
  clusters_.back().network().inject(fault);
}

void Ordeal::start(bool replays_only) {
  const topology::Layout& layout = layouts_.emplace_back(world.workload.plan);
  const auto saved = checkpoint::Archive(disk).manifest(checkpoint());
  for (const checkpoint::Misfit& misfit : misfits(*saved, checkpoint().published, layout.plan()))
    world.object(misfit.cause);
  disk.full = false;
  Cluster& cluster = clusters_.emplace_back(
      Surroundings{layout, world.scheduler, disk, std::bind_front(find_actor, std::ref(world))},
      control::Directive{.incarnation = last_.incarnation,
                         .checkpoint = checkpoint(),
                         .replay = request_,
                         .replays_only = replays_only});
  // Some process is slow to start.
  if (random().one_in(3))
    cluster.network().inject({Harm::delay, wire::Kind::epoch, false, 0, random().up_to(60ms)});
  cluster.network().tap([this, &cluster](std::uint32_t node, const wire::Frame& frame) {
    const bool is_whole = frame.bytes.size() >= sizeof(wire::Header);
    if (!cluster.is_over() && is_whole && wire::header_of(frame.bytes).kind == wire::Kind::epoch)
      cue(Cue::epoch_frame, node);
  });
}

void Ordeal::watch() {
  const Cluster& cluster = clusters_.back();
  std::uint64_t calls_to_publish = world.calls_to_publish;
  for (std::uint64_t events = 0; !cluster.is_over() && world.objection.empty(); ++events) {
    if (events == most_events_in_a_run || !world.scheduler.run_next()) world.object("a run never ends");
    const control::Checkpoint& committed = cluster.directive().checkpoint;
    if (committed.epoch != world.committed_epoch) judge_commit(world, disk, committed);
    if (std::exchange(calls_to_publish, world.calls_to_publish) != world.calls_to_publish)
      cue(Cue::call_to_publish);
    cue(Cue::event);
  }
}

bool Ordeal::run(bool replays_only) {
  if (clusters_.size() == most_runs) world.object("no run ever finishes");
  if (!world.objection.empty()) return false;
  start(replays_only);
  watch();
  Cluster& cluster = clusters_.back();
  cluster.kill_all();
  last_ = cluster.directive();
  if (!last_.failure.empty() && !is_excused(last_.failure)) world.object("a run failed: " + last_.failure);
  if (last_.phase != control::Phase::exit || !last_.failure.empty()) return false;
  judge_files(world, disk, checkpoint());
  if (!checkpoint().finished && !last_.stop && !replays_only) world.object("a run stopped unasked");
  return true;
}

void Ordeal::run_until_finished(bool replays_only) {
  while (world.objection.empty() && !(run(replays_only) && checkpoint().finished)) {
    if (!random().one_in(3)) rescale(world.workload.plan, random());
    if (!world.workload.is_exact() || disk.records.empty() || !random().one_in(4)) continue;
    request_ = disk.request_replay();
    run(true);
  }
}

testing::AssertionResult Ordeal::is_survived() {
  run_until_finished(false);
  judge_result(world, disk);
  if (world.workload.is_exact()) {
    mishaps.clear();
    world.cured = true;
    request_ = disk.request_replay();
    if (!disk.requested(request_).empty()) {
      add_random_mishaps(3);
      run_until_finished(true);
      mishaps.clear();
    }
    if (!disk.requested(disk.request_replay()).empty()) world.object("a replay left dead letters");
    rescale(world.workload.plan, random());
    world.audit.emplace();
    run(true);
    judge_result(world, disk);
  }
  if (world.objection.empty()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << world.objection << " (in run " << clusters_.size() << ")";
}

}  // namespace gale::sim
