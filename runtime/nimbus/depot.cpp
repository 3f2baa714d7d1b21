#include "nimbus/depot.hpp"

#include "base/log.hpp"
#include "control/messages.hpp"
#include "storage/places.hpp"
#include "topology/layout.hpp"

namespace gale::nimbus {
namespace {

constexpr const char* plan_ending = ".plan";

}  // namespace

void Depot::keep(const std::string& package, std::string_view bytes, const topology::Plan& plan) {
  const auto blobs = storage::open(shelves_.packages());
  blobs->put(package, "", bytes);
  blobs->put(package + plan_ending, "", control::encode(plan));
  if (!plan.checkpoint_folder.empty()) cluster::put_mark(shelves_.state(plan), cluster::shared_mark);
}

void Depot::release(const std::string& package) {
  try {
    const auto blobs = storage::open(shelves_.packages());
    blobs->remove(package);
    blobs->remove(package + plan_ending);
  } catch (const std::exception& error) {
    log::warning("a package that nothing uses is left behind: {}", error.what());
  }
  const std::scoped_lock lock(plans_mutex_);
  plans_.erase(package);
}

topology::Plan Depot::plan_of(const std::string& package) {
  const std::scoped_lock lock(plans_mutex_);
  if (!plans_.contains(package))
    plans_.emplace(package, control::decode<topology::Plan>(
                                storage::open(shelves_.packages())->get(package + plan_ending)));
  return plans_.at(package);
}

std::shared_ptr<const std::string> Depot::bytes_of(const std::string& package) {
  const std::scoped_lock lock(held_mutex_);
  std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<const std::string> bytes = held_[package].lock();
  if (!bytes)
    held_[package] = bytes =
        std::make_shared<const std::string>(storage::open(shelves_.packages())->get(package));
  return bytes;
}

director::Resumption Depot::resumption(const topology::Plan& plan, const LastDirective& last,
                                       const director::Intent& intent) const {
  const auto directive = [&] {
    if (!last && cluster::has_mark(shelves_.topology(plan.name), cluster::has_run_mark))
      throw Error(
          "it has run before, and ZooKeeper has lost the record that says which of its checkpoints is the "
          "last");
    return last;
  };
  return {{directive, [&](const std::string& run) { return storage::open(shelves_.checkpoints(plan, run)); },
           false},
          plan,
          intent};
}

void Depot::check(const topology::Plan& plan, const LastDirective& last,
                  const director::Intent& intent) const {
  static_cast<void>(resumption(plan, last, intent));
}

control::Start Depot::begin(const topology::Plan& plan, const LastDirective& last,
                            const director::Intent& intent, std::string& outlook) const {
  director::Resumption resumed = resumption(plan, last, intent);
  outlook = intent.fresh && last ? "starting afresh, as --fresh says" : resumed.outlook();
  if (last && !last->checkpoint.manifest.empty() && (intent.fresh || resumed.drops_state())) {
    const auto aside =
        storage::open(shelves_.state(plan) / "set-aside" / director::stamp_for_setting_aside());
    aside->put("directive", "", control::encode(*last));
    // A fresh run has a folder of its own, and so leaves the old files where they are.
    const auto files = storage::open(shelves_.checkpoints(plan, last->run));
    for (const std::string& name : intent.fresh ? Names() : files->list())
      aside->put(name, "", files->get(name));
    outlook += fmt::format("; what is given up is set aside in {}", aside->place_of(""));
  }
  return resumed.begin();
}

void Depot::settle(const topology::Plan& plan, const LastDirective& last, const control::Start& start,
                   const director::Intent& intent) const {
  try {
    if (start.resumable) cluster::put_mark(shelves_.topology(plan.name), cluster::has_run_mark);
    if (!last || last->run == start.run) return;
    storage::open_letters(shelves_.dead_letters(plan.name)).tidy_for_new_run();
    const auto files = storage::open(shelves_.checkpoints(plan, last->run));
    for (const std::string& name : intent.fresh ? Names() : files->list()) files->remove(name);
  } catch (const std::exception& error) {
    log::warning("{}: what its last run left is not tidied: {}", plan.name, error.what());
  }
}

cluster::Version completed(cluster::Version version, const topology::Plan& plan) {
  const topology::Layout layout(shaped(plan, version, 1));
  version.workers = std::min(version.workers, layout.threads());
  version.executors = static_cast<std::uint32_t>(layout.executors().size());
  version.tasks = plan.components.back().first_task + plan.components.back().tasks - 1;
  version.timeout = plan.timeout;
  return version;
}

}  // namespace gale::nimbus
