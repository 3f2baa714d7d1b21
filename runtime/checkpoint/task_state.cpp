#include "checkpoint/task_state.hpp"

#include <fcntl.h>
#include <fmt/core.h>

namespace gale::checkpoint {

TaskState::TaskState(const Archive& archive, const ComponentRecord* saved, const Heir& heir) {
  for (const topology::StatePlan& state : heir.component.states) {
    writers_.emplace_back(heir.key_width(state),
                          readers_.emplace_back(archive, saved, heir, state).own_chain());
  }
}

void TaskState::sync_later(int fd) {
  files_to_sync_.emplace_back(os::check(::fcntl(fd, F_DUPFD_CLOEXEC, 0), "cannot keep a file to sync"));
}

wire::Frame TaskState::seal(Stamp stamp, std::uint32_t task, Bundle& bundle) {
  std::ranges::move(std::exchange(files_to_sync_, {}), std::back_inserter(bundle.files_to_sync));
  TaskRecord& record = bundle.contribution.tasks.emplace_back();
  for (ChainWriter& writer : writers_) {
    record.states.push_back(
        writer.seal(stamp, fmt::format("{}.{}", task, record.states.size()), bundle.drafts));
  }
  if (staged_.size() == 0) return {};
  bundle.drafts.push_back(Draft::of(stamp, fmt::format("{}.output", task), std::move(staged_)));
  record.output = bundle.drafts.back().part;
  return bundle.drafts.back().content;
}

}  // namespace gale::checkpoint
