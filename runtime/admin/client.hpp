// A command's line to the cluster that --cluster or GALE_CLUSTER names.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "cluster/nimbus_client.hpp"

namespace gale::admin {

using Json = nlohmann::ordered_json;

class Client {
 public:
  explicit Client(const cli::Arguments& arguments);

  /// Paths are what follows /api/v1/.
  std::string get_text(const std::string& path) { return nimbus_.call({.url = path}); }
  Json get(const std::string& path) { return Json::parse(get_text(path)); }
  /// It waits for the answer however long that takes, and logs its `outlook`.
  Json post(const std::string& path, std::string_view body = {});

  /// Polls the topology's summary until `is_over`, and returns it; null if the topology is gone first.
  Json await(const std::string& id, const std::function<bool(const Json&)>& is_over);
  /// Waits for its workers to run, and returns how it stands: "ACTIVE on 2 workers". Throws if it fails.
  std::string await_start(const std::string& id);

 private:
  cluster::NimbusClient nimbus_;
};

/// "topology/NAME"
std::string path_of(const std::string& topology);
/// "?fresh&id=7", from those of the flags that were given; else empty.
std::string query_of(const cli::Arguments& arguments, const Names& flags);
/// "2 workers", "1 of 2 workers"
std::string workers_of(const Json& topology);

}  // namespace gale::admin
