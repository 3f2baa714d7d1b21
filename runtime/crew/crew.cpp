#include "crew/crew.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "base/log.hpp"
#include "control/messages.hpp"
#include "os/memory.hpp"
#include "os/stop_signals.hpp"
#include "os/wait.hpp"
#include "wire/frame.hpp"

namespace gale::crew {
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

/// The crew's share of the topology's limit, or of half this machine.
std::uint64_t state_limit_of(const topology::Layout& layout, const Site& site) {
  const topology::Plan& plan = layout.plan();
  const std::uint64_t workers =
      std::ranges::count_if(site.nodes, [&](std::uint32_t node) { return layout.is_worker(node); });
  return plan.state_limit_mb > 0 ? (std::uint64_t{plan.state_limit_mb} << 20U) * workers / plan.workers
                                 : os::usable_memory() / 2 * workers / site.common.workers_here;
}

}  // namespace

void clear_away(const os::Path& work) {
  for (const std::string& name : os::names_in(work)) {
    if (name.ends_with(".json")) os::Process::adopt(work / name).reset();
  }
  std::filesystem::remove_all(work);
}

Crew::Crew(const topology::Layout& layout, Site site, const Clock& clock)
    : layout_(layout),
      site_(std::move(site)),
      clock_(clock),
      reports_(network_, transport::Socket::Type::pull),
      directives_(network_, transport::Socket::Type::publish),
      log_(site_.log.empty() ? os::Descriptor() : os::open_file(site_.log, O_WRONLY | O_CREAT | O_APPEND)),
      observation_{.nodes = std::vector<control::NodeState>(site_.nodes.size())},
      tally_(layout),
      state_limit_(state_limit_of(layout, site_)) {
  site_.common.supervisor = {reports_.bind(transport::fresh_ipc_address()),
                             directives_.bind(transport::fresh_ipc_address())};
  if (std::ranges::none_of(layout.plan().components, &topology::ComponentPlan::keeps_state))
    next_memory_look_ = never;
  os::make_private_directory(site_.work);
  os::make_private_directory(site_.common.scratch);
  for (const std::uint32_t node : site_.nodes) children_.push_back({node});
  for (Child& child : children_) adopt(child);
}

Crew::~Crew() {
  children_.clear();
  std::error_code ignored;
  std::filesystem::remove_all(site_.work, ignored);
}

void Crew::adopt(Child& child) {
  const os::Path file = file_of(child, "json");
  if (std::filesystem::exists(file)) child.process = os::Process::adopt(file);
  if (!child.process) return;
  auto assignment = control::decode<control::Assignment>(os::read_file(file));
  child.launch = assignment.launch;
  child.started_at = clock_.now();
  launches_ = std::max(launches_, assignment.launch);
  observation_.restarts = assignment.restarts;
  assignment.supervisor = site_.common.supervisor;
  os::write_file_durably(file, {control::encode(assignment)});
}

void Crew::follow(const control::Directive& directive) {
  if (directive.serial <= directive_.serial) return;
  directive_ = directive;
  directive_text_ = control::encode(directive);
  publish(true);
}

Time Crew::step() {
  take_reports();
  count_silence();
  publish(false);
  if (directive_text_.empty()) return next_second_;
  obey();
  watch_memory();
  for (Child& child : children_) {
    if (child.process) reap(child);
    if (!child.process && directive_.phase != Phase::exit &&
        directive_.last_death_of(child.node) >= child.awaited_death)
      launch(child);
  }
  observation_.closed =
      directive_.phase == Phase::exit &&
      std::ranges::none_of(children_, [](const Child& child) { return child.process != nullptr; });
  return std::min({next_second_, observation_.closed ? never : kill_at_, next_memory_look_});
}

void Crew::take_reports() {
  while (const auto text = reports_.receive()) {
    const auto report = control::decode<control::Report>(text->bytes);
    const auto child = std::ranges::find(children_, report.node, &Child::node);
    if (child == children_.end() || report.launch != child->launch) continue;
    child->silent_seconds = 0;
    state_of(*child) = report.state;
    tally_.record(report);
  }
}

// Sending can hide a new subscriber from the descriptor, so this ends with a look for one.
void Crew::publish(bool is_due) {
  do {
    if (std::exchange(is_due, false)) directives_.send_text(directive_text_);
    while (const auto subscription = directives_.receive()) is_due |= subscription->bytes.starts_with('\1');
  } while (is_due);
}

void Crew::obey() {
  std::erase_if(observation_.deaths, [&](const control::Death& death) {
    return death.number <= directive_.last_death_of(death.node);
  });
  if (directive_.phase == Phase::exit) {
    const Duration allowed =
        directive_.failure.empty() ? layout_.plan().timeout + 30s : closing_after_failure;
    kill_at_ = std::min(kill_at_, clock_.now() + allowed);
  }
  if (std::exchange(observation_.restarts, directive_.restarts) == directive_.restarts &&
      clock_.now() < kill_at_)
    return;
  for (const Child& child : children_) {
    if (!child.process) continue;
    child.process->signal(SIGKILL);
    if (directive_.phase == Phase::exit) closing_failure_ = "its tasks took too long to close";
  }
  for (Child& child : children_) forget(child);
}

// Silence is counted in steps rather than read from the clock, so that a machine that was suspended
// does not have all its processes killed.
void Crew::count_silence() {
  if (clock_.now() < next_second_) return;
  next_second_ = clock_.now() + 1s;
  if (site_.common.on_cluster) directives_.send_text("");  // They listen for its silence too.
  for (Child& child : children_) {
    const bool starting = state_of(child).endpoints.inbox.empty();
    const std::uint32_t limit = starting ? most_starting_seconds : most_silent_seconds;
    if (!child.process || ++child.silent_seconds <= limit) continue;
    warn(fmt::format("{} was silent for {}s", layout_.node_name(child.node), limit));
    child.process->signal(SIGKILL);
  }
}

void Crew::warn(const std::string& text) const {
  if (log_.get() < 0)
    log::write(GALE_WARNING, text);
  else
    os::write_all(log_.get(), log::line(GALE_WARNING, text), "cannot write " + site_.log.string());
}

// It is the workers' whole memory that counts, since that is what the kernel would kill them for.
void Crew::watch_memory() {
  if (clock_.now() < next_memory_look_) return;
  std::uint64_t used = 0;
  for (const Child& child : children_) {
    if (child.process && layout_.is_worker(child.node)) used += os::private_memory(child.process->pid());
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
      "state has outgrown its memory: {} {} MiB, and the limit is {} MiB{}; raise "
      "'topology.state.max.mb', or keep fewer keys",
      site_.common.on_cluster ? layout_.node_name(site_.nodes.front()) + " uses" : "the workers use",
      (used >> 20U) + 1, state_limit_ >> 20U,
      site_.common.on_cluster             ? " for each"
      : layout_.plan().state_limit_mb > 0 ? ""
                                          : ", half of what there is");
}

void Crew::reap(Child& child) {
  const std::optional<os::Exit> exit = child.process->try_wait();
  if (!exit) return;
  const bool out_of_memory = exit->signal == SIGKILL && os::kills_for_memory() > child.memory_kills;
  const control::CrashNote note = read_crash_note(file_of(child, "crash"));
  const control::Death death{directive_.last_death_of(child.node) + 1,
                             child.node,
                             out_of_memory ? "was killed when memory ran out" : exit->describe(),
                             exit->is_known ? exit->signal == SIGKILL && !out_of_memory : note.task == 0,
                             clock_.now() - child.started_at,
                             note};
  if (directive_.phase != Phase::exit) {
    child.awaited_death = death.number;
    observation_.deaths.push_back(death);
  } else if (layout_.is_worker(child.node) && (exit->signal != 0 || exit->status != 0) &&
             !death.from_outside) {
    closing_failure_ = fmt::format("{} {} while closing {}", layout_.node_name(child.node), death.how,
                                   note.task != 0 ? layout_.task_name(note.task) : "its tasks");
  }
  forget(child);
}

void Crew::forget(Child& child) {
  child.process.reset();
  child.launch = 0;
  if (directive_.phase != Phase::exit) state_of(child) = {};
  tally_.retire(child.node);
}

void Crew::launch(Child& child) {
  control::Assignment assignment = site_.common;
  assignment.plan = layout_.plan();
  assignment.node = child.node;
  assignment.launch = ++launches_;
  assignment.restarts = directive_.restarts;
  assignment.crash_note = file_of(child, "crash");
  if (assignment.links.host.empty() && !assignment.links.address.empty())
    assignment.links.host = std::to_string(child.node % layout_.plan().workers);
  std::filesystem::remove(assignment.crash_note);
  os::write_file(file_of(child, "json"), control::encode(assignment));

  const os::Path program =
      os::program_directory() / (layout_.is_worker(child.node) ? "gale-worker" : "gale-acker");
  const os::Descriptor nothing = os::open_file("/dev/null", O_RDONLY);
  std::vector<std::pair<int, int>> streams;
  if (log_.get() >= 0)
    streams = {{nothing.get(), STDIN_FILENO}, {log_.get(), STDOUT_FILENO}, {log_.get(), STDERR_FILENO}};
  const os::Manner manner{assignment.on_cluster ? 0 : SIGKILL, site_.home, assignment.on_cluster};
  const os::StopSignalsHeld held;
  child = {child.node,
           std::make_unique<os::Process>(std::vector<std::string>{program, file_of(child, "json")}, streams,
                                         manner),
           assignment.launch, clock_.now(), os::kills_for_memory()};
}

os::Path Crew::file_of(const Child& child, const char* extension) const {
  std::string name = layout_.node_name(child.node);
  std::ranges::replace(name, ' ', '-');
  return site_.work / fmt::format("{}.{}", name, extension);
}

std::vector<pollfd> Crew::descriptors() const {
  std::vector<pollfd> all{os::readable(reports_.descriptor()), os::readable(directives_.descriptor())};
  for (const Child& child : children_) {
    if (child.process) all.push_back(os::readable(child.process->exit_descriptor()));
  }
  return all;
}

}  // namespace gale::crew
