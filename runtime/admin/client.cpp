#include "admin/client.hpp"

#include <thread>

#include "base/counted.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "cluster/zookeeper_store.hpp"

namespace gale::admin {
namespace {

cluster::NimbusClient connect(const cli::Arguments& arguments) {
  const char* const variable = ::secure_getenv("GALE_CLUSTER");
  const std::string file = arguments.value("cluster").value_or(variable != nullptr ? variable : "");
  if (file.empty())
    throw UsageError(
        "name the cluster's client.yaml with --cluster FILE or in GALE_CLUSTER; 'gale init' and 'gale "
        "dev-cluster' write one");
  const cluster::Config config = read_config(file, cluster::Role::client);
  return {config, config.token, 2 * cluster::ZooKeeperStore::session};
}

}  // namespace

Client::Client(const cli::Arguments& arguments) : nimbus_(connect(arguments)) {}

Json Client::post(const std::string& path, std::string_view body) {
  Json answer = Json::parse(nimbus_.call({.method = "POST", .url = path, .body = body, .patience = 0s}));
  if (answer.contains("outlook")) log::info("{}", answer.value("outlook", ""));
  return answer;
}

std::string Client::await_start(const std::string& id) {
  const Time deadline = SteadyClock().now() + 30s;
  const Json now = await(id, [&](const Json& topology) {
    return (topology.at("phase") != "starting" && topology.at("phase") != "stopping") ||
           SteadyClock().now() > deadline;
  });
  if (now.is_null()) throw Error("the topology has been killed meanwhile");
  const std::string phase = now.at("phase");
  if (phase == "failed") {
    throw Error(
        "'{0}' has failed: {1}\nIt is INACTIVE. See 'gale logs {0}'; 'gale activate' tries again, and "
        "'gale upgrade' takes a mended file.",
        now.value("name", ""), now.value("error", ""));
  }
  const std::string status = now.at("status");
  if (phase == "waiting") return status + " and waiting for a free slot";
  return status + (phase == "starting" ? " and still starting on " : " on ") + workers_of(now);
}

Json Client::await(const std::string& id, const std::function<bool(const Json&)>& is_over) {
  for (std::uint32_t polls = 4;; ++polls) {
    const Json all = get("topology/summary").at("topologies");
    const auto topology = std::ranges::find_if(all, [&](const Json& one) { return one.at("id") == id; });
    if (topology == all.end()) return nullptr;
    if (is_over(*topology)) return *topology;
    std::this_thread::sleep_for(std::min<Duration>(polls * 2ms, 250ms));
  }
}

std::string path_of(const std::string& topology) { return "topology/" + net::url_escape(topology); }

std::string query_of(const cli::Arguments& arguments, const Names& flags) {
  std::string query;
  for (const std::string& flag : flags) {
    for (const std::string& value : arguments.values(flag))
      query += fmt::format("{}{}={}", query.empty() ? '?' : '&', flag, net::url_escape(value));
  }
  return query;
}

std::string workers_of(const Json& topology) {
  const std::size_t now = topology.at("workersTotal");
  const std::size_t wanted = topology.at("workersWanted");
  return (now < wanted ? fmt::format("{} of ", now) : "") + counted(wanted, "worker");
}

}  // namespace gale::admin
