#include "letters/desk.hpp"

#include "base/counted.hpp"
#include "base/error.hpp"
#include "executor/replay_input.hpp"
#include "topology/spelling.hpp"

namespace gale::letters {

void for_each_chosen(const storage::DeadLetterFolder& letters, const Choice& choice, const Tell& tell,
                     const std::function<void(Value)>& visit) {
  const std::set<std::string, std::less<>> ids(choice.ids.begin(), choice.ids.end());
  auto unseen = ids;
  std::set<std::string> components;
  letters.for_each([&](Value record) {
    components.emplace(record["component"].text());
    if ((!ids.empty() && !ids.contains(record["id"].text())) ||
        (choice.component && record["component"] != *choice.component))
      return;
    unseen.erase(std::string(record["id"].text()));
    visit(record);
  });
  if (choice.component && !components.empty() && !components.contains(*choice.component)) {
    tell(GALE_WARNING,
         fmt::format(
             "no dead letter is of the component {}{}", topology::quote(*choice.component),
             topology::suggestion(*choice.component, {components.begin(), components.end()}, "they are of")));
  }
  if (!unseen.empty())
    throw UsageError("there is no dead letter with the id {}",
                     topology::presentable(topology::quote(*unseen.begin())));
}

void purge(storage::DeadLetterFolder& letters, const Choice& choice, const Tell& tell) {
  Names keys;
  for_each_chosen(letters, choice, tell, [&](Value record) { keys.push_back(storage::key_of(record)); });
  if (!keys.empty()) letters.remove(keys);
  letters.tidy();
  tell(GALE_INFO, "purged " + counted(keys.size(), "dead letter"));
}

Replay::Replay(storage::DeadLetterFolder& letters, const Choice& choice, Tell tell)
    : letters_(letters), tell_(std::move(tell)), named_by_id_(!choice.ids.empty()) {
  for_each_chosen(letters, choice, tell_, [&](Value record) { records_.emplace_back(record); });
  if (records_.empty()) tell_(GALE_INFO, "there is no dead letter to replay");
  letters.for_each([&](Value record) { before_.insert(storage::key_of(record)); });
}

void Replay::leave_out(const std::function<bool(const Data&)>& condition, const char* noun,
                       std::string_view reason) {
  const std::size_t count = std::erase_if(records_, condition);
  if (count > 0) tell_(GALE_WARNING, fmt::format("left {} {}", counted(count, noun), reason));
  left_ += count;
}

void Replay::leave_out_earlier_runs(const topology::Plan& plan, const std::string& last_run) {
  if (named_by_id_ || plan.guarantee != topology::Guarantee::exactly_once) return;
  std::set<std::string> own;
  letters_.of_run(last_run).for_each([&](Value record) { own.insert(storage::key_of(record)); });
  leave_out([&](const Data& record) { return !own.contains(storage::key_of(record)); }, "dead letter",
            "of earlier runs, whose input the last run may have read again; purge, or replay by --id");
}

void Replay::leave_out_unreplayable(const topology::Layout& layout) {
  leave_out([](const Data& record) { return record["input"].is_null(); }, "record",
            "that a spout could not read, which is no tuple to replay; purge when the source is mended");
  leave_out([&](const Data& record) { return !executor::input_of(layout, record); }, "dead letter",
            "whose bolt no longer has that input with those fields");
}

bool Replay::conclude() {
  letters_.tidy();
  std::size_t again = 0;
  std::size_t further = 0;
  std::size_t untried = 0;
  std::set<std::string> asked;
  for (const Data& record : records_) asked.insert(storage::key_of(record));
  letters_.for_each([&](Value record) {
    untried += asked.count(storage::key_of(record));
    if (!before_.contains(storage::key_of(record))) ++(record["replays"].is_null() ? further : again);
  });
  const std::string all = counted(records_.size(), "dead letter");
  if (untried > 0) throw Error("the replay was cut short, and {} of {} are left as they were", untried, all);
  tell_(GALE_INFO,
        fmt::format(
            "replayed {}: {} succeeded, {} failed again{}", all,
            records_.size() - std::min(again, records_.size()), again,
            further > 0 ? fmt::format("; {} came meanwhile", counted(further, "new dead letter")) : ""));
  return again + further + left_ == 0;
}

void refuse_unsaved_results(const topology::Plan& plan) {
  for (const topology::ComponentPlan& bolt : plan.components) {
    if (is_resumable(plan) || (!bolt.accumulates && !bolt.keeps_state())) continue;
    throw UsageError(
        "'{}' is not running, and what '{}' had gathered is not saved, so a replay would give wrong results",
        plan.name, bolt.id);
  }
}

}  // namespace gale::letters
