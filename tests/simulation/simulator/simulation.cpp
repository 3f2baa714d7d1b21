#include "simulation/simulator/simulation.hpp"

namespace gale::sim {
namespace {

// Past either of these, a run hangs or spins.
constexpr Duration longest_run = 2h;
constexpr std::uint64_t most_events = 5'000'000;

}  // namespace

Simulation::Simulation(topology::Plan plan, std::uint64_t seed)
    : layout_(std::move(plan)),
      scheduler_(seed),
      ledger_(layout_.plan()),
      stage_{layout_.plan(), scheduler_, ledger_},
      cluster_({layout_, scheduler_, disk_, std::bind_front(&Stage::find_plugin, &stage_)}) {
  disk_.on_letters = std::bind_front(&Ledger::store, &ledger_);
}

testing::AssertionResult Simulation::ends() {
  const auto has_exited = [&] { return cluster_.directive().phase == control::Phase::exit; };
  std::uint64_t events = 0;
  while (!has_exited() && ledger_.violations().empty() && elapsed() < longest_run && events < most_events &&
         scheduler_.run_next()) {
    ++events;
  }
  if (!ledger_.violations().empty()) return testing::AssertionFailure() << ledger_.violations().front();
  if (!has_exited()) {
    return testing::AssertionFailure() << "no end after " << events << " events and " << elapsed() / 1s
                                       << " s, in incarnation " << cluster_.directive().incarnation;
  }
  if (!cluster_.directive().failure.empty())
    return testing::AssertionFailure() << cluster_.directive().failure;
  return testing::AssertionSuccess();
}

testing::AssertionResult Simulation::completes() {
  if (testing::AssertionResult ended = ends(); !ended) return ended;
  if (!cluster_.is_complete())
    return testing::AssertionFailure() << "the run ended as if it had been stopped";
  for (const auto& [id, record] : ledger_.records) {
    if (!record.acked) return testing::AssertionFailure() << fmt::format("record {:#x} was never acked", id);
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult Simulation::completes_undisturbed() {
  if (testing::AssertionResult completed = completes(); !completed) return completed;
  if (cluster_.recoveries() + ledger_.failures() + ledger_.repeats() + ledger_.unsettled() == 0 &&
      ledger_.letters().empty() && !cluster_.had_stuck_call()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << fmt::format(
             "recoveries: {}, failures: {}, repeats: {}, unsettled: {}, dead letters: {}, stuck: {}",
             cluster_.recoveries(), ledger_.failures(), ledger_.repeats(), ledger_.unsettled(),
             ledger_.letters().size(), cluster_.had_stuck_call());
}

std::vector<TaskStory> Simulation::stories(std::string_view component_id) {
  const topology::ComponentPlan& plan = component(component_id);
  std::vector<TaskStory> found(plan.tasks);
  for (std::uint32_t rank = 0; rank < plan.tasks; ++rank) found[rank] = ledger_.tasks[plan.first_task + rank];
  return found;
}

const Record& Simulation::record(std::string_view spout, std::uint32_t number) const {
  return ledger_.records.at(std::uint64_t{component(spout).first_task} << 32U | number);
}

std::uint32_t Simulation::worker_of(std::string_view component_id) const {
  return layout_.executors()[layout_.executor_of(component(component_id).first_task)].worker;
}

const topology::ComponentPlan& Simulation::component(std::string_view id) const {
  return layout_.plan().components.at(index_of(layout_.plan(), id));
}

}  // namespace gale::sim
