// `gale list`, `logs` and `dead-letters`: what a cluster runs, and what that has left.
#include "admin/client.hpp"
#include "admin/commands.hpp"
#include "base/log.hpp"
#include "cli/cluster_commands.hpp"
#include "cli/output.hpp"
#include "topology/spelling.hpp"

namespace gale::admin {
namespace {

using cli::Arguments;

std::string span_of(std::int64_t seconds) {
  if (seconds < 120) return fmt::format("{}s", seconds);
  if (seconds < 7200) return fmt::format("{}m", seconds / 60);
  return seconds < 172'800 ? fmt::format("{}h", seconds / 3600) : fmt::format("{}d", seconds / 86'400);
}

std::string remark_on(const Json& topology) {
  const std::string phase = topology.at("phase");
  if (phase == "failed") return "failed: " + topology::presentable(topology.value("error", ""));
  if (phase == "waiting") return "waiting for a free slot";
  return phase == "finished" ? "its input is over" : phase == "running" ? "" : phase;
}

int list(const Arguments& arguments) {
  const Json all = Client(arguments).get("topology/summary").at("topologies");
  Json records = Json::array();
  cli::Table rows{{"NAME", "STATUS", "WORKERS", "EXECUTORS", "TASKS", "UPTIME", ""}};
  for (const Json& topology : all) {
    Json& record = records.emplace_back();
    for (const auto& [key, source] : {std::pair{"name", "name"},
                                      {"status", "status"},
                                      {"workers", "workersTotal"},
                                      {"workers_wanted", "workersWanted"},
                                      {"executors", "executorsTotal"},
                                      {"tasks", "tasksTotal"},
                                      {"id", "id"},
                                      {"phase", "phase"},
                                      {"uptime_seconds", "uptimeSeconds"},
                                      {"package", "package"},
                                      {"error", "error"}})
      record[key] = topology.at(source);
    const std::string workers = workers_of(topology);
    rows.push_back({record["name"], record["status"], workers.substr(0, workers.rfind(' ')),
                    record["executors"].dump(), record["tasks"].dump(), span_of(record["uptime_seconds"]),
                    remark_on(topology)});
  }
  if (arguments.has("json"))
    fmt::print("{}\n", records.dump());
  else
    fmt::print("{}", all.empty() ? "No topologies.\n" : cli::format_table(rows));
  return 0;
}

int print_logs(const Arguments& arguments) {
  const Json lines = Client(arguments)
                         .get(path_of(arguments.operands.at(0)) + "/logs" + query_of(arguments, {"lines"}))
                         .at("lines");
  std::size_t width = 0;
  for (const Json& line : lines) width = std::max(width, line.value("host", "").size());
  for (const Json& line : lines) {
    if (arguments.has("json"))
      fmt::print("{}\n", line.dump());
    else
      fmt::print("{}\n", topology::presentable(fmt::format("{:{}} | {}", line.value("host", ""), width,
                                                           line.value("line", ""))));
  }
  return 0;
}

int handle_dead_letters(const Arguments& arguments) {
  Client client(arguments);
  const std::string& action = arguments.operands.at(0);
  const std::string path = path_of(arguments.operands.at(1)) + "/dead-letters";
  const std::string query = query_of(arguments, {"id", "component"});
  if (action == "list") {
    fmt::print("{}", client.get_text(path + query));
    return 0;
  }
  const Json answer = client.post(path + '/' + action + query);
  for (const Json& message : answer.at("messages"))
    log::write(message.value("warning", false) ? GALE_WARNING : GALE_INFO, message.value("text", ""));
  return answer.value("allGone", true) ? 0 : 3;
}

}  // namespace

void define_list(cli::Command& command) {
  command.details = "WORKERS is how many have a slot now.";
  command.flags = {cli::cluster_flag(), cli::json_flag()};
  command.run = list;
}

void define_logs(cli::Command& command) {
  command.operands = {"NAME"};
  command.details =
      R"(What its workers have logged and printed, and what Nimbus has done to it, in the order of time and
each line after its host. The last 16 MiB of each host are kept, also after a kill.)";
  command.flags = {{"lines", "NUMBER", "Only the last so many. Default: 1000", false, 'n'},
                   cli::cluster_flag(),
                   cli::json_flag()};
  command.run = print_logs;
}

void define_dead_letters(cli::Command& command) { command.run = handle_dead_letters; }

}  // namespace gale::admin
