#include "checkpoint/chain_reader.hpp"

#include "routing/groupings.hpp"
#include "storage/blob.hpp"

namespace gale::checkpoint {
namespace {

using topology::StateKind;

/// Whether an old task can have had keys that are the heir's.
bool shares_keys(const ComponentRecord& saved, std::uint32_t old_rank, const Heir& heir) {
  if (heir.partition.empty()) return heir.rank == 0;
  if (saved.partition != heir.partition) return true;
  // Each has a range of key groups: from rank / tasks of them all up to the next rank's.
  const std::uint64_t old_tasks = saved.tasks.size();
  const std::uint64_t tasks = heir.component.tasks;
  return old_rank * tasks < (heir.rank + 1) * old_tasks && heir.rank * old_tasks < (old_rank + 1) * tasks;
}

}  // namespace

ChainReader::ChainReader(const Archive& archive, const ComponentRecord* saved, const Heir& heir,
                         const topology::StatePlan& state)
    : archive_(archive), key_width_(heir.key_width(state)), rank_(heir.rank), tasks_(heir.component.tasks) {
  if (saved == nullptr) return;
  const auto old = std::ranges::find(saved->states, state.name, &topology::StatePlan::name);
  if (old == saved->states.end()) return;
  const auto chain_of = [&](std::uint32_t rank) -> const Chain& {
    return saved->tasks[rank].states[old - saved->states.begin()];
  };
  version_ = old->version;

  const bool keyed = state.is_by_key();
  const bool shared_alike = saved->tasks.size() == tasks_ && (!keyed || saved->partition == heir.partition);
  if (shared_alike && version_ == state.version) own_chain_ = chain_of(rank_);
  if (keyed && !shared_alike && !heir.partition.empty()) partition_ = heir.partition;
  for (std::uint32_t rank = 0; rank < saved->tasks.size(); ++rank) {
    if (state.kind == StateKind::position ||
        (keyed ? shares_keys(*saved, rank, heir) : heir.succeeds(rank))) {
      parts_.insert(parts_.end(), chain_of(rank).begin(), chain_of(rank).end());
    }
  }
}

bool ChainReader::next(gale_entry& entry) {
  while (true) {
    while (rest_.size() < key_width_ + 2) {
      if (parts_read_ == parts_.size()) return false;
      content_ = archive_.read(parts_[parts_read_++]);
      rest_ = decoder_.decode(content_, storage::max_stored_nesting);
    }
    const Values values = std::exchange(rest_, rest_.subspan(key_width_ + 2));
    if (!is_own(values)) continue;
    const Value& written = values[key_width_ + 1];
    entry = {values.data(), written.is_null() ? nullptr : &values[key_width_], written.as.integer, version_};
    return true;
  }
}

bool ChainReader::is_own(Values key) const {
  return !partition_ ||
         routing::owner_of(routing::key_group_of(routing::hash_key(*partition_, key)), tasks_) == rank_;
}

}  // namespace gale::checkpoint
