#include "nimbus/nimbus.hpp"

#include "cluster/keys.hpp"
#include "storage/places.hpp"

namespace gale::nimbus {

using coordination::Lifetime;
using coordination::Record;

Nimbus::Nimbus(const cluster::Config& config, const Clock& clock)
    : config_(config),
      clock_(clock),
      residence_(config),
      self_(residence_.member()),
      depot_(config),
      logbook_(os::Path(config.data_dir) / "logs"),
      store_(config) {}

void Nimbus::join(bool is_new) {
  store_.renew();
  store_.lay_out();
  const control::Place& storage = depot_.shelves().root();
  const Record known = store_.get(cluster::storage_mark_path).value_or(Record{});
  if (known.version == 0 || is_new) {
    const cluster::StorageMark mark{cluster::new_id()};
    cluster::put_mark(storage, cluster::identity_mark(mark.id));
    if (!store_.compare_and_set(cluster::storage_mark_path, known.version, control::encode(mark),
                                Lifetime::durable))
      throw Unreachable("another Nimbus is starting");
  } else if (!cluster::has_mark(
                 storage, cluster::identity_mark(control::decode<cluster::StorageMark>(known.text).id))) {
    throw UsageError(
        "the cluster's packages and checkpoints are not in this Nimbus's storage, {}; several Nimbuses "
        "need a 'storage' that they share; if the old one is lost for good, start with --new-storage",
        storage::open(storage)->place_of(""));
  }
}

// A record with this Nimbus's id is of an earlier process, since this one has the data directory's lock.
void Nimbus::stand_for_election() {
  store_.renew();
  const std::string self = control::encode(self_);
  store_.set(cluster::nimbuses_path + '/' + self_.id, self, Lifetime::ephemeral);
  const cluster::Member* leader = members_.get(cluster::leader_path);
  const Record record = store_.get(cluster::leader_path).value_or(Record{});
  if (record.version == members_.version_of(cluster::leader_path) &&
      (record.version == 0 || (record.is_foreign && leader != nullptr && leader->id == self_.id)))
    store_.compare_and_set(cluster::leader_path, record.version, self, Lifetime::ephemeral);

  leader = members_.get(cluster::leader_path);
  if (std::exchange(leadership_, members_.version_of(cluster::leader_path)) ==
      members_.version_of(cluster::leader_path))
    return;
  scheduler_.reset();
  if (leader != nullptr && leader->id == self_.id) {
    scheduler_.emplace(store_, depot_, logbook_, config_.master_key);
    log::info("this Nimbus leads");
  } else if (leader != nullptr) {
    log::info("the Nimbus at {} leads", leader->host);
  }
}

Time Nimbus::step() {
  const std::scoped_lock lock(mutex_);
  Time next = clock_.now() + 200ms;
  outage_.survive([&] {
    stand_for_election();
    next = scheduler_ ? scheduler_->step(clock_.now()) : never;
  });
  return next;
}

Nimbus::Leading Nimbus::lead() {
  std::unique_lock lock(mutex_);
  if (!scheduler_ || store_.get(cluster::leader_path).value_or(Record{}).version != leadership_)
    throw Unreachable("it is not the leader");
  return {std::move(lock), *scheduler_};
}

std::vector<cluster::Member> Nimbus::nimbuses() {
  const std::scoped_lock lock(mutex_);
  const cluster::Member* const leader = members_.get(cluster::leader_path);
  if (leader == nullptr) return {};
  std::vector<cluster::Member> all{*leader};
  for (const cluster::Member* member : members_.all(cluster::nimbuses_path)) {
    if (member->id != all.front().id) all.push_back(*member);
  }
  return all;
}

}  // namespace gale::nimbus
