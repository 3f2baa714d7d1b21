// `gale activate`, `deactivate`, `rebalance` and `kill`, with Storm's flags.
#include "admin/client.hpp"
#include "admin/commands.hpp"
#include "base/error.hpp"
#include "base/log.hpp"
#include "cli/cluster_commands.hpp"

namespace gale::admin {
namespace {

using cli::Arguments;

/// Returns the topology's id.
std::string order(Client& client, const Arguments& arguments, const std::string& what,
                  std::string_view body = {}) {
  const std::optional<std::string> wait = arguments.value("wait");
  return client
      .post(path_of(arguments.operands.at(0)) + '/' + what + (wait ? '/' + net::url_escape(*wait) : ""), body)
      .at("topologyId");
}

void define_switch(cli::Command& command) {
  command.operands = {"NAME"};
  command.flags = {cli::cluster_flag()};
  command.run = [what = command.name](const Arguments& arguments) {
    Client client(arguments);
    const std::string id = order(client, arguments, what);
    log::info("{} is {}", arguments.operands.at(0), what == "activate" ? client.await_start(id) : "INACTIVE");
    return 0;
  };
}

/// A command that names a wait does not sit through it.
bool waits_it_out(const Arguments& arguments) { return arguments.value("wait").value_or("0") == "0"; }

int rebalance(const Arguments& arguments) {
  Json options = Json::object();
  if (const auto workers = arguments.value("num-workers")) options["numWorkers"] = *workers;
  for (const std::string& pair : arguments.values("executors")) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos) throw UsageError("-e takes COMPONENT=NUMBER");
    options["executors"][pair.substr(0, equals)] = pair.substr(equals + 1);
  }
  Client client(arguments);
  const std::string id =
      order(client, arguments, "rebalance",
            Json{{"rebalanceOptions", options}}.dump(-1, ' ', false, Json::error_handler_t::replace));
  const Json now = client.await(id, [&](const Json& topology) {
    return topology.at("status") != "REBALANCING" || !waits_it_out(arguments);
  });
  if (now.is_null()) throw Error("the topology has been killed meanwhile");
  const std::string outcome =
      fmt::format(", with {} executors on {}", now.value("executorsTotal", 0), workers_of(now));
  log::info("{} is {}{}", now.value("name", ""), now.value("status", ""),
            now.at("status") == "REBALANCING" ? "" : outcome);
  return 0;
}

int kill_topology(const Arguments& arguments) {
  Client client(arguments);
  const std::string id = order(client, arguments, "kill");
  const bool is_gone =
      client.await(id, [&](const Json&) { return !arguments.has("wait") || !waits_it_out(arguments); })
          .is_null();
  log::info("{} is {}", arguments.operands.at(0),
            is_gone ? "removed" : "KILLED, and will be removed when the wait is over");
  return 0;
}

}  // namespace

void define_activate(cli::Command& command) {
  define_switch(command);
  command.details = "One that has failed is started again from its last checkpoint.";
}

void define_deactivate(cli::Command& command) {
  define_switch(command);
  command.details = "Its workers stay, and finish the tuples under way.";
}

void define_rebalance(cli::Command& command) {
  command.operands = {"NAME"};
  command.details =
      R"(The topology drains and saves, and goes on from there in slots that are chosen afresh. A component
keeps its tasks, and gets no more executors than it has tasks. Without -w, the command returns
when that is done.

Example:
  gale rebalance wordcount -n 4 -e count=4 -e split=2)";
  command.flags = {{"wait", "SECS", "Pause for this long, and no longer wait for it to drain.", false, 'w'},
                   {"num-workers", "NUMBER", "Of workers.", false, 'n'},
                   {"executors", "ID=NUMBER", "Of a component's executors.", true, 'e'},
                   cli::cluster_flag()};
  command.run = rebalance;
}

void define_kill(cli::Command& command) {
  command.operands = {"NAME"};
  command.details =
      R"(The spouts stop at once, and the topology drains and saves. It is listed as KILLED, and keeps its name
and slots, until the wait is over. Its checkpoint, dead letters and log stay, and the next submit of
that name resumes it. With -w 0 it has up to 5 s to save, and the command returns when it is gone.)";
  command.flags = {{"wait", "SECS", "Default: the topology's message timeout.", false, 'w'},
                   cli::cluster_flag()};
  command.run = kill_topology;
}

}  // namespace gale::admin
