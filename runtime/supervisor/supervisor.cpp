#include "supervisor/supervisor.hpp"

#include <algorithm>
#include <csignal>

#include "base/log.hpp"
#include "control/messages.hpp"
#include "os/memory.hpp"
#include "os/stop_signals.hpp"
#include "os/wait.hpp"
#include "wire/frame.hpp"

namespace gale::supervisor {
namespace {

using control::Phase;

constexpr std::uint32_t most_silent_seconds = 10;
constexpr std::uint32_t most_starting_seconds = 120;
/// How long a failed topology's processes get to close. After a clean end the watchdog bounds each call.
constexpr Duration closing_after_failure = 3s;

control::CrashNote read_crash_note(const os::Path& file) {
  const std::string bytes = std::filesystem::exists(file) ? os::read_file(file) : "";
  return bytes.size() == sizeof(control::CrashNote) ? wire::Reader(bytes).get<control::CrashNote>()
                                                    : control::CrashNote{};
}

}  // namespace

Supervisor::Supervisor(const topology::Layout& layout, storage::TopologyDirectory directory,
                       coordination::Store& store, const Clock& clock)
    : layout_(layout),
      directory_(std::move(directory)),
      store_(store),
      clock_(clock),
      reports_(network_, transport::Socket::Type::pull),
      directives_(network_, transport::Socket::Type::publish),
      endpoints_{reports_.bind(transport::fresh_ipc_address()),
                 directives_.bind(transport::fresh_ipc_address())},
      children_(layout.nodes()),
      observation_{.nodes = std::vector<control::NodeState>(layout.nodes())},
      tally_(layout),
      state_limit_(layout.plan().state_limit_mb > 0 ? std::uint64_t{layout.plan().state_limit_mb} << 20U
                                                    : os::usable_memory() / 2) {
  if (std::ranges::none_of(layout.plan().components, &topology::ComponentPlan::keeps_state))
    next_memory_look_ = never;
  std::filesystem::remove_all(directory_.work());
  os::make_private_directory(directory_.work() / "scratch");
}

Supervisor::~Supervisor() {
  children_.clear();
  std::error_code ignored;
  std::filesystem::remove_all(directory_.work(), ignored);
}

Time Supervisor::step() {
  take_reports();
  follow_directive();
  count_silence();
  watch_memory();
  for (std::uint32_t node = 0; node < children_.size(); ++node) {
    const Child& child = children_[node];
    if (child.process) reap(node);
    if (!child.process && directive_.phase != Phase::exit && directive_.deaths_seen >= child.awaited_death)
      launch(node);
  }
  if (std::string text = control::encode(observation_); text != written_observation_) {
    store_.set(coordination::observation_path(layout_.plan().name), text, coordination::Lifetime::ephemeral);
    written_observation_ = std::move(text);
  }
  return std::min({next_second_, kill_at_, next_memory_look_});
}

void Supervisor::take_reports() {
  while (const auto text = reports_.receive()) {
    const auto report = control::decode<control::Report>(text->bytes);
    Child& child = children_.at(report.node);
    if (report.launch != child.launch) continue;
    child.silent_seconds = 0;
    observation_.nodes[report.node] = report.state;
    tally_.record(report);
  }
}

void Supervisor::follow_directive() {
  bool due = false;
  const auto record = store_.get(coordination::directive_path(layout_.plan().name));
  if (record && record->version != directive_record_.version) {
    directive_record_ = *record;
    directive_ = control::decode<control::Directive>(record->text);
    due = true;
  }
  // Sending can hide a new subscriber from the descriptor, so this ends with a look for one.
  do {
    if (std::exchange(due, false)) directives_.send_text(directive_record_.text);
    while (const auto subscription = directives_.receive()) due |= subscription->bytes.starts_with('\1');
  } while (due);

  std::erase_if(observation_.deaths,
                [&](const control::Death& death) { return death.number <= directive_.deaths_seen; });
  if (directive_.phase == Phase::exit) {
    const Duration allowed =
        directive_.failure.empty() ? layout_.plan().timeout + 30s : closing_after_failure;
    kill_at_ = std::min(kill_at_, clock_.now() + allowed);
  }
  if (std::exchange(observation_.restarts, directive_.restarts) != directive_.restarts ||
      clock_.now() >= kill_at_) {
    for (const Child& child : children_) {
      if (!child.process) continue;
      child.process->signal(SIGKILL);
      if (directive_.phase == Phase::exit) closing_failure_ = "its tasks took too long to close";
    }
    for (std::uint32_t node = 0; node < children_.size(); ++node) forget(node);
  }
}

// Silence is counted in steps rather than read from the clock, so that a machine that was suspended
// does not have all its processes killed.
void Supervisor::count_silence() {
  if (clock_.now() < next_second_) return;
  next_second_ = clock_.now() + 1s;
  for (std::uint32_t node = 0; node < children_.size(); ++node) {
    Child& child = children_[node];
    const bool starting = observation_.nodes[node].endpoints.inbox.empty();
    const std::uint32_t limit = starting ? most_starting_seconds : most_silent_seconds;
    if (!child.process || ++child.silent_seconds <= limit) continue;
    log::warning("{} was silent for {}s", layout_.node_name(node), limit);
    child.process->signal(SIGKILL);
  }
}

// It is the workers' whole memory that counts, since that is what the kernel would kill them for.
void Supervisor::watch_memory() {
  if (clock_.now() < next_memory_look_) return;
  std::uint64_t used = 0;
  for (const Child& child : std::span(children_).first(layout_.plan().workers)) {
    if (child.process) used += os::private_memory(child.process->pid());
  }
  // The next look comes before the room that is left could fill, at 2 GB a second.
  next_memory_look_ =
      clock_.now() +
      std::clamp<Duration>(Duration((state_limit_ - std::min(used, state_limit_)) / 2), 10ms, 1s);
  if (used <= state_limit_) return;
  constexpr std::uint64_t least_room = 64 << 20U;
  const std::uint64_t room_to_drain =
      std::min(std::max(state_limit_ / 2, least_room), os::usable_memory() / 4);
  observation_.cannot_drain |= used > state_limit_ + room_to_drain;
  if (!observation_.out_of_room.empty()) return;
  observation_.out_of_room = fmt::format(
      "state has outgrown its memory: the workers use {} MiB, and the limit is {} MiB{}; raise "
      "'topology.state.max.mb', or keep fewer keys",
      (used >> 20U) + 1, state_limit_ >> 20U,
      layout_.plan().state_limit_mb > 0 ? "" : ", half of what there is");
}

void Supervisor::reap(std::uint32_t node) {
  Child& child = children_[node];
  const std::optional<os::Exit> exit = child.process->try_wait();
  if (!exit) return;
  const bool out_of_memory = exit->signal == SIGKILL && os::kills_for_memory() > child.memory_kills;
  const control::Death death{deaths_ + 1,
                             node,
                             out_of_memory ? "was killed when memory ran out" : exit->describe(),
                             exit->signal == SIGKILL && !out_of_memory,
                             clock_.now() - child.started_at,
                             read_crash_note(file_of(node, "crash"))};
  if (directive_.phase != Phase::exit) {
    child.awaited_death = ++deaths_;
    observation_.deaths.push_back(death);
  } else if (layout_.is_worker(node) && (exit->signal != 0 || exit->status != 0) && !death.from_outside) {
    closing_failure_ = fmt::format("{} {} while closing {}", layout_.node_name(node), death.how,
                                   death.note.task != 0 ? layout_.task_name(death.note.task) : "its tasks");
  }
  forget(node);
}

void Supervisor::forget(std::uint32_t node) {
  children_[node].process.reset();
  children_[node].launch = 0;
  if (directive_.phase != Phase::exit) observation_.nodes[node] = {};
  tally_.retire(node);
}

void Supervisor::launch(std::uint32_t node) {
  const control::Assignment assignment{.plan = layout_.plan(),
                                       .node = node,
                                       .launch = ++launches_,
                                       .run_id = directive_.run,
                                       .supervisor = endpoints_,
                                       .dead_letters = directory_.dead_letters(),
                                       .checkpoints = directory_.checkpoints() / directive_.run,
                                       .run_folder = directory_.run_folder(),
                                       .scratch = directory_.work() / "scratch",
                                       .crash_note = file_of(node, "crash")};
  std::filesystem::remove(assignment.crash_note);
  os::write_file(file_of(node, "json"), control::encode(assignment));
  const os::Path program = os::program_directory() / (layout_.is_worker(node) ? "gale-worker" : "gale-acker");
  const os::StopSignalsHeld held;
  children_[node] = {std::make_unique<os::Process>(std::vector<std::string>{program, file_of(node, "json")}),
                     assignment.launch, clock_.now(), os::kills_for_memory()};
}

os::Path Supervisor::file_of(std::uint32_t node, const char* extension) const {
  std::string name = layout_.node_name(node);
  std::ranges::replace(name, ' ', '-');
  return directory_.work() / fmt::format("{}.{}", name, extension);
}

std::vector<pollfd> Supervisor::descriptors() const {
  std::vector<pollfd> all{os::readable(reports_.descriptor()), os::readable(directives_.descriptor())};
  for (const Child& child : children_) {
    if (child.process) all.push_back(os::readable(child.process->exit_descriptor()));
  }
  return all;
}

bool Supervisor::is_done() const {
  return directive_.phase == Phase::exit &&
         std::ranges::none_of(children_, [](const Child& child) { return child.process != nullptr; });
}

}  // namespace gale::supervisor
