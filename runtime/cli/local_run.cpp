#include "cli/local_run.hpp"

#include <algorithm>
#include <numeric>

#include "base/log.hpp"
#include "cli/progress.hpp"
#include "coordination/local_store.hpp"
#include "crew/crew.hpp"
#include "director/director.hpp"
#include "os/random.hpp"
#include "storage/dead_letter_folder.hpp"

namespace gale::cli {
namespace {

/// Bounds a stop that is getting nowhere, as in an outage, since systemd sends only one signal.
class Drain {
 public:
  /// A held tuple can take the timeout to move, and a failed one its backoff.
  explicit Drain(Duration timeout) : patience_(std::max<Duration>(timeout, 10s) + 2s) {}

  /// Why to give up, or empty.
  std::string check(const crew::Crew& crew, Time now) {
    std::uint64_t moves = 1 + crew.directive().deaths_seen;
    for (const control::Counts& counts : crew.tally().figures().components)
      moves += counts.acked + counts.failed;
    if (std::exchange(moves_, moves) != moves) deadline_ = now + patience_;
    if (now < deadline_ || crew.directive().phase == control::Phase::exit) return "";
    const std::string outage = crew.tally().outage();
    return fmt::format("it was told to stop, but no tuple moved for {}s{}{}", patience_ / 1s,
                       outage.empty() ? "" : ": ", outage);
  }

 private:
  Duration patience_;
  std::uint64_t moves_ = 0;
  Time deadline_;
};

/// For measuring what links between hosts cost. Unlike the others, `tcp` is open to other users.
control::Links links_from_environment() {
  const char* const variable = ::secure_getenv("GALE_LINKS");
  const std::string_view links = variable != nullptr ? variable : "";
  if (links != "tcp" && links != "curve") return {};
  return {.address = "127.0.0.1", .key = links == "curve" ? transport::curve_key_of(os::random_key()) : ""};
}

crew::Site whole_site(const topology::Layout& layout, const storage::TopologyDirectory& directory,
                      const std::string& run) {
  crew::Site site{.nodes = std::vector<std::uint32_t>(layout.nodes()),
                  .common = {.run_id = run,
                             .links = links_from_environment(),
                             .workers_here = layout.plan().workers,
                             .dead_letters = {directory.dead_letters()},
                             .checkpoints = {directory.checkpoints() / run},
                             .run_folder = directory.run_folder(),
                             .scratch = directory.work() / "scratch"},
                  .work = directory.work()};
  std::iota(site.nodes.begin(), site.nodes.end(), 0);
  return site;
}

Outcome outcome_of(const topology::Plan& plan, const crew::Crew& crew, const std::string& abandoned) {
  const auto workers = std::span(crew.observation().nodes).first(plan.workers);
  const bool saves =
      std::ranges::any_of(plan.components, [](const auto& component) { return !component.states.empty(); });
  return {.failure = crew.failure().empty() ? abandoned : crew.failure(),
          .has_run = crew.directive().has_run || !abandoned.empty(),
          .complete = std::ranges::all_of(workers, &control::NodeState::complete),
          .resumable = crew.directive().checkpoint.epoch > 0 && saves,
          .components = crew.tally().figures().components,
          .deaths = crew.directive().deaths_seen};
}

}  // namespace

Outcome run_locally(const topology::Layout& layout, const storage::TopologyDirectory& directory,
                    control::Start start, os::StopSignals& signals, std::function<void()> on_running) {
  const topology::Plan& plan = layout.plan();
  const SteadyClock clock;
  coordination::LocalStore store(directory.records());
  director::Director director(store, plan.name);
  const storage::DeadLetterFolder letters(directory.dead_letters());
  start.replay = letters.latest_request();
  try {
    director.begin(start);
  } catch (const std::system_error& error) {
    return {.failure = error.what(), .components = std::vector<control::Counts>(plan.components.size())};
  }
  crew::clear_away(directory.work());
  crew::Crew crew(layout, whole_site(layout, directory, start.run), clock);
  ProgressLine progress(plan, clock.now());

  std::optional<Drain> drain;
  std::string abandoned;
  try {
    while (abandoned.empty()) {
      if (signals.count() > 0 && !drain)
        log::info("stopping: the tuples under way are being finished; a second signal stops at once");
      if ((signals.count() > 0 || crew.directive().stop) && !drain) drain.emplace(plan.timeout);
      crew.follow(*director.current());
      const Time next = crew.step();
      if (crew.directive().has_run && on_running) std::exchange(on_running, nullptr)();
      if (crew.observation().closed) break;
      const std::uint64_t changes = store.changes();
      const control::Desire desire{signals.count() > 0, letters.latest_request()};
      for (const std::string& event : director.direct(start.generation, layout, desire, crew.observation()))
        log::warning("{}", event);

      std::vector<pollfd> descriptors = crew.descriptors();
      descriptors.push_back(os::readable(signals.descriptor()));
      const Time redraw = progress.update(crew.tally(), drain.has_value(), clock.now());
      if (store.changes() == changes) os::wait(descriptors, std::min(next, redraw));
      signals.collect();
      if (drain) abandoned = drain->check(crew, clock.now());
      if (signals.count() > 1) abandoned = "a second signal stopped it with tuples still under way";
    }
  } catch (const std::system_error& error) {
    abandoned = error.what();  // As on a full disk. The last checkpoint stands.
  }

  return outcome_of(plan, crew, abandoned);
}

}  // namespace gale::cli
