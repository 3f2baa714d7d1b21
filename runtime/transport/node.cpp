#include "transport/node.hpp"

#include <malloc.h>
#include <sched.h>

#include <array>

#include "base/log.hpp"
#include "control/messages.hpp"
#include "os/files.hpp"
#include "os/stop_signals.hpp"

namespace gale::transport {
namespace {

using control::Phase;

/// By then its work has gone to another host.
constexpr std::uint32_t most_beats_alone = 20;
constexpr std::uint32_t most_beats_connecting = 15;

void prepare_process() {
  os::shrug_off_stop_signals();
  os::allow_many_descriptors();
  // With more threads than cores, a receiver that preempts its sender gets a sliver of a batch. Under
  // this policy it waits its turn, and an idle core still takes it at once. A chosen policy stands.
  const sched_param no_priority{};
  if (::sched_getscheduler(0) == SCHED_OTHER) ::sched_setscheduler(0, SCHED_BATCH, &no_priority);
  // Frames come and go in bursts, and giving their pages back each time costs a fault per page.
  ::mallopt(M_TRIM_THRESHOLD, 16 << 20);  // NOLINT(concurrency-mt-unsafe): there is one thread yet
  ::mallopt(M_MMAP_THRESHOLD, 4 << 20);   // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

Node::Node(const control::Assignment& assignment, os::Path assignment_file)
    : layout_(assignment.plan),
      network_(assignment.links.key),
      carrier_(
          network_, layout_, assignment.node, assignment.links,
          [this](std::uint32_t executor, wire::Frame frame) { role_->deliver(executor, std::move(frame)); }),
      switchboard_(layout_, assignment.node, carrier_),
      directives_(network_, Socket::Type::subscribe),
      reports_(network_, Socket::Type::push),
      last_report_{assignment.node, assignment.launch},
      assignment_file_(std::move(assignment_file)),
      outlives_supervisor_(assignment.on_cluster) {
  call_supervisor(assignment.supervisor);
}

void Node::call_supervisor(const control::Endpoints& supervisor) {
  supervisor_ = supervisor;
  directives_.subscribe("");
  directives_.connect(supervisor.publisher);
  reports_.connect(supervisor.inbox);
}

void Node::look_for_supervisor() {
  if (beats_alone_ > most_beats_alone) {
    log::error("{} ends, having had no supervisor for {}s", layout_.node_name(last_report_.node),
               most_beats_alone);
    std::_Exit(1);  // Its threads may be waiting for storage.
  }
  const auto supervisor = control::decode<control::Assignment>(os::read_file(assignment_file_)).supervisor;
  if (supervisor == supervisor_) return;
  directives_.reopen();
  reports_.reopen();
  call_supervisor(supervisor);
  follow_directives();
}

void Node::serve(Role& role) {
  role_ = &role;
  const SteadyClock clock;
  control::NodeState state{.endpoints = carrier_.endpoints()};
  follow_directives();
  while (true) {
    const bool more = carrier_.receive(switchboard_);
    const Time next_step = role.step(state);
    const Time now = clock.now();
    const Time next_check = check_links(state, now);
    if (directive_->phase == Phase::exit && role.has_closed()) return;

    const auto [inbox, subscriber] = carrier_.descriptors();
    std::array waited{os::readable(directives_.descriptor()), os::readable(doorbell_.descriptor()),
                      os::readable(inbox), os::readable(subscriber)};
    os::wait(waited, more ? now : std::min(next_step, next_check));
    if (waited[0].revents != 0) follow_directives();
    if (waited[1].revents != 0) static_cast<void>(doorbell_.answer());
  }
}

Time Node::check_links(control::NodeState& state, Time now) {
  const bool connecting = state.ready != directive_->incarnation && role_->is_ready();
  if (connecting && carrier_.has_subscribers()) state.ready = directive_->incarnation;

  const bool beat = now >= next_beat_;
  if (beat) next_beat_ = now + 1s;
  if (beat && outlives_supervisor_ && ++beats_alone_ > 1) look_for_supervisor();
  if (beat) beats_connecting_ = connecting ? beats_connecting_ + 1 : 0;
  if (connecting && beats_connecting_ > most_beats_connecting) {
    beats_connecting_ = 0;
    state.broken = directive_->incarnation;
    state.broken_link = fmt::format("the subscribers of {} did not reach it in {}s",
                                    layout_.node_name(last_report_.node), most_beats_connecting);
  }
  if (beat && directive_->phase == Phase::run) switchboard_.beat();
  if (!switchboard_.fault().empty()) {
    state.broken = directive_->incarnation;
    state.broken_link = switchboard_.fault();
  }
  if (beat || state != last_report_.state) report(state);
  // Executors share the publisher, so its descriptor cannot be waited on.
  return connecting ? now + 1ms : next_beat_;
}

void Node::follow_directives() {
  while (const auto text = directives_.receive()) {
    beats_alone_ = 0;
    if (text->bytes.empty()) continue;
    auto directive =
        std::make_shared<const control::Directive>(control::decode<control::Directive>(text->bytes));
    const bool includes_this_process = last_report_.node < directive->nodes.size() &&
                                       directive->nodes[last_report_.node] == carrier_.endpoints();
    if (!includes_this_process && directive->phase != Phase::exit) continue;
    if (includes_this_process && directive->incarnation != directive_->incarnation) {
      switchboard_.reset(directive->incarnation);
      carrier_.connect(directive->incarnation, directive->nodes);
    }
    directive_ = std::move(directive);
    role_->follow(directive_);
  }
}

void Node::report(const control::NodeState& state) {
  last_report_.state = state;
  last_report_.executors = role_->figures();
  reports_.send_text(control::encode(last_report_));
}

int run_node(int argc, char** argv, const std::function<void(const control::Assignment&, Node&)>& serve) {
  const std::span arguments(argv, argc);
  if (arguments.size() != 2 || arguments[1][0] == '-') {
    log::error("{} is started by `gale`; see `gale --help`", arguments[0]);
    return 2;
  }
  try {
    prepare_process();
    const auto assignment = control::decode<control::Assignment>(os::read_file(arguments[1]));
    Node node(assignment, arguments[1]);
    serve(assignment, node);
    return 0;
  } catch (const std::exception& error) {
    log::error("{}: {}", os::Path(arguments[0]).filename().string(), error.what());
    return 1;
  }
}

}  // namespace gale::transport
