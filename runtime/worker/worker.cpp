#include "worker/worker.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/secrets.hpp"
#include "os/random.hpp"
#include "plugin/library.hpp"
#include "topology/context.hpp"
#include "worker/crash_handler.hpp"

namespace gale::worker {
namespace {

std::string read_secret(std::string_view name) {
  const char* folder = secure_getenv("GALE_SECRETS_DIR");
  if (folder == nullptr) throw Error("the secret '{}' is needed, but GALE_SECRETS_DIR is not set", name);
  std::string secret = os::read_file(os::Path(folder) / name);
  while (secret.ends_with('\n') || secret.ends_with('\r')) secret.pop_back();
  remember_secret(secret);
  return secret;
}

}  // namespace

Worker::Worker(const control::Assignment& assignment, transport::Node& node)
    : keeping_(assignment),
      services_{.layout = node.layout(),
                .clock = clock_,
                .outlet = &node.outlet(),
                .keeping = keeping_.get(),
                .find_plugin = [](const topology::PluginUse& use, gale_kind kind) -> const gale_component& {
                  return plugin::load_component(use.file, use.name, kind);
                },
                .read_secret = read_secret,
                .status_changed =
                    [this, &node] {
                      status_changed_ = true;
                      node.doorbell().ring();
                    },
                .run_facts = topology::run_facts(assignment.plan, assignment.run_id, assignment.run_folder,
                                                 assignment.scratch, assignment.on_cluster),
                .seed = os::random_bits(),
                .crowding =
                    [this, workers = assignment.workers_here,
                     cores = std::max(std::thread::hardware_concurrency(), 1U)] {
                      return awake_.load(std::memory_order_relaxed) * workers / cores;
                    }} {
  install_crash_handler(assignment.crash_note);
  for (std::uint32_t index = 0; index < node.layout().executors().size(); ++index) {
    const topology::Placement& place = node.layout().executors()[index];
    if (place.worker != assignment.node || place.head != index) continue;
    ExecutorThread& thread =
        threads_.try_emplace(index, services_, index, node.network(), awake_).first->second;
    for (const auto& executor : thread.chain().members())
      posts_.push_back({*executor, thread, Watchdog(node.layout().plan().timeout)});
  }
}

void Worker::follow(const std::shared_ptr<const control::Directive>& directive) {
  for (const Post& post : posts_) post.executor.follow(directive);
  if (std::exchange(started_, true)) return;
  for (auto& [head, thread] : threads_) thread.start();
}

Time Worker::step(control::NodeState& state) {
  if (status_changed_.exchange(false)) {
    all_ = executor::Status::of_none();
    for (const Post& post : posts_) all_.include(post.executor.status());
    all_.tell(state);
  }
  if (clock_.now() < next_look_) return next_look_;
  for (Post& post : posts_) watch(post);
  next_look_ = clock_.now() + Watchdog::interval;
  return next_look_;
}

void Worker::watch(Post& post) const {
  const executor::HostedTask* stuck = post.watchdog.look(post.executor.call_watch());
  if (stuck == nullptr) return;
  // A spout that waits for its source is stuck on no tuple, and killing it could lose what it has read.
  if (!services_.layout.component_of(stuck->id).spout || post.watchdog.call() != control::Call::other) {
    die_of_stuck_call(post.thread.handle(), stuck->id, post.watchdog.call());
  }
  if (post.watchdog.still_for() < services_.layout.plan().timeout + Watchdog::interval) {
    log::warning("{} blocks in a call, which holds up its tuples, its acks and any stop", stuck->name);
  }
}

std::vector<control::ExecutorReport> Worker::figures() const {
  std::vector<control::ExecutorReport> reports;
  for (const Post& post : posts_) {
    reports.push_back(post.executor.figures());
    reports.back().current_call = post.watchdog.still_for();
  }
  return reports;
}

}  // namespace gale::worker
