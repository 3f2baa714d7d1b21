#include "cli/local_run.hpp"

#include <algorithm>

#include "base/log.hpp"
#include "cli/progress.hpp"
#include "coordination/local_store.hpp"
#include "storage/dead_letter_folder.hpp"
#include "supervisor/supervisor.hpp"

namespace gale::cli {
namespace {

/// Bounds a stop that is getting nowhere, as in an outage, since systemd sends only one signal.
class Drain {
 public:
  /// A held tuple can take the timeout to move, and a failed one its backoff.
  explicit Drain(Duration timeout) : patience_(std::max<Duration>(timeout, 10s) + 2s) {}

  /// Why to give up, or empty.
  std::string check(const supervisor::Supervisor& supervisor, Time now) {
    std::uint64_t moves = 1 + supervisor.directive().deaths_seen;
    for (const control::Counts& counts : supervisor.tally().figures().components)
      moves += counts.acked + counts.failed;
    if (std::exchange(moves_, moves) != moves) deadline_ = now + patience_;
    if (now < deadline_ || supervisor.directive().phase == control::Phase::exit) return "";
    const std::string outage = supervisor.tally().outage();
    return fmt::format("it was told to stop, but no tuple moved for {}s{}{}", patience_ / 1s,
                       outage.empty() ? "" : ": ", outage);
  }

 private:
  Duration patience_;
  std::uint64_t moves_ = 0;
  Time deadline_;
};

}  // namespace

Outcome run_locally(const topology::Layout& layout, const storage::TopologyDirectory& directory,
                    nimbus::Start start, os::StopSignals& signals, std::function<void()> on_running) {
  const topology::Plan& plan = layout.plan();
  const SteadyClock clock;
  coordination::LocalStore store(directory.records());
  nimbus::Nimbus nimbus(store);
  const storage::DeadLetterFolder letters(directory.dead_letters());
  start.replay = letters.latest_request();
  try {
    nimbus.submit(plan, start);
  } catch (const std::system_error& error) {
    return {.failure = error.what(), .components = std::vector<control::Counts>(plan.components.size())};
  }
  supervisor::Supervisor supervisor(layout, directory, store, clock);
  ProgressLine progress(plan, clock.now());

  std::optional<Drain> drain;
  std::string abandoned;
  try {
    while (abandoned.empty()) {
      if (signals.count() > 0 && !drain) {
        log::info("stopping: the tuples under way are being finished; a second signal stops at once");
        nimbus.stop(plan.name);
      }
      if ((signals.count() > 0 || supervisor.directive().stop) && !drain) drain.emplace(plan.timeout);
      nimbus.replay(plan.name, letters.latest_request());
      const std::uint64_t changes = store.changes();
      nimbus.step();
      const Time next = supervisor.step();
      if (supervisor.directive().has_run && on_running) std::exchange(on_running, nullptr)();
      if (supervisor.is_done()) break;

      std::vector<pollfd> descriptors = supervisor.descriptors();
      descriptors.push_back(os::readable(signals.descriptor()));
      const Time redraw = progress.update(supervisor.tally(), drain.has_value(), clock.now());
      if (store.changes() == changes) os::wait(descriptors, std::min(next, redraw));
      signals.collect();
      if (drain) abandoned = drain->check(supervisor, clock.now());
      if (signals.count() > 1) abandoned = "a second signal stopped it with tuples still under way";
    }
  } catch (const std::system_error& error) {
    abandoned = error.what();  // As on a full disk. The last checkpoint stands.
  }

  const auto workers = std::span(supervisor.observation().nodes).first(plan.workers);
  return {.failure = supervisor.failure().empty() ? abandoned : supervisor.failure(),
          .has_run = supervisor.directive().has_run || !abandoned.empty(),
          .complete = std::ranges::all_of(workers, &control::NodeState::complete),
          .resumable = supervisor.directive().checkpoint.epoch > 0 &&
                       std::ranges::any_of(plan.components,
                                           [](const auto& component) { return !component.states.empty(); }),
          .components = supervisor.tally().figures().components,
          .deaths = supervisor.directive().deaths_seen};
}

}  // namespace gale::cli
