// `gale dev-cluster`: ZooKeeper, Nimbus and supervisors as children of this process, on loopback.
#include <fcntl.h>

#include <list>
#include <nlohmann/json.hpp>

#include "admin/commands.hpp"
#include "admin/founding.hpp"
#include "admin/own_zookeeper.hpp"
#include "api/exchange.hpp"
#include "base/counted.hpp"
#include "base/log.hpp"
#include "cluster/nimbus_client.hpp"
#include "control/assignment.hpp"
#include "os/process.hpp"
#include "os/stop_signals.hpp"

namespace gale::admin {
namespace {

namespace fs = std::filesystem;

/// A child that is started again whenever it ends, as systemd would.
class Service {
 public:
  /// With no `log`, it shares this process's streams.
  Service(std::string name, Names command, const os::Path& log = {})
      : name_(std::move(name)),
        command_(std::move(command)),
        log_path_(log),
        log_(log.empty() ? os::Descriptor() : os::open_file(log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND)) {
    start();
  }
  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;
  ~Service() {
    process_->signal(SIGTERM);
    std::array ended{os::readable(descriptor())};
    const Time deadline = SteadyClock().now() + 10s;
    while (!process_->try_wait() && SteadyClock().now() < deadline) os::wait(ended, deadline);
  }

  [[nodiscard]] int descriptor() const { return process_->exit_descriptor(); }

  /// Throws if it has ended by itself, since it would only do so again.
  void keep_up() {
    const std::optional<os::Exit> exit = process_->try_wait();
    if (!exit) return;
    constexpr int javas_status_after_sigterm = 128 + SIGTERM;
    if (exit->signal == 0 && exit->status != 0 && exit->status != javas_status_after_sigterm)
      throw Error("{} {}{}", name_, exit->describe(), log_path_.empty() ? "" : "; see " + log_path_.string());
    log::warning("{} {}, and is started again", name_, exit->describe());
    start();
  }

 private:
  void start() {
    std::vector<std::pair<int, int>> streams;
    if (log_.get() >= 0) streams = {{log_.get(), STDOUT_FILENO}, {log_.get(), STDERR_FILENO}};
    process_.emplace(command_, streams, os::Manner{.on_parents_death = SIGTERM});
  }

  std::string name_;
  Names command_;
  os::Path log_path_;
  os::Descriptor log_;
  std::optional<os::Process> process_;
};

/// The keys are those of the last time, since ZooKeeper's records are under them.
cluster::Config configure(const os::Path& folder, std::uint64_t slots) {
  const os::Path last = folder / "nimbus.yaml";
  cluster::Config config;
  if (fs::exists(last))
    config = read_config(last, cluster::Role::nimbus);
  else
    make_keys(config);
  config.zookeeper = {fmt::format("127.0.0.1:{}", free_port())};
  config.listen = fmt::format("127.0.0.1:{}", free_port());
  config.nimbus = {config.listen};
  config.host = "127.0.0.1";
  config.data_dir = folder;
  for (std::uint32_t slot = 0; slot < slots; ++slot) config.slots.push_back(6700 + slot);
  return config;
}

bool is_ready(cluster::NimbusClient& nimbus, std::uint64_t supervisors) {
  try {
    const auto summary = nlohmann::json::parse(nimbus.call({.url = "supervisor/summary"})).at("supervisors");
    return summary.size() >= supervisors;
  } catch (const Unreachable&) {
    return false;
  }
}

int run_dev_cluster(const cli::Arguments& arguments) {
  const std::uint64_t supervisors =
      api::whole_number(arguments.value("supervisors").value_or("2"), "--supervisors", 100);
  const std::uint64_t slots =
      api::whole_number(arguments.value("slots").value_or("2"), "--slots", control::Links::port_step);
  if (slots == 0) throw UsageError("--slots must be at least 1");
  const os::Path folder =
      fs::weakly_canonical(fs::absolute(arguments.value("data-dir").value_or(".gale-cluster")));
  os::make_private_directory(folder);
  const std::optional<os::Descriptor> lock = os::try_lock(folder / "lock");
  if (!lock) throw UsageError("a dev-cluster is already running in {}", folder.string());
  fs::remove(folder / "client.yaml");
  const cluster::Config config = configure(folder, slots);
  write_config(folder / "nimbus.yaml", config, cluster::Role::nimbus);
  write_config(folder / "supervisor.yaml", config, cluster::Role::supervisor);

  os::StopSignals signals;
  const std::string gale = os::program_directory() / "gale";
  std::list<Service> services;
  const std::shared_ptr<void> last_first(nullptr, [&](void* /*nothing*/) {
    while (!services.empty()) services.pop_back();
  });
  services.emplace_back(
      "ZooKeeper",
      prepare_zookeeper(folder / "zookeeper", *cluster::Address::parse(config.zookeeper.front(), 0)),
      folder / "zookeeper.log");
  services.emplace_back("Nimbus", Names{gale, "nimbus", folder / "nimbus.yaml", "--dev"});
  // Each has a loopback address of its own, so that no two slots clash, not even of two clusters.
  const std::size_t hash = std::hash<std::string>()(config.certificate);
  const std::string network = fmt::format("127.{}.{}", 2 + hash % 250, hash / 250 % 250);
  for (std::uint64_t number = 1; number <= supervisors; ++number) {
    const std::string name = fmt::format("supervisor-{}", number);
    services.emplace_back(name, Names{gale, "supervisor", folder / "supervisor.yaml", "--dev",
                                      "--stop-workers", "-c", "data_dir=" + (folder / name).string(), "-c",
                                      fmt::format("host={}.{}", network, number)});
  }

  cluster::NimbusClient nimbus(config, config.token, 0s);
  for (bool is_announced = false; signals.count() == 0; signals.collect()) {
    std::vector<pollfd> descriptors{os::readable(signals.descriptor())};
    for (Service& service : services) {
      service.keep_up();
      descriptors.push_back(os::readable(service.descriptor()));
    }
    if (!is_announced && is_ready(nimbus, supervisors)) {
      is_announced = true;
      write_config(folder / "client.yaml", config, cluster::Role::client);
      log::info(
          "the cluster is up, with {} of {}; Ctrl-C stops it. In another terminal:\nexport GALE_CLUSTER={}",
          counted(supervisors, "supervisor"), counted(slots, "slot"), (folder / "client.yaml").string());
    }
    os::wait(descriptors, is_announced ? never : SteadyClock().now() + 50ms);
  }
  return 0;
}

}  // namespace

void define_dev_cluster(cli::Command& command) {
  command.details =
      R"(Starts ZooKeeper, Nimbus and supervisors on loopback as the calling user, writes DIR/client.yaml when
they are ready, and stays in the foreground. A daemon that is killed is started again. Topologies
that were running when it stopped go on when it is next started in that folder.

Example:
  gale dev-cluster --data-dir /tmp/cluster &
  gale list --cluster /tmp/cluster/client.yaml)";
  command.flags = {{"data-dir", "DIR", "For everything. Default: .gale-cluster"},
                   {"supervisors", "NUMBER", "Default: 2"},
                   {"slots", "NUMBER", "Of each supervisor. Default: 2"}};
  command.run = run_dev_cluster;
}

}  // namespace gale::admin
