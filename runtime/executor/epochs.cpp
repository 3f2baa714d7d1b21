#include "executor/epochs.hpp"

#include <unistd.h>

#include <gale/kit/failure_point.hpp>

namespace gale::executor {
namespace {

void make_durable(const checkpoint::Bundle& bundle, checkpoint::Archive& archive) {
  for (const checkpoint::Draft& draft : bundle.drafts) {
    kit::failure_point("write");
    archive.write(draft);
  }
  for (const os::Descriptor& file : bundle.files_to_sync) {
    // A device or a pipe has nothing to sync.
    if (::fdatasync(file.get()) < 0 && errno != EINVAL) os::check(-1, "cannot sync a plugin's file");
  }
}

}  // namespace

void Epochs::reset(const control::Directive& directive) {
  incarnation_ = directive.incarnation;
  wanted_ = asked_for_ = sealed_ = resumed_ = committed_ = directive.checkpoint.epoch;
  closing_.reset();
  ending_ = wire::Ending::none;
  done_ = false;
  std::erase_if(publications_, [&](const Publication& owed) { return owed.epoch > committed_; });
  letters_ = {};
  letter_bytes_ = 0;
}

void Epochs::accept(const Note& note) {
  if (note.type == Note::Type::begin) {
    close({.type = wire::Marker::Type::checkpoint, .ending = note.ending, .epoch = note.epoch});
  } else if (note.type == Note::Type::watermark) {
    watermark_ = note.time;
  } else {
    (note.type == Note::Type::resume ? resumed_ : committed_) = note.epoch;
  }
}

void Epochs::seal(std::deque<HostedTask>& tasks) {
  const wire::Marker marker = std::exchange(closing_, std::nullopt).value_or(wire::Marker{});
  sealed_ = marker.epoch;
  ending_ = marker.ending;
  const checkpoint::Stamp stamp{incarnation_, sealed_};
  const auto bundle = std::make_shared<checkpoint::Bundle>();
  for (HostedTask& task : tasks) {
    if (!task.state) continue;
    const topology::ComponentPlan& component = services_.layout.component_of(task.id);
    wire::Frame output = task.state->seal(stamp, task.id, *bundle);
    if (component.spout || !output.bytes.empty())
      owe({&task, task.id - component.first_task, sealed_, std::move(output)});
  }
  if (!letters_.empty()) {
    bundle->drafts.push_back(checkpoint::Draft::of(stamp, fmt::format("{}.letters", tasks.front().id),
                                                   std::exchange(letters_, {}).pack()));
    bundle->contribution.letters = bundle->drafts.back().part;
    letter_bytes_ = 0;
  }
  kit::failure_point(ending_ == wire::Ending::complete ? "snapshot-last" : "snapshot");
  send({Note::Type::copied, ending_, sealed_});

  const auto stored = std::make_shared<wire::Buffer>(frame_of({Note::Type::stored, ending_, sealed_}));
  // Also with nothing to write it waits its turn, behind the files of an epoch that was given up.
  services_.keeping.background.post([this, bundle, stored] {
    try {
      make_durable(*bundle, services_.keeping.archive);
      stored->append(bundle->contribution.pack());
      services_.outlet->send_to_acker(0, std::move(*stored));
    } catch (const std::exception& error) {
      on_failure_(fmt::format("a checkpoint failed: {}", error.what()));
    }
  });
}

void Epochs::add_letter(storage::DeadLetter letter, std::size_t size) {
  letters_.added.push_back(std::move(letter));
  letter_bytes_ += size + 1024;
  if (letter_bytes_ > std::size_t{8} << 20U) hurry();
}

void Epochs::send_requests() {
  if (wanted_ <= asked_for_) return;
  asked_for_ = wanted_;
  send({Note::Type::hurry, wire::Ending::none, wanted_});
}

void Epochs::send_done(bool complete) {
  if (std::exchange(done_, true)) return;
  send({Note::Type::done, complete ? wire::Ending::complete : wire::Ending::stopped});
}

void Epochs::send(const Note& note, std::string_view body) const {
  wire::Buffer frame = frame_of(note);
  frame.append(body);
  services_.outlet->send_to_acker(0, std::move(frame));
}

wire::Buffer Epochs::frame_of(const Note& note) const {
  wire::Buffer frame =
      wire::start_frame({.kind = wire::Kind::epoch, .incarnation = incarnation_, .from = executor_});
  frame.put(note);
  return frame;
}

}  // namespace gale::executor
