// 1,000 hosts and 10,000 tasks on a real ZooKeeper. The scheduler, the directors and each host's session and
// dealings with it are the product's; only the workers are played. Prints its figures as JSON.
#include <arpa/inet.h>
#include <fcntl.h>

#include <list>
#include <thread>

#include "admin/own_zookeeper.hpp"
#include "cluster/daemon.hpp"
#include "cluster/keys.hpp"
#include "cluster/zookeeper_store.hpp"
#include "nimbus/scheduler.hpp"
#include "os/process.hpp"
#include "supervisor/liaison.hpp"
#include "supervisor/postings.hpp"

namespace gale::bench {
namespace {

constexpr std::uint32_t host_count = 1000;
constexpr std::uint32_t topology_count = 100;
constexpr std::uint32_t tasks_each = 100;
constexpr std::uint32_t workers_each = 35;
constexpr std::uint32_t hosts_lost = 100;

Time now() { return SteadyClock().now(); }

void connect(cluster::ZooKeeperStore& store) {
  for (cluster::Outage outage("the simulation"); !outage.survive([&] { store.renew(); });)
    std::this_thread::sleep_for(1ms);
}

/// A worker and its acker that do at once whatever they are told.
class PlayedWorker {
 public:
  PlayedWorker(coordination::Store& store, const supervisor::Posting& posting, const topology::Layout& layout,
               std::string name)
      : liaison_(store, *posting.deployment, posting.worker, layout), name_(std::move(name)) {}

  /// Returns whether it runs.
  bool step(const supervisor::Posting& posting, bool checkpoints) {
    const control::Directive* const directive = liaison_.directive(*posting.deployment);
    if (directive == nullptr) return false;
    const std::string address = fmt::format("{}/{}", name_, directive->restarts);
    const control::Endpoints endpoints{"ipc://@gale-" + address, "ipc://@gale-publisher", "0123456789abcdef",
                                       "tcp://10.0.0.1:6700", "tcp://10.0.0.1:6900"};
    const bool is_included =
        posting.worker < directive->nodes.size() && directive->nodes[posting.worker] == endpoints;
    const bool runs = is_included && directive->phase == control::Phase::run;
    control::NodeState state{.endpoints = endpoints, .ready = is_included ? directive->incarnation : 0};
    if (checkpoints && runs && posting.worker == 0) {
      state.prepared = {directive->checkpoint.epoch + 1, "manifest"};
      state.prepared_in = directive->incarnation;
    }
    liaison_.tell(*posting.deployment, {.restarts = directive->restarts, .nodes = {state, state}});
    return runs;
  }

 private:
  supervisor::Liaison liaison_;
  std::string name_;
};

struct Host {
  Host(const cluster::Config& config, const std::string& id)
      : store(config), postings(store, {id, id}, config.nimbus_public_key) {}

  void step(const topology::Layout& layout, bool checkpoints) {
    connect(store);
    seen = store.changes();
    running = 0;
    const auto wanted = postings.read({6700, 6701, 6702, 6703});
    std::erase_if(workers, [&](const auto& entry) { return !wanted.contains(entry.first); });
    for (const auto& [key, posting] : wanted)
      running +=
          workers.try_emplace(key, store, posting, layout, key).first->second.step(posting, checkpoints) ? 1
                                                                                                         : 0;
  }

  cluster::ZooKeeperStore store;
  supervisor::Postings postings;
  std::map<std::string, PlayedWorker> workers;
  std::uint64_t seen = UINT64_MAX;
  std::size_t running = 0;
};

/// What ZooKeeper has done so far, by its own account.
struct Load {
  std::uint64_t requests = 0;
  std::uint64_t writes = 0;
  std::uint64_t nodes = 0;
  double processor_seconds = 0;

  static Load of(const os::Process& server, std::uint32_t port) {
    const sockaddr_in address{AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}};
    const os::Descriptor socket(::socket(AF_INET, SOCK_STREAM, 0));
    os::check(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
              "connect");
    os::write_all(socket.get(), "srvr", "ask ZooKeeper");
    std::string text(4096, '\0');
    os::check(::recv(socket.get(), text.data(), text.size(), MSG_WAITALL), "hear ZooKeeper");
    const auto figure = [&](const std::string& label) {
      return std::stoull(text.substr(text.find(label) + label.size()), nullptr, 0);
    };
    clockid_t clock = 0;
    timespec used{};
    ::clock_getcpuclockid(server.pid(), &clock);
    ::clock_gettime(clock, &used);
    return {figure("Received: "), figure("Zxid: "), figure("Node count: "),
            static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) / 1e9};
  }
};

topology::Plan wide_plan() {
  constexpr std::uint32_t half = tasks_each / 2;
  return {
      .guarantee = topology::Guarantee::exactly_once,
      .workers = workers_each,
      .ackers = workers_each,
      .components = {{.id = "in", .spout = true, .executors = half, .tasks = half, .streams = {{"default"}}},
                     {.id = "out", .executors = half, .tasks = half, .first_task = half + 1}},
      .edges = {{.to = 1}}};
}

class Simulation {
 public:
  explicit Simulation(const cluster::Config& config)
      : store_(config),
        depot_(config),
        logbook_(config.data_dir),
        scheduler_(store_, depot_, logbook_, config.master_key) {
    connect(store_);
    store_.lay_out();
    cluster::Config supervisors = config;
    supervisors.master_key.clear();
    for (std::uint32_t host = 0; host < host_count; ++host)
      hosts_.emplace_back(supervisors, cluster::new_id()).step(layout_, false);
  }

  /// Returns the scheduler's time, with its waits for ZooKeeper.
  Duration submit_all() {
    const Time start = now();
    for (std::uint32_t number = 0; number < topology_count; ++number) {
      const std::string name = fmt::format("job{}", number);
      scheduler_.launch({.name = name,
                         .id = name,
                         .version = nimbus::completed({"none", workers_each}, layout_.plan()),
                         .start = {.run = "run", .resumable = true}});
    }
    return now() - start + schedule();
  }

  Duration schedule() {
    const Time start = now();
    connect(store_);
    scheduler_.step(start + skipped_);
    return now() - start;
  }

  void step_hosts(bool checkpoints) {
    for (Host& host : hosts_) {
      if (checkpoints || host.seen != host.store.changes()) host.step(layout_, checkpoints);
    }
  }

  void settle() {
    for (int calm = 0; calm < 3; std::this_thread::sleep_for(20ms)) {
      step_hosts(false);
      schedule();
      std::size_t running = 0;
      for (const Host& host : hosts_) running += host.seen == host.store.changes() ? host.running : 0;
      calm = running == topology_count * workers_each ? calm + 1 : 0;
    }
  }

  /// Returns the time of the step that moves their work.
  Duration lose_hosts() {
    for (std::uint32_t lost = 0; lost < hosts_lost; ++lost) hosts_.pop_back();
    while (scheduler_.supervisors().size() > hosts_.size()) std::this_thread::sleep_for(10ms);
    schedule();
    skipped_ += nimbus::Scheduler::grace;
    return schedule();
  }

 private:
  topology::Layout layout_{wide_plan()};
  cluster::ZooKeeperStore store_;
  nimbus::Depot depot_;
  nimbus::Logbook logbook_;
  nimbus::Scheduler scheduler_;
  std::list<Host> hosts_;
  Duration skipped_{0};
};

void simulate(const os::Path& folder) {
  os::allow_many_descriptors();
  const cluster::Address address{"127.0.0.1", admin::free_port()};
  const os::Descriptor log = os::open_file(folder / "zookeeper.log", O_WRONLY | O_CREAT);
  const os::Process server(admin::prepare_zookeeper(folder / "zookeeper", address),
                           {{log.get(), 1}, {log.get(), 2}});
  cluster::Config config{.zookeeper = {address.text()}, .data_dir = folder, .master_key = cluster::new_key()};
  config.supervisor_key = cluster::supervisor_key_of(config.master_key);
  config.nimbus_public_key = cluster::public_key_of(cluster::signing_key_of(config.master_key));
  Simulation simulation(config);
  const auto load = [&] { return Load::of(server, address.port); };
  const auto milliseconds = [](Duration time) {
    return std::chrono::duration<double, std::milli>(time).count();
  };

  const Load empty = load();
  const Duration placing = simulation.submit_all();
  simulation.settle();
  const Load started = load();
  const Duration looking = simulation.schedule();
  constexpr int seconds = 10;
  const Time start = now();
  for (int second = 1; second <= seconds; ++second) {
    simulation.step_hosts(true);
    simulation.step_hosts(false);
    std::this_thread::sleep_until(start + std::chrono::seconds(second));
  }
  const double steady_seconds = milliseconds(now() - start) / 1000;
  const Load steady = load();
  const Duration moving = simulation.lose_hosts();
  simulation.settle();
  const auto rate = [&](auto more) { return static_cast<double>(more) / steady_seconds; };
  fmt::print(
      R"({{"placing_ms": {}, "looking_ms": {}, "moving_ms": {}, "start_requests": {}, "nodes": {}, "requests": {}, "writes": {}, )"
      R"("processor_percent": {}, "loss_requests": {}}})"
      "\n",
      milliseconds(placing), milliseconds(looking), milliseconds(moving), started.requests - empty.requests,
      started.nodes, rate(steady.requests - started.requests), rate(steady.writes - started.writes),
      100 * rate(steady.processor_seconds - started.processor_seconds), load().requests - steady.requests);
}

}  // namespace
}  // namespace gale::bench

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  gale::bench::simulate(argv[1]);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
