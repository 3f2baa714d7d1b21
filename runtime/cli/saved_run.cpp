#include "cli/saved_run.hpp"

#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "checkpoint/fit.hpp"
#include "control/messages.hpp"
#include "coordination/local_store.hpp"
#include "os/random.hpp"
#include "storage/dead_letter_folder.hpp"
#include "topology/spelling.hpp"

namespace gale::cli {
namespace {

bool is_over(const control::Directive& last) {
  return !last.resumable || (last.checkpoint.finished && last.checkpoint.published);
}

std::string stamp_for_setting_aside() {
  return absl::FormatTime("%Y%m%dT%H%M%E6SZ", absl::Now(), absl::UTCTimeZone());
}

/// Beside where it is, so that it stays on its file system.
os::Path place_aside(const os::Path& path, const std::string& stamp) {
  const os::Path folder = path.parent_path() / "set-aside" / stamp;
  os::make_private_directory(folder);
  return folder / path.filename();
}

}  // namespace

std::optional<control::Directive> read_last_directive(const storage::TopologyDirectory& directory,
                                                      const std::string& name) {
  const auto record = coordination::LocalStore(directory.records()).get(coordination::directive_path(name));
  const std::string file = (directory.records() / coordination::directive_path(name)).string() + ".record";
  if (record) {
    control::Directive directive;
    try {
      directive = control::decode<control::Directive>(record->text);
    } catch (const std::exception& error) {
      throw Error("{}: {}", file, error.what());
    }
    if (directive.run.empty()) throw Error("{} is damaged: it is another kind of record", file);
    return directive;
  }
  if (os::names_in(directory.checkpoints()).empty()) return std::nullopt;
  throw Error("{} is missing, which says which checkpoint in {} is the last", file,
              directory.checkpoints().string());
}

SavedRun::SavedRun(const storage::TopologyDirectory& directory, const topology::Plan& plan, Intent intent)
    : directory_(directory), intent_(std::move(intent)) {
  if (intent_.fresh) {
    if (std::filesystem::exists(directory.records())) outlook_ = "starting afresh, as --fresh says";
    return;
  }
  try {
    examine(plan);
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception& error) {
    throw UsageError("'{}' cannot resume: {}; put that right, or use --fresh to start over", plan.name,
                     error.what());
  }
}

void SavedRun::examine(const topology::Plan& plan) {
  last_ = read_last_directive(directory_, plan.name);
  resumes_ = last_ && (!is_over(*last_) || (intent_.replays_only && last_->resumable));
  if (resumes_) check_checkpoint(plan);
  if (intent_.replays_only) check_state_for_replay(plan);
  for (const std::string& id : intent_.dropped) {
    Names known;
    for (const topology::ComponentPlan& component : plan.components) known.push_back(component.id);
    if (std::ranges::find(known, id) != known.end()) continue;
    throw UsageError("--drop-state: there is no component {}{}", topology::quote(id),
                     topology::suggestion(id, known, "the components are"));
  }
  if (!last_) return;

  const control::Checkpoint& checkpoint = last_->checkpoint;
  if (!resumes_) {
    if (checkpoint.finished || last_->has_run) {
      outlook_ = fmt::format("starting afresh, since the last run {}",
                             checkpoint.finished ? "finished" : "saved nothing");
    }
  } else if (checkpoint.finished) {
    outlook_ =
        fmt::format("resuming from checkpoint {}, at the end of the input, to publish it; no input is read",
                    checkpoint.epoch);
  } else if (std::ranges::all_of(plan.components,
                                 [](const auto& component) { return component.states.empty(); })) {
    if (last_->has_run) outlook_ = "resuming with nothing saved, since no spout has a position";
  } else if (checkpoint.epoch > 0) {
    outlook_ = fmt::format("resuming from checkpoint {}; --fresh would start over", checkpoint.epoch);
  } else if (last_->has_run) {
    outlook_ = "resuming from the start, since the last run ended before its first checkpoint";
  }
}

void SavedRun::check_state_for_replay(const topology::Plan& plan) const {
  if (resumes_ && (last_->checkpoint.epoch > 0 || last_->has_run)) return;
  if (std::ranges::none_of(plan.components, &topology::ComponentPlan::keeps_state)) return;
  throw UsageError("the state of '{}' is gone, since a new run was begun; replay once that has run",
                   plan.name);
}

void SavedRun::check_checkpoint(const topology::Plan& plan) {
  storage::BlobFolder blobs(directory_.checkpoints() / last_->run);
  checkpoint::Archive archive(blobs);
  checkpoint::Manifest manifest = *archive.manifest(last_->checkpoint);
  const auto is_dropped = [&](const checkpoint::ComponentRecord& saved) {
    return std::erase(intent_.dropped, saved.id) > 0;
  };
  if (std::erase_if(manifest.components, is_dropped) > 0) without_dropped_ = manifest;

  const std::vector<checkpoint::Part> parts = manifest.parts();
  if (!is_resumable(plan)) {
    resumes_ = false;
    if (parts.empty()) return;
    throw UsageError(
        "'{}' has an unfinished run, whose checkpoint would be dropped, since the topology now takes "
        "none; use --fresh to start over",
        plan.name);
  }
  Names faults;
  for (const checkpoint::Misfit& misfit : misfits(manifest, last_->checkpoint.published, plan)) {
    faults.push_back(topology::presentable(misfit.cause) + "; " + checkpoint::ways_out(misfit.component));
  }
  if (!faults.empty()) throw UsageError("{}", absl::StrJoin(faults, "\n"));
  for (const checkpoint::Part& part : parts) static_cast<void>(archive.read(part));
}

nimbus::Start SavedRun::begin() {
  if (resumes_) {
    os::make_private_directory(directory_.run_folder());
    if (without_dropped_) drop_state();
    return {.run = last_->run, .checkpoint = last_->checkpoint, .replays_only = intent_.replays_only};
  }
  if (intent_.fresh) set_everything_aside();
  std::filesystem::remove_all(directory_.run_folder());
  os::make_private_directory(directory_.run_folder());
  try {
    if (!intent_.replays_only) storage::DeadLetterFolder(directory_.dead_letters()).tidy_for_new_run();
  } catch (const Error& damage) {
    log::warning("{}", damage.what());
  }
  return {.run = fmt::format("{:016x}", os::random_bits()), .replays_only = intent_.replays_only};
}

void SavedRun::forget_last_run() const {
  if (last_ && !resumes_) std::filesystem::remove_all(directory_.checkpoints() / last_->run);
}

void SavedRun::keep_last_run(const std::string& name) const {
  if (!last_ || resumes_) return;
  coordination::LocalStore(directory_.records())
      .set(coordination::directive_path(name), control::encode(*last_), coordination::Lifetime::durable);
}

// The records go first: without them the rest is refused, and never taken for a checkpoint.
void SavedRun::set_everything_aside() {
  const std::string stamp = stamp_for_setting_aside();
  for (const os::Path& path : {directory_.records(), directory_.checkpoints(), directory_.run_folder()}) {
    if (os::names_in(path).empty()) continue;
    const os::Path aside = place_aside(path, stamp);
    os::move_durably(path, aside);
    if (path == directory_.checkpoints())
      log::info("the old checkpoint is set aside in {}", aside.parent_path().string());
  }
}

void SavedRun::drop_state() {
  const std::string stamp = stamp_for_setting_aside();
  const os::Path aside = place_aside(directory_.checkpoints(), stamp);
  constexpr auto as_links =
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::create_hard_links;
  std::filesystem::copy(directory_.checkpoints(), aside, as_links);
  std::filesystem::copy(directory_.records(), place_aside(directory_.records(), stamp), as_links);
  // Plugins change these in place, so links would not keep them.
  std::filesystem::copy(directory_.run_folder(), place_aside(directory_.run_folder(), stamp),
                        std::filesystem::copy_options::recursive);
  log::info("the checkpoint with the dropped state is set aside in {}", aside.parent_path().string());

  storage::BlobFolder blobs(directory_.checkpoints() / last_->run);
  control::Checkpoint& checkpoint = last_->checkpoint;
  const control::Checkpoint written = checkpoint::Archive(blobs).write_manifest(
      {last_->incarnation, checkpoint.epoch}, *without_dropped_, stamp + ".manifest");
  checkpoint.manifest = written.manifest;
  checkpoint.checksum = written.checksum;
}

}  // namespace gale::cli
