#include "director/resumption.hpp"

#include <absl/strings/str_join.h>
#include <absl/time/clock.h>

#include "base/error.hpp"
#include "checkpoint/fit.hpp"
#include "os/random.hpp"
#include "topology/spelling.hpp"

namespace gale::director {
namespace {

void refuse_unknown_components(const Names& ids, const topology::Plan& plan) {
  Names known;
  for (const topology::ComponentPlan& component : plan.components) known.push_back(component.id);
  for (const std::string& id : ids) {
    if (std::ranges::find(known, id) != known.end()) continue;
    throw UsageError("--drop-state: there is no component {}{}", topology::quote(id),
                     topology::suggestion(id, known, "the components are"));
  }
}

}  // namespace

std::string stamp_for_setting_aside() {
  return absl::FormatTime("%Y%m%dT%H%M%E6SZ", absl::Now(), absl::UTCTimeZone());
}

Resumption::Resumption(const Earlier& earlier, const topology::Plan& plan, Intent intent)
    : is_resumable_(is_resumable(plan)),
      saves_nothing_(std::ranges::all_of(plan.components,
                                         [](const auto& component) { return component.states.empty(); })) {
  if (intent.fresh) return;
  try {
    last_ = earlier.directive();
    resumes_ = last_ && last_->resumable &&
               (intent.goes_on || !last_->checkpoint.finished || !last_->checkpoint.published);
    if (resumes_) {
      blobs_ = earlier.checkpoints(last_->run);
      check_checkpoint(plan, intent.dropped, earlier.reads_every_part);
    }
  } catch (const UsageError&) {
    throw;
  } catch (const Unreachable&) {
    throw;
  } catch (const std::exception& error) {
    throw UsageError("'{}' cannot resume: {}; put that right, or use --fresh to start over", plan.name,
                     error.what());
  }
  refuse_unknown_components(intent.dropped, plan);
}

void Resumption::check_checkpoint(const topology::Plan& plan, Names& dropped, bool reads_every_part) {
  checkpoint::Archive archive(*blobs_);
  checkpoint::Manifest manifest = *archive.manifest(last_->checkpoint);
  const auto is_dropped = [&](const checkpoint::ComponentRecord& saved) {
    return std::erase(dropped, saved.id) > 0;
  };
  if (std::erase_if(manifest.components, is_dropped) > 0) without_dropped_ = manifest;

  const std::vector<checkpoint::Part> parts = manifest.parts();
  if (!is_resumable_) {
    resumes_ = false;
    if (parts.empty()) return;
    throw UsageError(
        "'{}' has an unfinished run, whose checkpoint would be dropped, since the topology now takes "
        "none; use --fresh to start over",
        plan.name);
  }
  Names faults;
  for (const checkpoint::Misfit& misfit : misfits(manifest, last_->checkpoint.published, plan)) {
    faults.push_back(topology::presentable(misfit.cause) + "; " + checkpoint::ways_out(misfit.component));
  }
  if (!faults.empty()) throw UsageError("{}", absl::StrJoin(faults, "\n"));
  if (!reads_every_part) return;
  for (const checkpoint::Part& part : parts) static_cast<void>(archive.read(part));
}

std::string Resumption::outlook() const {
  if (!last_) return "";
  const control::Checkpoint& checkpoint = last_->checkpoint;
  if (!resumes_) {
    if (!checkpoint.finished && !last_->has_run) return "";
    return fmt::format("starting afresh, since the last run {}",
                       checkpoint.finished ? "finished" : "saved nothing");
  }
  if (checkpoint.finished) {
    return fmt::format(
        "resuming from checkpoint {}, at the end of the input, to publish it; no input is read",
        checkpoint.epoch);
  }
  if (saves_nothing_)
    return last_->has_run ? "resuming with nothing saved, since no spout has a position" : "";
  if (checkpoint.epoch > 0)
    return fmt::format("resuming from checkpoint {}; --fresh would start over", checkpoint.epoch);
  return last_->has_run ? "resuming from the start, since the last run ended before its first checkpoint"
                        : "";
}

control::Start Resumption::begin() {
  if (!resumes_) return {.run = fmt::format("{:016x}", os::random_bits()), .resumable = is_resumable_};
  control::Checkpoint checkpoint = last_->checkpoint;
  if (without_dropped_) {
    const control::Checkpoint written = checkpoint::Archive(*blobs_).write_manifest(
        {last_->incarnation, checkpoint.epoch}, *without_dropped_, stamp_for_setting_aside() + ".manifest");
    checkpoint.manifest = written.manifest;
    checkpoint.checksum = written.checksum;
  }
  return {.run = last_->run, .checkpoint = checkpoint, .resumable = is_resumable_};
}

}  // namespace gale::director
