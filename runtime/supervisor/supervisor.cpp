#include "supervisor/supervisor.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include "cluster/keys.hpp"
#include "cluster/log_file.hpp"
#include "storage/places.hpp"

namespace gale::supervisor {
namespace {

namespace fs = std::filesystem;
using cluster::Deployment;

void remove_all_but(const fs::path& kept) {
  for (const std::string& name : os::names_in(kept.parent_path())) {
    if (name != kept.filename()) fs::remove_all(kept.parent_path() / name);
  }
}

fs::path work_folder_in(const fs::path& data) {
  fs::path work = data / "work" /
                  std::string(absl::StripAsciiWhitespace(os::read_file("/proc/sys/kernel/random/boot_id")));
  remove_all_but(work);
  return work;
}

control::Place patient(control::Place place) {
  place.waits = true;
  return place;
}

}  // namespace

Supervisor::Supervisor(cluster::Config config, const Clock& clock)
    : config_(std::move(config)),
      clock_(clock),
      residence_(config_),
      slots_(residence_.address(), config_.slots),
      work_(work_folder_in(config_.data_dir)),
      shelves_(config_),
      store_(config_),
      postings_(store_, residence_.member(), config_.nimbus_public_key),
      packages_(shelves_, work_ / "packages"),
      shipper_(config_, residence_.member(), fs::path(config_.data_dir) / "logs") {
  const fs::path worker = os::program_directory() / "gale-worker";
  if (::access(worker.c_str(), X_OK) != 0)
    throw UsageError("this user may not run {}; install Gale where it may, or set 'user'", worker.string());
}

Time Supervisor::step() {
  Time next = slots_.review(clock_.now());
  if (!outage_.survive([this] { consult(); })) next = clock_.now() + 200ms;
  const std::uint64_t changes = store_.changes();
  std::set<std::string> packages;
  for (const auto& [key, lease] : leases_) packages.insert(lease.deployment.version.package);
  if (!has_leftovers_) packages_.keep_only(packages);
  for (auto& [key, lease] : leases_) next = std::min(next, serve(key, lease));
  return store_.changes() == changes ? next : clock_.now();
}

void Supervisor::consult() {
  store_.renew();
  if (!has_joined_) join();
  const std::uint64_t leader = store_.get(cluster::leader_path).value_or(coordination::Record{}).version;
  if (std::exchange(leader_, leader) != leader) shipper_.start_over();
  read_leases();
  if (!std::exchange(has_leftovers_, false)) return;
  for (const std::string& key : os::names_in(work_ / "crews")) {
    if (!leases_.contains(key)) crew::clear_away(work_ / "crews" / key);
  }
  look_over_slots();
  read_leases();
}

void Supervisor::look_over_slots() {
  for (const std::uint32_t port : config_.slots) {
    try {
      if (std::ranges::none_of(leases_, [&](const auto& entry) { return entry.second.port() == port; }))
        slots_.check(port);
    } catch (const std::system_error& error) {
      log::warning("the slot {} is withdrawn for now: {}", port, error.what());
      slots_.withdraw(port, clock_.now());
    }
  }
}

void Supervisor::join() {
  const auto mark = store_.get(cluster::storage_mark_path);
  if (!mark) throw Unreachable("no Nimbus has started yet under {} in ZooKeeper", config_.zookeeper_root);
  const bool is_served = shelves_.root().kind == control::Place::Kind::nimbus;
  if (!is_served &&
      !cluster::has_mark(shelves_.root(),
                         cluster::identity_mark(control::decode<cluster::StorageMark>(mark->text).id))) {
    throw UsageError(
        "'storage' is {}, and what this host finds there is not what Nimbus does; checkpoints on one "
        "host's own disk would be lost with it, so mount the shared folder, or set it as Nimbus has it",
        config_.storage);
  }
  has_joined_ = true;
  log::info("offering the slots {} of {}", absl::StrJoin(config_.slots, ", "), residence_.member().host);
}

void Supervisor::read_leases() {
  const std::map<std::string, Posting> wanted = postings_.read(slots_.offered());
  std::erase_if(leases_, [&](const auto& entry) {
    const auto& [key, lease] = entry;
    if (wanted.contains(key)) return false;
    log::info("{}: worker {} leaves port {}", lease.deployment.name, lease.worker, lease.port());
    if (!lease.tenant) crew::clear_away(work_ / "crews" / key);
    return true;
  });
  for (const auto& [key, place] : wanted) {
    const auto& [deployment, worker] = place;
    const auto [entry, is_new] = leases_.try_emplace(key);
    if (is_new)
      log::info("{}: worker {} takes port {}", deployment->name, worker, deployment->slots[worker].port);
    if (is_new || entry->second.deployment.serial != deployment->serial)
      entry->second.deployment = *deployment;
    entry->second.worker = worker;
  }
}

// What the system refuses, such as a port or room on the disk, another host may grant. Anything else would
// go wrong there too.
Time Supervisor::serve(const std::string& key, Lease& lease) {
  const std::string& name = lease.deployment.name;
  try {
    return run(key, lease);
  } catch (const std::system_error& error) {
    const std::string text = fmt::format("the slot {} is withdrawn for now: {}", lease.port(), error.what());
    log::warning("{}: {}", name, text);
    cluster::append_to_log(fs::path(config_.data_dir) / "logs" / name, GALE_WARNING, text);
    slots_.withdraw(lease.port(), clock_.now());
  } catch (const std::exception& error) {
    if (!lease.failure.empty()) return clock_.now() + 1s;
    log::error("{}: {}", name, error.what());
    lease.failure = fmt::format("on {}: {}", residence_.member().host, error.what());
  }
  lease.tenant.reset();
  return clock_.now();
}

Time Supervisor::run(const std::string& key, Lease& lease) {
  const Deployment& deployment = lease.deployment;
  if (std::ranges::count(slots_.offered(), lease.port()) == 0) return never;
  if (!lease.failure.empty()) {
    director::Director director(store_, deployment.name);
    director.catch_up(deployment.start);
    director.end(deployment.start.generation, lease.failure);
    director.announce();
    return never;
  }
  if (!lease.tenant) {
    const std::optional<topology::Plan> plan = packages_.plan_of(deployment.version.package);
    if (!plan) return never;
    const bool may_adopt = fs::exists(work_ / "crews" / key);
    if (!may_adopt) slots_.check(lease.port());
    const auto workers = static_cast<std::uint32_t>(deployment.slots.size());
    lease.tenant =
        std::make_unique<Tenant>(store_, deployment, lease.worker, shaped(*plan, deployment.version, workers),
                                 prepare_site(key, lease, *plan), clock_);
  }
  return lease.tenant->step(deployment);
}

crew::Site Supervisor::prepare_site(const std::string& key, const Lease& lease,
                                    const topology::Plan& plan) const {
  const Deployment& deployment = lease.deployment;
  const fs::path data = config_.data_dir;
  const fs::path home = data / "topologies" / deployment.name;
  const fs::path run_folder = data / "runs" / deployment.name / control::plain_name(deployment.start.run);
  const fs::path work = work_ / "crews" / key;
  os::make_private_directory(home);
  os::make_private_directory(run_folder);
  if (!deployment.is_on_trial()) remove_all_but(run_folder);
  // In one step, since another of its workers may be running here.
  fs::remove(work_ / "link");
  fs::create_directory_symlink(fs::path(plan.directory) / "resources", work_ / "link");
  fs::rename(work_ / "link", home / "resources");

  const std::string link_key =
      cluster::link_key_of(config_.supervisor_key, deployment.id, deployment.start.generation);
  return {.common = {.run_id = deployment.start.run,
                     .links = {residence_.member().id, residence_.address(), lease.port(),
                               transport::curve_key_of(link_key)},
                     .on_cluster = true,
                     .workers_here = static_cast<std::uint32_t>(std::ranges::count(
                         deployment.slots, residence_.member().id, &cluster::Slot::supervisor)),
                     .dead_letters = patient(shelves_.dead_letters(deployment.name)),
                     .checkpoints = patient(shelves_.checkpoints(plan, deployment.start.run)),
                     .run_folder = run_folder,
                     .scratch = work / "scratch"},
          .work = work,
          .home = home,
          .log = data / "logs" / deployment.name};
}

std::vector<pollfd> Supervisor::descriptors() const {
  std::vector<pollfd> all{os::readable(store_.descriptor()), os::readable(packages_.descriptor())};
  for (const auto& [key, lease] : leases_) {
    if (lease.tenant) std::ranges::copy(lease.tenant->descriptors(), std::back_inserter(all));
  }
  return all;
}

void Supervisor::retire() {
  leases_.clear();
  for (const std::string& key : os::names_in(work_ / "crews")) crew::clear_away(work_ / "crews" / key);
  outage_.survive([this] { postings_.withdraw(); });
}

}  // namespace gale::supervisor
