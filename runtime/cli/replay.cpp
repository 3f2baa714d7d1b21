#include "cli/replay.hpp"

#include <set>
#include <thread>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/invocation.hpp"
#include "cli/local_run.hpp"
#include "cli/output.hpp"
#include "cli/saved_run.hpp"
#include "executor/replay_input.hpp"
#include "storage/dead_letter_folder.hpp"

namespace gale::cli {
namespace {

/// Takes out, and counts, those that have no place to enter.
std::size_t leave_out_unreplayable(const topology::Layout& layout, std::vector<Data>& records) {
  const std::size_t unread =
      std::erase_if(records, [](const Data& record) { return record["input"].is_null(); });
  const std::size_t stray =
      std::erase_if(records, [&](const Data& record) { return !executor::input_of(layout, record); });
  if (unread > 0) {
    log::warning(
        "left {} that a spout could not read, which is no tuple to replay; purge when the source is mended",
        counted(unread, "record"));
  }
  if (stray > 0)
    log::warning("left {} whose bolt no longer has that input with those fields",
                 counted(stray, "dead letter"));
  return unread + stray;
}

/// A run that started afresh may have read their input again, and then they would count twice.
std::size_t leave_out_earlier_runs(const storage::TopologyDirectory& directory, const std::string& name,
                                   std::vector<Data>& records) {
  const std::optional<control::Directive> last = read_last_directive(directory, name);
  if (!last) return 0;
  std::set<std::string> own;
  storage::DeadLetterFolder(directory.dead_letters(), last->run).for_each([&](Value record) {
    own.insert(storage::key_of(record));
  });
  const std::size_t earlier =
      std::erase_if(records, [&](const Data& record) { return !own.contains(storage::key_of(record)); });
  if (earlier > 0) {
    log::warning(
        "left {} of earlier runs, whose input the last run may have read again; purge, or replay by --id",
        counted(earlier, "dead letter"));
  }
  return earlier;
}

void refuse_unsaved_results(const topology::Plan& plan) {
  for (const topology::ComponentPlan& bolt : plan.components) {
    if (is_resumable(plan) || (!bolt.accumulates && !bolt.keeps_state())) continue;
    throw UsageError(
        "'{}' is not running, and what '{}' had gathered is not saved, so a replay would give wrong results",
        plan.name, bolt.id);
  }
}

/// The caller holds the topology's lock. Returns how many it left.
std::size_t replay_alone(const os::Path& data_directory, Invocation invocation, std::vector<Data>& records) {
  std::error_code error;
  std::filesystem::current_path(invocation.working_directory, error);
  if (error)
    throw UsageError("the topology ran in {}: {}", invocation.working_directory.string(), error.message());
  const topology::Layout layout(invocation.load().plan);
  const topology::Plan& plan = layout.plan();
  refuse_unsaved_results(plan);
  const storage::TopologyDirectory directory(data_directory, plan.name, plan.checkpoint_folder);
  SavedRun saved(directory, plan, {.replays_only = true});
  const std::size_t left = leave_out_unreplayable(layout, records);
  if (records.empty()) return left;

  os::StopSignals signals;
  storage::DeadLetterFolder letters(directory.dead_letters());
  nimbus::Start start = saved.begin();
  letters.request_replay(records);
  const Outcome outcome = run_locally(layout, directory, start, signals, [] {});
  letters.request_replay({});
  if (!outcome.failure.empty()) throw Error("{}", outcome.failure);
  return left;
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

/// What has become of the records, by the letters that are there now and were not `before`.
int report_replay(storage::DeadLetterFolder& letters, const std::vector<Data>& records,
                  const std::set<std::string>& before) {
  letters.tidy();
  std::size_t again = 0;
  std::size_t further = 0;
  std::size_t untried = 0;
  std::set<std::string> asked;
  for (const Data& record : records) asked.insert(storage::key_of(record));
  letters.for_each([&](Value record) {
    untried += asked.count(storage::key_of(record));
    if (!before.contains(storage::key_of(record))) ++(record["replays"].is_null() ? further : again);
  });
  if (untried > 0)
    throw Error("the replay was cut short, and {} of {} are left as they were", untried,
                counted(records.size(), "dead letter"));
  log::info("replayed {}: {} succeeded, {} failed again{}", counted(records.size(), "dead letter"),
            records.size() - std::min(again, records.size()), again,
            further > 0 ? fmt::format("; {} came meanwhile", counted(further, "new dead letter")) : "");
  return again + further > 0 ? 3 : 0;
}

}  // namespace

int replay_dead_letters(const os::Path& data_directory, const std::string& name, std::vector<Data> records,
                        bool named_by_id) {
  const storage::TopologyDirectory directory(data_directory, name);
  storage::DeadLetterFolder letters(directory.dead_letters());
  std::set<std::string> before;
  letters.for_each([&](Value record) { before.insert(storage::key_of(record)); });

  const StoredTopology stored = StoredTopology::read(directory.topology());
  const bool is_exact = stored.plan.guarantee == topology::Guarantee::exactly_once;
  std::size_t left = is_exact && !named_by_id ? leave_out_earlier_runs(directory, name, records) : 0;
  std::optional<os::Descriptor> lock = os::try_lock(directory.lock());
  if (!lock) {
    left += leave_out_unreplayable(topology::Layout(stored.plan), records);
    lock = replay_live(directory, records);
  }
  if (lock) left += replay_alone(data_directory, stored.invocation, records);
  const int status = report_replay(letters, records, before);
  return left > 0 ? 3 : status;
}

}  // namespace gale::cli
