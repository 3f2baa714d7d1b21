#include "cli/saved_run.hpp"

#include "base/error.hpp"
#include "base/log.hpp"
#include "control/messages.hpp"
#include "coordination/local_store.hpp"
#include "storage/dead_letter_folder.hpp"

namespace gale::cli {
namespace {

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

SavedRun::SavedRun(const storage::TopologyDirectory& directory, const topology::Plan& plan,
                   const director::Intent& intent)
    : directory_(directory),
      intent_(intent),
      resumption_({[&] { return read_last_directive(directory, plan.name); },
                   [&](const std::string& run) {
                     return std::make_unique<storage::BlobFolder>(directory.checkpoints() / run);
                   }},
                  plan, intent),
      outlook_(intent.fresh && std::filesystem::exists(directory.records())
                   ? "starting afresh, as --fresh says"
                   : resumption_.outlook()) {
  const auto& last = resumption_.last();
  if (!intent.goes_on || (resumption_.resumes() && (last->checkpoint.epoch > 0 || last->has_run))) return;
  if (std::ranges::none_of(plan.components, &topology::ComponentPlan::keeps_state)) return;
  throw UsageError("the state of '{}' is gone, since a new run was begun; replay once that has run",
                   plan.name);
}

control::Start SavedRun::begin() {
  if (intent_.fresh) set_everything_aside();
  if (!resumption_.resumes()) std::filesystem::remove_all(directory_.run_folder());
  os::make_private_directory(directory_.run_folder());
  if (resumption_.drops_state()) copy_everything_aside();
  try {
    if (!resumption_.resumes() && !intent_.goes_on)
      storage::DeadLetterFolder(directory_.dead_letters()).tidy_for_new_run();
  } catch (const Error& damage) {
    log::warning("{}", damage.what());
  }
  control::Start start = resumption_.begin();
  start.replays_only = intent_.goes_on;
  return start;
}

void SavedRun::forget_last_run() const {
  if (resumption_.last() && !resumption_.resumes())
    std::filesystem::remove_all(directory_.checkpoints() / resumption_.last()->run);
}

void SavedRun::keep_last_run(const std::string& name) const {
  if (!resumption_.last() || resumption_.resumes()) return;
  coordination::LocalStore(directory_.records())
      .set(coordination::directive_path(name), control::encode(*resumption_.last()),
           coordination::Lifetime::durable);
}

// The records go first: without them the rest is refused, and never taken for a checkpoint.
void SavedRun::set_everything_aside() {
  const std::string stamp = director::stamp_for_setting_aside();
  for (const os::Path& path : {directory_.records(), directory_.checkpoints(), directory_.run_folder()}) {
    if (os::names_in(path).empty()) continue;
    const os::Path aside = place_aside(path, stamp);
    os::move_durably(path, aside);
    if (path == directory_.checkpoints())
      log::info("the old checkpoint is set aside in {}", aside.parent_path().string());
  }
}

void SavedRun::copy_everything_aside() {
  const std::string stamp = director::stamp_for_setting_aside();
  const os::Path aside = place_aside(directory_.checkpoints(), stamp);
  constexpr auto as_links =
      std::filesystem::copy_options::recursive | std::filesystem::copy_options::create_hard_links;
  std::filesystem::copy(directory_.checkpoints(), aside, as_links);
  std::filesystem::copy(directory_.records(), place_aside(directory_.records(), stamp), as_links);
  // Plugins change these in place, so links would not keep them.
  std::filesystem::copy(directory_.run_folder(), place_aside(directory_.run_folder(), stamp),
                        std::filesystem::copy_options::recursive);
  log::info("the checkpoint with the dropped state is set aside in {}", aside.parent_path().string());
}

}  // namespace gale::cli
