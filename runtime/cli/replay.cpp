#include "cli/replay.hpp"

#include <thread>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/invocation.hpp"
#include "cli/local_run.hpp"
#include "cli/saved_run.hpp"

namespace gale::cli {
namespace {

/// The caller holds the topology's lock.
void replay_alone(const os::Path& data_directory, Invocation invocation, letters::Replay& replay) {
  std::error_code error;
  std::filesystem::current_path(invocation.working_directory, error);
  if (error)
    throw UsageError("the topology ran in {}: {}", invocation.working_directory.string(), error.message());
  const topology::Layout layout(invocation.load().plan);
  const topology::Plan& plan = layout.plan();
  letters::refuse_unsaved_results(plan);
  const storage::TopologyDirectory directory(data_directory, plan.name, plan.checkpoint_folder);
  SavedRun saved(directory, plan, {.goes_on = true});
  replay.leave_out_unreplayable(layout);
  if (replay.records().empty()) return;

  os::StopSignals signals;
  storage::DeadLetterFolder letters(directory.dead_letters());
  const control::Start start = saved.begin();
  letters.request_replay(replay.records());
  const Outcome outcome = run_locally(layout, directory, start, signals, [] {});
  letters.request_replay({});
  if (!outcome.failure.empty()) throw Error("{}", outcome.failure);
}

/// Returns the topology's lock if the run ends before it is through with them.
std::optional<os::Descriptor> replay_live(const storage::TopologyDirectory& directory,
                                          const std::vector<Data>& records) {
  storage::DeadLetterFolder letters(directory.dead_letters());
  const std::string request = letters.request_replay(records);
  std::optional<os::Descriptor> lock;
  while (!letters.requested(request).empty() && !(lock = os::try_lock(directory.lock())))
    std::this_thread::sleep_for(200ms);
  letters.request_replay({});
  return lock;
}

}  // namespace

int replay_dead_letters(const os::Path& data_directory, const std::string& name,
                        const letters::Choice& choice) {
  const storage::TopologyDirectory directory(data_directory, name);
  storage::DeadLetterFolder folder(directory.dead_letters());
  letters::Replay replay(folder, choice, log::write);
  if (replay.records().empty()) return 0;

  const StoredTopology stored = StoredTopology::read(directory.topology());
  if (const auto last = read_last_directive(directory, name))
    replay.leave_out_earlier_runs(stored.plan, last->run);
  std::optional<os::Descriptor> lock = os::try_lock(directory.lock());
  if (!lock) {
    replay.leave_out_unreplayable(topology::Layout(stored.plan));
    lock = replay_live(directory, replay.records());
  }
  if (lock) replay_alone(data_directory, stored.invocation, replay);
  return replay.conclude() ? 0 : 3;
}

}  // namespace gale::cli
