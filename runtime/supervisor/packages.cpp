#include "supervisor/packages.hpp"

#include "cluster/keys.hpp"
#include "cluster/package.hpp"
#include "storage/places.hpp"

namespace gale::supervisor {

std::optional<topology::Plan> Packages::plan_of(const std::string& package) {
  const auto [entry, is_new] = plans_.try_emplace(package);
  if (is_new) {
    const auto job =
        std::make_shared<std::packaged_task<topology::Plan()>>([this, package] { return fetch(package); });
    entry->second = job->get_future();
    background_.post([this, job] {
      (*job)();
      doorbell_.ring();
    });
  }
  if (entry->second.wait_for(0s) != std::future_status::ready) return std::nullopt;
  try {
    return entry->second.get();
  } catch (const std::exception&) {
    plans_.erase(entry);
    throw;
  }
}

void Packages::keep_only(const std::set<std::string>& packages) {
  static_cast<void>(doorbell_.answer());
  if (std::exchange(kept_, packages) == packages) return;
  std::erase_if(plans_, [&](const auto& entry) { return !packages.contains(entry.first); });
  background_.post([this, packages] {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
      if (!packages.contains(entry.path().filename())) std::filesystem::remove_all(entry, ignored);
    }
  });
}

topology::Plan Packages::fetch(const std::string& package) const {
  const os::Path folder = folder_ / package;
  if (!std::filesystem::exists(folder)) {
    control::Place place = shelves_.packages();
    place.waits = true;
    const auto blobs = storage::open(place);
    std::string bytes;
    try {
      bytes = blobs->get(package);
    } catch (const std::system_error& error) {
      if (!storage::is_missing(error)) throw;
      throw Error("the package {} is missing", blobs->place_of(package));
    }
    if (cluster::sha256(bytes) != package)
      throw Error("{} is not the package that was submitted", blobs->place_of(package));
    cluster::unpack(bytes, folder);
  }
  topology::Plan plan = cluster::plan_at(folder);
  if (!plan.checkpoint_folder.empty() && !cluster::has_mark(shelves_.state(plan), cluster::shared_mark)) {
    throw Error(
        "'topology.checkpoint.url' is {}, which this host does not share with Nimbus; checkpoints there "
        "would be lost with the host, so leave the key out, or mount one folder on all",
        plan.checkpoint_folder);
  }
  return plan;
}

}  // namespace gale::supervisor
