// A run with a real server beside it, on a loopback address of its own.
#pragma once

#include <fmt/core.h>

#include <gale/kit/json.hpp>

#include "os/random.hpp"
#include "plugins/trial.hpp"

namespace gale::test {

class WithServer : public Trial {
 protected:
  /// What would break out of a command, a URL, a header or JSON.
  static constexpr const char* awkward = "a b\r\nDEL x\r\n'\"\\ {{ 1 }} %2F/?&=#<\u00e4\x01";

  void start_server(const Words& command) {
    server.emplace(box, command);
    ASSERT_TRUE(eventually(
        [&] { return server->out().find("Ready to accept") != std::string::npos || !server->is_running(); }));
    ASSERT_TRUE(server->is_running()) << server->out() << server->err();
  }
  void start_redis(const Words& more = {}) {
    Words command{"redis-server", "--bind",           address, "--port",
                  "16379",        "--save",           "",      "--appendonly",
                  "yes",          "--protected-mode", "no"};
    command.insert(command.end(), more.begin(), more.end());
    start_server(command);
  }
  void start_api(const Words& more = {}) {
    Words command{"python3", os::Path(GALE_SOURCE_DIR) / "tests/integration/connectors/api.py", address,
                  "18080"};
    command.insert(command.end(), more.begin(), more.end());
    start_server(command);
  }
  /// What redis-cli prints.
  std::string ask_redis(const std::string& words) const {  // NOLINT(modernize-use-nodiscard)
    return run_shell(box, fmt::format("redis-cli -h {} -p 16379 {}", address, words)).out;
  }

  /// The values, in the field `v`, through a bolt `it` to standard output as JSON.
  [[nodiscard]] std::string through(const std::vector<Data>& values, const std::string& bolt) const {
    std::string lines;
    for (const Data& value : values) lines += kit::to_json(Data::map({{"v", value}})) + '\n';
    box.write("values", lines);
    return R"(
spouts: [{id: in, plugin: file, options: {path: values, format: jsonl, fields: [v]}}]
bolts:
  - {id: out, plugin: file, from: it, options: {path: '-'}}
  - {id: it, from: in, )" +
           bolt + "}\n";
  }
  [[nodiscard]] std::string redis(const std::string& options, const std::string& login = "",
                                  const std::string& database = "") const {
    return fmt::format("plugin: redis, options: {{url: 'redis://{}{}:16379{}', {}}}", login, address,
                       database, options);
  }
  [[nodiscard]] std::string http(const std::string& path, const std::string& options = "",
                                 const std::string& scheme = "http") const {
    return fmt::format("plugin: http, options: {{url: '{}://{}:18080{}', {}}}", scheme, address, path,
                       options);
  }

  std::string address = fmt::format("127.{}.{}.1", 2 + os::random_bits() % 250, os::random_bits() % 250);
  std::optional<Program> server;
};

}  // namespace gale::test
