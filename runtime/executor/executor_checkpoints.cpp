#include <gale/kit/failure_point.hpp>

#include "base/error.hpp"
#include "checkpoint/fit.hpp"
#include "executor/executor.hpp"

namespace gale::executor {

std::vector<Epochs::Publication> Executor::open_state(HostedTask& task) {
  std::vector<Epochs::Publication> owed;
  if (!is_resumable_) return owed;
  checkpoint::Archive& archive = services_.keeping.archive;
  const control::Checkpoint& last = directive_->checkpoint;
  const auto manifest = archive.manifest(last);
  const checkpoint::ComponentRecord* saved = manifest->find(component_.id);
  const checkpoint::Heir heir{component_, partition_of(plan(), layout().executors()[index_].component),
                              task.id - component_.first_task};
  task.state.emplace(archive, saved, heir);
  if (saved == nullptr) return owed;

  task.watermark = saved->time.watermark;
  kit::failure_point("restore");
  for (std::uint32_t rank = 0; rank < saved->tasks.size() && !last.published; ++rank) {
    const std::optional<checkpoint::Part>& output = saved->tasks[rank].output;
    if (!output || !heir.succeeds(rank)) continue;
    const auto bytes = std::make_shared<const std::string>(archive.read(*output));
    owed.push_back({&task, rank, last.epoch, {bytes, *bytes}});
  }
  return owed;
}

void Executor::refuse_mismatch(const HostedTask& task) const {
  throw Error("{} cannot resume: {}; {}", task.name, task.reason(), checkpoint::ways_out(component_.id));
}

void Executor::snapshot(HostedTask& task) {
  if (checkpointing_ == nullptr) return;
  const gale_status status =
      call(task, [&] { return checkpointing_->snapshot(task.self); }, control::Call::checkpoint);
  if (status != GALE_OK || !task.state_fault.empty()) {
    throw Error("{} cannot take a checkpoint: {}", task.name,
                status != GALE_OK ? task.reason() : task.state_fault);
  }
}

void Executor::seal_epoch() {
  const wire::Marker marker = epochs_.closing().value_or(wire::Marker{});
  store_letters();
  outbox_->mark(marker);
  epochs_.seal(tasks_);
  ended_ |= marker.ending != wire::Ending::none;
}

bool Executor::publish_next() {
  const Epochs::Publication* due = epochs_.due();
  if (due == nullptr || publication_waits_) return false;
  HostedTask& task = *due->task;
  if (now_ < task.resume_at) {
    step_by(task.resume_at);
    return false;
  }
  kit::failure_point(component_.spout ? "source-commit" : "publish");
  const gale_commit commit{
      sizeof commit, due->rank, due->epoch, {due->output.bytes.data(), due->output.bytes.size()}};
  const gale_status status =
      checkpointing_ == nullptr
          ? GALE_OK
          : call(task, [&] { return checkpointing_->commit(task.self, &commit); }, control::Call::checkpoint);
  if (status == GALE_UNAVAILABLE) {
    pause(task, task.reason());
  } else if (status == GALE_WAITING && !component_.spout) {
    publication_waits_ = true;
  } else if (status == GALE_OK) {
    epochs_.pop_due();
    if (!component_.spout) end_outage(task);
    published(task);
    kit::failure_point(component_.spout ? "source-committed" : "published");
  } else {
    throw Error("{} cannot publish a checkpoint: {}", task.name, task.reason());
  }
  return true;
}

void Executor::follow_epochs() {
  epochs_.send_requests();
  if (epochs_.ending() != wire::Ending::none) report_end(epochs_.ending() == wire::Ending::complete);
}

}  // namespace gale::executor
