#include "director/director.hpp"

#include "control/messages.hpp"
#include "director/reconcile.hpp"

namespace gale::director {

using control::Directive;
using coordination::Lifetime;
using coordination::Record;

const std::optional<Directive>& Director::current() {
  const Record record = store_.get(coordination::directive_path(name_)).value_or(Record{});
  if (record.version == version_) return directive_;
  directive_ = record.version != 0 ? std::optional(control::decode<Directive>(record.text)) : std::nullopt;
  version_ = record.version;
  return directive_;
}

bool Director::replace(Directive next) {
  next.serial = directive_ ? directive_->serial + 1 : 1;
  return store_.compare_and_set(coordination::directive_path(name_), version_, control::encode(next),
                                Lifetime::durable);
}

bool Director::try_to_begin(const control::Start& start) {
  return replace({.generation = start.generation,
                  .incarnation = directive_ ? directive_->incarnation : 0,
                  .run = start.run,
                  .checkpoint = start.checkpoint,
                  .replay = start.replay,
                  .replays_only = start.replays_only,
                  .on_trial = start.on_trial,
                  .resumable = start.resumable});
}

void Director::begin(const control::Start& start) {
  do {
    current();
  } while (!try_to_begin(start));
}

void Director::catch_up(const control::Start& start) {
  while (!current() || directive_->generation < start.generation) try_to_begin(start);
}

Names Director::direct(std::uint32_t generation, const topology::Layout& layout,
                       const control::Desire& desire, const control::Observation& observation) {
  if (!current() || directive_->generation != generation) return {};
  Decision decision = reconcile(layout, desire, observation, *directive_);
  // A write that loses a race is a change in the store, which brings another step.
  if (decision.directive == *directive_ || !replace(std::move(decision.directive))) return {};
  return std::move(decision.events);
}

void Director::end(std::uint32_t generation, const std::string& failure) {
  while (current() && directive_->generation == generation && directive_->phase != control::Phase::exit) {
    Directive last = *directive_;
    last.phase = control::Phase::exit;
    last.failure = failure;
    replace(std::move(last));
  }
}

void Director::announce() {
  const Record news = store_.get(coordination::news_path(name_)).value_or(Record{});
  if (!current() || compared_ == std::pair(version_, news.version)) return;
  bool is_fresh = false;
  if (news.version != 0) {
    auto known = control::decode<Directive>(news.text);
    is_fresh = std::exchange(known.serial, directive_->serial) > directive_->serial;
    known.checkpoint = directive_->checkpoint;
    is_fresh |= known == *directive_;
  }
  if (is_fresh)
    compared_ = {version_, news.version};
  else
    store_.compare_and_set(coordination::news_path(name_), news.version, control::encode(*directive_),
                           Lifetime::durable);
}

}  // namespace gale::director
