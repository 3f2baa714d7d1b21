// `gale run`: prepares a local run, and tells how it went.
#include <fcntl.h>

#include <map>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/command.hpp"
#include "cli/local_run.hpp"
#include "cli/output.hpp"
#include "cli/summary.hpp"
#include "cli/topology_flags.hpp"
#include "os/stop_signals.hpp"
#include "storage/dead_letter_folder.hpp"
#include "topology/guarantee.hpp"

namespace gale::cli {
namespace {

/// What can be known to go wrong is found before anything runs.
template <class Prepare>
auto before_running(Prepare prepare) {
  try {
    return prepare();
  } catch (const std::system_error& error) {
    throw UsageError("{}", error.what());
  }
}

os::Descriptor lock_topology(const storage::TopologyDirectory& directory, const std::string& name) {
  os::make_private_directory(directory.root());
  std::optional<os::Descriptor> lock = os::try_lock(directory.lock());
  if (!lock) {
    throw UsageError("'{}' is already running in {}; give this run another name or --data-dir", name,
                     directory.root().parent_path().string());
  }
  return std::move(*lock);
}

/// A worker that dies takes its last second of counts with it, but what it stored is exact.
void recount_dead_letters(const topology::Plan& plan, const os::Path& folder, const std::string& run_id,
                          std::vector<control::Counts>& components) {
  std::map<std::string, std::uint64_t> stored;
  storage::DeadLetterFolder(folder, run_id).for_each([&](Value letter) {
    ++stored[std::string(letter["component"].text())];
  });
  for (std::size_t i = 0; i < components.size(); ++i)
    components[i].dead_lettered = stored[plan.components[i].id];
}

int conclude_run(const Arguments& arguments, const topology::Plan& plan, const Outcome& outcome,
                 Duration took) {
  const Totals totals = totals_of(plan, outcome.components);
  std::string figures = fmt::format("{:.2f}s: {} acked, {}, {}", std::chrono::duration<double>(took).count(),
                                    counted(totals.acked, "tuple"), counted(totals.failures, "failure"),
                                    counted(totals.dead_letters, "dead letter"));
  if (totals.dead_letters > 0) {
    const auto folder = arguments.value("data-dir");
    figures +=
        fmt::format(" (see: gale dead-letters list {}{})", plan.name, folder ? " --data-dir " + *folder : "");
  }
  if (outcome.deaths > 0)
    figures += fmt::format(", {} of a worker or acker", counted(outcome.deaths, "death"));
  const bool is_finished = outcome.complete && outcome.failure.empty();
  const char* const ending = outcome.resumable && !is_finished ? "; the next run resumes it" : "";
  if (!outcome.failure.empty()) {
    log::error("{}", outcome.failure);
    log::error("{} failed after {}{}", plan.name, figures, ending);
    return 1;
  }
  log::info("{} {} {}{}", plan.name, outcome.complete ? "finished in" : "stopped after", figures, ending);
  return outcome.complete && totals.dead_letters > 0 ? 3 : 0;
}

int run_topology(const Arguments& arguments) {
  const Time start = SteadyClock().now();
  const LoadedTopology loaded = load_topology(arguments);
  os::StopSignals signals;
  os::allow_many_descriptors();
  print_notes(loaded.notes);
  const topology::Layout layout(loaded.plan);
  const topology::Plan& plan = layout.plan();
  const storage::TopologyDirectory directory(loaded.data_directory, plan.name, plan.checkpoint_folder);
  const os::Descriptor lock = before_running([&] { return lock_topology(directory, plan.name); });
  const os::Descriptor summary = before_running([&] {
    return loaded.summary ? os::open_file(*loaded.summary, O_WRONLY | O_CREAT | O_APPEND) : os::Descriptor();
  });

  SavedRun saved(directory, plan, loaded.intent);
  log::info("running {}: {} on {}", plan.name, counted(layout.executors().size(), "executor"),
            counted(plan.workers, "worker"));
  for (const std::string& line : topology::guarantee_lines(plan)) log::info("{}", line);
  if (!saved.outlook().empty()) log::info("{}", saved.outlook());
  const control::Start beginning = before_running([&] { return saved.begin(); });
  Outcome outcome = run_locally(layout, directory, beginning, signals, [&] {
    StoredTopology{loaded.invocation, plan}.write(directory.topology());
    saved.forget_last_run();
  });
  if (!outcome.has_run) before_running([&] { saved.keep_last_run(plan.name); });
  if (!outcome.has_run && !outcome.failure.empty()) throw UsageError("{}", outcome.failure);
  recount_dead_letters(plan, directory.dead_letters(), beginning.run, outcome.components);
  if (loaded.summary) {
    // Only now is an earlier summary replaced, and /dev/stdout is added to.
    const bool replaces = std::filesystem::is_regular_file(*loaded.summary) &&
                          !loaded.summary->string().starts_with("/dev/std");
    if (replaces) std::filesystem::resize_file(*loaded.summary, 0);
    os::write_all(summary.get(), summary_json(plan, outcome.components),
                  "cannot write " + loaded.summary->string());
  }
  return conclude_run(arguments, plan, outcome, SteadyClock().now() - start);
}

}  // namespace

Command run_command() {
  return {
      .name = "run",
      .operands = {"FILE"},
      .summary = "Run a topology on this machine.",
      .details =
          R"(Starts the workers and ackers, replaces any that die, and exits when the input is over. Data goes to
standard output; logs and progress go to standard error. The first SIGINT or SIGTERM stops the
spouts, finishes the tuples under way and saves; a second stops at once. A run that did not reach
the end of its input, for whatever reason, is resumed by the next of that name.

Exit status: 0 done or stopped cleanly; 1 failed while running; 2 bad usage or topology, and nothing
was run; 3 done, with new dead letters.

Example:
  gale run topologies/wordcount.yaml --set input=book.txt -c topology.workers=2)",
      .flags = topology_flags(),
      .run = run_topology};
}

}  // namespace gale::cli
