#include "acker/coordinator.hpp"

#include <gale/kit/failure_point.hpp>

#include "base/log.hpp"

namespace gale::acker {
namespace {

using checkpoint::Manifest;

/// After a recovery, epochs start short and double, so that a run gets on however often it crashes.
constexpr Duration first_interval_after_recovery = 25ms;

void log_figures(checkpoint::Stamp stamp, const Manifest& manifest, Duration pause) {
  const std::string prefix = fmt::format("{}.{}.", stamp.incarnation, stamp.epoch);
  std::uint64_t state = 0;
  std::uint64_t total = 0;
  for (const checkpoint::Part& part : manifest.parts()) {
    if (!part.name.ends_with(".state")) continue;
    total += part.bytes;
    if (part.name.starts_with(prefix)) state += part.bytes;
  }
  log::write(GALE_DEBUG,
             fmt::format("checkpoint {}: paused {:.2f} ms, wrote {} bytes of state, keeps {}", stamp.epoch,
                         std::chrono::duration<double, std::milli>(pause).count(), state, total));
}

}  // namespace

Coordinator::Coordinator(const Surroundings& around, std::shared_ptr<const control::Directive> directive)
    : around_(around),
      directive_(std::move(directive)),
      committed_(directive_->checkpoint.epoch),
      contributions_(around.layout.executors().size()),
      watermarks_of_epoch_(around.layout.plan().components.size()),
      interval_(around.layout.plan().checkpoint_interval) {
  if (directive_->restarts > 0) interval_ = std::min(interval_, first_interval_after_recovery);
  in_background([this, keeping = around.keeping, last = directive_->checkpoint]() -> Sequel {
    kit::failure_point("recover");
    if (!last.published) keeping.archive.publish_letters(last, keeping.letters);
    return [this, manifest = keeping.archive.manifest(last)] {
      latest_manifest_ = manifest;
      watermarks_ = std::make_unique<Watermarks>(around_.layout, *manifest);
    };
  });
}

void Coordinator::in_background(std::function<Sequel()> job) {
  around_.keeping.background.post([this, job = std::move(job), mailbox = mailbox_, wake = around_.wake] {
    Sequel sequel;
    try {
      sequel = job();
    } catch (const std::exception& error) {
      sequel = [this, why = std::string(error.what())] { fatal_ = "a checkpoint failed: " + why; };
    }
    const std::scoped_lock lock(mailbox->mutex);
    mailbox->sequels.push_back(std::move(sequel));
    wake();
  });
}

void Coordinator::deliver(const wire::Frame& frame) {
  wire::Reader body = wire::body_of(frame);
  const auto note = body.get<Note>();
  if (note.type == Note::Type::hurry) {
    wanted_ = std::max(wanted_, note.epoch);
  } else if (note.type == Note::Type::done) {
    ++done_;
    complete_ &= note.ending == wire::Ending::complete;
  } else if (note.type == Note::Type::copied) {
    if (++copied_ == contributions_.size()) resume();
  } else if (note.type != Note::Type::stored) {
    watermarks_->take(wire::header_of(frame.bytes).from, note, body);
    for (const std::uint32_t bolt : watermarks_->take_ready())
      tell(bolt, {.type = Note::Type::watermark, .time = watermarks_->of(bolt).watermark});
  } else {
    contributions_.at(wire::header_of(frame.bytes).from) = checkpoint::Contribution::unpack(body.rest());
    if (++stored_ == contributions_.size()) prepare();
  }
}

Time Coordinator::step(control::NodeState& state) {
  std::unique_lock lock(mailbox_->mutex);
  const std::vector<Sequel> sequels = std::exchange(mailbox_->sequels, {});
  lock.unlock();
  for (const Sequel& sequel : sequels) sequel();

  if (awaits_director_ && directive_->checkpoint.epoch == prepared_.epoch) publish();
  if (done_ == contributions_.size() && complete_) state.input_over = directive_->incarnation;
  state.prepared = prepared_;
  state.prepared_in = directive_->incarnation;
  if (!fatal_.empty()) state.fatal = fatal_;
  return directive_->phase == control::Phase::run && ending_ == wire::Ending::none ? begin_when_due() : never;
}

Time Coordinator::begin_when_due() {
  const Time now = around_.clock.now();
  if (next_begin_ == never) next_begin_ = now + interval_;
  const bool is_idle = committed_ == begun_;
  const bool pauses = around_.layout.plan().guarantee == topology::Guarantee::exactly_once;
  if (is_idle && done_ == contributions_.size()) {
    const bool finishes =
        complete_ && (directive_->may_finish == directive_->incarnation || directive_->spouts_rest());
    if (complete_ && !finishes && !directive_->stop) return never;
    ending_ = finishes ? wire::Ending::complete : wire::Ending::stopped;
  } else if (directive_->spouts_rest()) {
    // A replay commits together with the `finish` that follows it, which a later process would skip.
    return never;
  } else if (const bool may_hurry = is_idle || (pauses && resumed_ == begun_);
             wanted_ > begun_ ? !may_hurry : !is_idle || now < next_begin_) {
    return is_idle ? next_begin_ : never;
  }
  begun_at_ = now;
  watermarks_->begin(now - std::min(resumed_at_, now), ending_, directive_->spouts_rest());
  tell_all({Note::Type::begin, ending_, ++begun_}, true);
  kit::failure_point("begin");
  return never;
}

void Coordinator::resume() {
  const Time now = around_.clock.now();
  copied_ = 0;
  resumed_at_ = now;
  // The next epoch may move them before this one is written.
  for (std::uint32_t i = 0; i < watermarks_of_epoch_.size(); ++i)
    watermarks_of_epoch_[i] = watermarks_->of(i);
  pause_ = now - begun_at_;
  interval_ = std::min(2 * interval_, around_.layout.plan().checkpoint_interval);
  next_begin_ = now + interval_;
  kit::failure_point("resume");
  tell_all({Note::Type::resume, ending_, ++resumed_});
}

Manifest Coordinator::assemble() {
  const topology::Plan& plan = around_.layout.plan();
  Manifest manifest;
  for (std::uint32_t index = 0; index < plan.components.size(); ++index) {
    const topology::ComponentPlan& component = plan.components[index];
    checkpoint::ComponentRecord record{component.id, component.key, partition_of(plan, index),
                                       component.states};
    record.time = watermarks_of_epoch_[index];
    bool has_output = false;
    for (const std::uint32_t executor : around_.layout.executors_of(index)) {
      checkpoint::Contribution given = std::move(contributions_[executor]);
      if (given.letters) manifest.letters.push_back(*given.letters);
      for (checkpoint::TaskRecord& task : given.tasks)
        has_output |= record.tasks.emplace_back(std::move(task)).output.has_value();
    }
    if (component.spout && directive_->spouts_rest()) {
      if (const auto* saved = latest_manifest_->find(component.id)) manifest.components.push_back(*saved);
    } else if (has_output || !record.states.empty()) {
      manifest.components.push_back(std::move(record));
    }
  }
  return manifest;
}

void Coordinator::prepare() {
  stored_ = 0;
  Manifest manifest = assemble();
  const checkpoint::Stamp stamp{directive_->incarnation, committed_ + 1};
  const wire::Ending ending = stamp.epoch == begun_ ? ending_ : wire::Ending::none;
  // An idle topology writes nothing.
  if (manifest == *latest_manifest_ && ending == wire::Ending::none && !directive_->on_trial) {
    announce_commit();
    return;
  }

  log_figures(stamp, manifest, pause_);
  latest_manifest_ = std::make_shared<Manifest>(std::move(manifest));
  const bool finished = directive_->checkpoint.finished || ending == wire::Ending::complete;
  in_background([this, keeping = around_.keeping, stamp, manifest = latest_manifest_, finished]() -> Sequel {
    kit::failure_point("manifest");
    control::Checkpoint written = keeping.archive.write_manifest(stamp, *manifest);
    written.finished = finished;
    kit::failure_point(finished ? "prepared-last" : "prepared");
    return [this, written] {
      prepared_ = written;
      awaits_director_ = true;
    };
  });
}

void Coordinator::publish() {
  awaits_director_ = false;
  in_background([this, keeping = around_.keeping, committed = prepared_]() -> Sequel {
    kit::failure_point(committed.finished ? "committed-last" : "committed");
    keeping.archive.publish_letters(committed, keeping.letters);
    kit::failure_point("sweep");
    keeping.archive.sweep(committed);
    return [this] { announce_commit(); };
  });
}

void Coordinator::announce_commit() { tell_all({Note::Type::committed, wire::Ending::none, ++committed_}); }

void Coordinator::tell_all(const Note& note, bool only_spouts) const {
  const auto& components = around_.layout.plan().components;
  for (std::uint32_t component = 0; component < components.size(); ++component) {
    if (!only_spouts || components[component].spout) tell(component, note);
  }
}

void Coordinator::tell(std::uint32_t component, const Note& note) const {
  for (const std::uint32_t executor : around_.layout.executors_of(component)) {
    wire::Buffer frame = wire::start_frame(
        {.kind = wire::Kind::epoch, .incarnation = directive_->incarnation, .to = executor});
    frame.put(note);
    around_.outlet.send(std::move(frame));
  }
}

}  // namespace gale::acker
