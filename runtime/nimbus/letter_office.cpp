#include "nimbus/letter_office.hpp"

#include <gale/kit/json.hpp>
#include <thread>

#include "api/exchange.hpp"
#include "nimbus/orders.hpp"
#include "storage/places.hpp"

namespace gale::nimbus {

storage::DeadLetterFolder LetterOffice::open(const std::string& name) {
  return storage::open_letters(nimbus_.depot().shelves().dead_letters(name));
}

std::shared_ptr<void> LetterOffice::reserve(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (!reserved_.insert(name).second)
    throw api::Refusal(409, "the dead letters of '{}' are being replayed or purged by another command", name);
  return {nullptr, [this, name](void* /*nothing*/) {
            const std::scoped_lock again(mutex_);
            reserved_.erase(name);
          }};
}

std::string LetterOffice::list(const std::string& name, const letters::Choice& choice) {
  std::string lines;
  letters::for_each_chosen(
      open(name), choice, [](gale_level, std::string_view) {},
      [&](Value record) { lines += kit::to_json(record) + '\n'; });
  return lines;
}

void LetterOffice::purge(const std::string& name, const letters::Choice& choice, const letters::Tell& tell) {
  storage::DeadLetterFolder folder = open(name);
  const auto reservation = reserve(name);
  letters::purge(folder, choice, tell);
}

bool LetterOffice::can_replay(const std::string& name) {
  const auto scheduler = nimbus_.lead();
  const cluster::Deployment* const deployment = scheduler->find(name);
  return deployment != nullptr && !deployment->slots.empty() &&
         deployment->change.kind != cluster::Change::Kind::kill;
}

void LetterOffice::ask_for(const std::string& name, const std::string& request) {
  const auto scheduler = nimbus_.lead();
  const cluster::Deployment* const stored = scheduler->find(name);
  if (stored == nullptr) return;
  cluster::Deployment deployment = *stored;
  deployment.replay = request;
  scheduler->save(std::move(deployment));
}

bool LetterOffice::replay(const std::string& name, const letters::Choice& choice, const letters::Tell& tell) {
  storage::DeadLetterFolder folder = open(name);
  const auto reservation = reserve(name);
  letters::Replay replay(folder, choice, tell);
  if (replay.records().empty()) return true;
  if (!can_replay(name))
    throw api::Refusal(409, "'{}' has no workers to replay its dead letters; submit or activate it first",
                       name);
  {
    const auto scheduler = nimbus_.lead();
    const cluster::Deployment deployment = deployment_of(*scheduler, name);
    const topology::Layout layout(nimbus_.depot().plan_of(deployment.version.package));
    const control::Directive* const news = scheduler->news_of(deployment);
    if (news != nullptr && news->lingers) letters::refuse_unsaved_results(layout.plan());
    replay.leave_out_earlier_runs(layout.plan(), deployment.start.run);
    replay.leave_out_unreplayable(layout);
  }
  const std::string request = folder.request_replay(replay.records());
  ask_for(name, request);
  while (!request.empty() && !folder.requested(request).empty() && can_replay(name) && !is_closed_)
    std::this_thread::sleep_for(200ms);
  ask_for(name, folder.request_replay({}));
  return replay.conclude();
}

}  // namespace gale::nimbus
