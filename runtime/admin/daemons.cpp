// `gale nimbus` and `gale supervisor`: run a daemon until it is told to stop.
#include "admin/commands.hpp"
#include "api/server.hpp"
#include "cli/topology_flags.hpp"
#include "nimbus/routes.hpp"
#include "os/stop_signals.hpp"
#include "supervisor/supervisor.hpp"

namespace gale::admin {
namespace {

const cli::Flag override_flag{"config", "KEY=VALUE", "Set a key of the file.", true, 'c'};
const cli::Flag dev_flag{
    "dev", "", "As in a dev-cluster: on loopback only, and as the calling user even if that is root."};

cluster::Config settle_in(const cli::Arguments& arguments, cluster::Role role) {
  cluster::Config config = read_config(arguments.operands.at(0), role, cli::assignments(arguments, "config"));
  Names hosts = config.zookeeper;
  hosts.insert(hosts.end(),
               {config.host, role == cluster::Role::nimbus ? config.listen : config.nimbus.front()});
  const auto is_loopback = [](const std::string& host) {
    return cluster::address_of(host.substr(0, host.find(':'))).starts_with("127.");
  };
  if (!arguments.has("dev"))
    give_up_root(config);
  else if (!std::ranges::all_of(hosts, is_loopback))
    throw UsageError("--dev is only for a cluster that is all on loopback");
  os::allow_many_descriptors();
  return config;
}

int run_nimbus(const cli::Arguments& arguments) {
  const cluster::Config config = settle_in(arguments, cluster::Role::nimbus);
  const SteadyClock clock;
  os::StopSignals signals;
  nimbus::Nimbus nimbus(config, clock);
  const auto wait_until = [&](Time time) {
    std::array descriptors{os::readable(signals.descriptor()), os::readable(nimbus.descriptor())};
    os::wait(descriptors, time);
    signals.collect();
    return signals.count() == 0;
  };
  for (cluster::Outage outage("Nimbus");
       !outage.survive([&] { nimbus.join(arguments.has("new-storage")); });) {
    if (!wait_until(clock.now() + 200ms)) return 0;
  }

  nimbus::Routes routes(nimbus, config);
  const cluster::Address listen = *cluster::Address::parse(config.listen, 0);
  const api::Server server(
      {cluster::address_of(listen.host), listen.port, config.certificate, config.private_key},
      [&](const api::Request& request) { return routes.route(request); });
  const std::shared_ptr<void> closing(nullptr, [&](void* /*nothing*/) { routes.close(); });
  log::info("Nimbus listens on {}", config.listen);
  while (wait_until(nimbus.step())) {
  }
  return 0;
}

// Workers must outlive it, and so must its session, for a successor to take over. So nothing is unwound.
[[noreturn]] int run_supervisor(const cli::Arguments& arguments) {
  cluster::Config config = settle_in(arguments, cluster::Role::supervisor);
  const SteadyClock clock;
  os::StopSignals signals;
  supervisor::Supervisor supervisor(std::move(config), clock);
  try {
    for (; signals.count() == 0; signals.collect()) {
      const Time next = supervisor.step();
      std::vector<pollfd> descriptors = supervisor.descriptors();
      descriptors.push_back(os::readable(signals.descriptor()));
      os::wait(descriptors, next);
    }
    if (arguments.has("stop-workers")) supervisor.retire();
  } catch (const std::exception& error) {
    log::error("{}", error.what());
    std::_Exit(dynamic_cast<const UsageError*>(&error) != nullptr ? 2 : 1);
  }
  std::_Exit(0);
}

}  // namespace

void define_nimbus(cli::Command& command) {
  command.operands = {"FILE"};
  command.details =
      R"(FILE is the nimbus.yaml of 'gale init'. It stays in the foreground, and may be killed at any time.
Several with one shared storage elect a leader.)";
  command.flags = {override_flag,
                   {"new-storage", "", "Make its storage the cluster's, in place of one that is lost."},
                   dev_flag};
  command.run = run_nimbus;
}

void define_supervisor(cli::Command& command) {
  command.operands = {"FILE"};
  command.details =
      R"(FILE is the supervisor.yaml of 'gale init'. It stays in the foreground. Its workers outlive it, and a
supervisor that is back within 8 s adopts them; after that, their work goes to other hosts.

Example:
  gale supervisor supervisor.yaml -c slots=6700,6701)";
  command.flags = {override_flag,
                   {"stop-workers", "", "On SIGINT or SIGTERM, end the workers and withdraw the slots."},
                   dev_flag};
  command.run = run_supervisor;
}

}  // namespace gale::admin
