#include "cluster/testbed.hpp"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "admin/own_zookeeper.hpp"
#include "base/error.hpp"
#include "plugins/trial.hpp"

namespace gale::test {
namespace {

namespace fs = std::filesystem;

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

const char* const following_count = R"(
config: {topology.workers: 2, topology.checkpoint.interval.ms: 100}
spouts: [{id: lines, plugin: file, options: {path: ${shared}/text, follow: true}}]
bolts:
  - {id: split, plugin: split, from: lines, parallelism: 2}
  - {id: count, plugin: count, from: split, parallelism: 2, numTasks: 4}
  - {id: out, plugin: file, from: count, options: {path: ${shared}/counts}}
)";

// The build may be in a folder that is closed to other users.
Testbed::Testbed() {
  fs::permissions(box.path(), fs::perms::owner_all | fs::perms::others_read | fs::perms::others_exec);
  const Result made = run_shell(box, R"(umask 022; mkdir bin; mkdir -m 777 shared; : >shared/text
    built=$(dirname "$GALE"); ln "$built"/gale* bin/ || cp --remove-destination "$built"/gale* bin/)");
  EXPECT_EQ(made.status, 0) << made.err;
}

void Testbed::TearDown() {
  feeder_ = {};
  std::string said;
  for (auto& [host, daemon] : daemons_) {
    daemon.signal(SIGKILL);
    EXPECT_TRUE(test::eventually([&, &program = daemon] {
      const std::vector<pid_t> left = program.processes();
      for (const pid_t process : left) ::kill(process, SIGKILL);
      return left.empty();
    }));
    said += fmt::format("--- a daemon on {}\n{}", hosts.address(host), daemon.err());
  }
  said += run_shell(box, "tail -n 60 supervisor-*/logs/*").out;
  EXPECT_THAT(said, testing::Not(testing::ContainsRegex("Sanitizer|runtime error:")));
  if (HasFailure()) fmt::print("{}", said);
}

void Testbed::start_zookeeper() {
  zookeeper.emplace(
      box, admin::prepare_zookeeper(box / "zookeeper", *cluster::Address::parse(zookeeper_address_, 0)),
      Launch{.wrapper = hosts.on(0)});
}

void Testbed::found(const std::vector<int>& nimbus_hosts, const Words& flags) {
  zookeeper_address_ = fmt::format("{}:{}", hosts.address(0), admin::free_port());
  start_zookeeper();
  Words arguments{"init", "keys", "--zookeeper", zookeeper_address_};
  for (const int host : nimbus_hosts) arguments.insert(arguments.end(), {"--nimbus", hosts.address(host)});
  expect(joined(arguments, flags));
  box.write("nimbus.pem", config(cluster::Role::client).certificate);
}

void Testbed::start_cluster(int supervisors, int slots, const Words& flags) {
  found({0}, flags);
  start_nimbus(0);
  for (int host = 1; host <= supervisors; ++host) start_supervisor(host, slots);
  await_supervisors(supervisors);
}

Program& Testbed::start_daemon(const std::string& role, int host, Words flags, const Words& wrapper) {
  // In a namespace, it has to find its own address.
  if (!hosts.are_isolated()) flags.insert(flags.begin(), {"-c", "host=" + hosts.address(host)});
  const Words words{box / "bin/gale",
                    role,
                    "keys/" + role + ".yaml",
                    "-c",
                    "user=nobody",
                    "-c",
                    fmt::format("data_dir={}/{}-{}", box.path().string(), role, host)};
  return daemons_
      .emplace_back(std::piecewise_construct, std::tuple(host),
                    std::forward_as_tuple(
                        box, joined(words, flags),
                        Launch{.environment = environment, .wrapper = joined(hosts.on(host), wrapper)}))
      .second;
}

Program& Testbed::start_nimbus(int host, const Words& flags) {
  return *(nimbuses_[host] =
               &start_daemon("nimbus", host,
                             joined({"-c", fmt::format("listen={}:6627", hosts.address(host))}, flags), {}));
}

Program& Testbed::start_supervisor(int host, int slots, const Words& flags, const Words& wrapper) {
  Numbers ports = numbers_below(slots);
  for (std::int64_t& port : ports) port += 6700;
  return *(supervisors_[host] = &start_daemon(
               "supervisor", host, joined({"-c", "slots=" + absl::StrJoin(ports, ",")}, flags), wrapper));
}

void Testbed::await_supervisors(std::int64_t count) {
  ASSERT_TRUE(eventually([&] { return view("cluster/summary")["supervisors"] == count; })) << count;
}

std::vector<pid_t> Testbed::processes_on(int host, const std::string& name) const {
  std::vector<pid_t> all;
  for (const auto& [place, daemon] : daemons_) {
    if (place == host) std::ranges::copy(daemon.processes(name), std::back_inserter(all));
  }
  return all;
}

void Testbed::kill_and_wait(Program& program) {
  program.signal(SIGKILL);
  ASSERT_TRUE(eventually([&] { return !program.is_running(); }));
}

Result Testbed::command(const Words& arguments) const {
  return run_gale(box, arguments,
                  {.environment = {"GALE_CLUSTER=keys/client.yaml", "GALE_PLUGIN_PATH=" GALE_PROBES},
                   .wrapper = hosts.on(0)});
}

Result Testbed::expect(const Words& arguments, int status) const {
  Result result = command(arguments);
  EXPECT_EQ(result.status, status) << absl::StrJoin(arguments, " ") << ": " << result.err;
  return result;
}

Result Testbed::send(const std::string& verb, const std::string& topology, const Words& flags,
                     int status) const {
  box.write("job/job.yaml",
            "name: job\n" + absl::StrReplaceAll(topology, {{"${shared}", (box / "shared").string()}}));
  return expect(joined({verb, "job/job.yaml"}, flags), status);
}

Result Testbed::http(const std::string& method, const std::string& path, const Words& options,
                     int host) const {
  const bool has_own_token = std::ranges::count(options, "--oauth2-bearer") > 0;
  const Words curl{"curl",
                   "--silent",
                   "--noproxy",
                   "*",
                   "--path-as-is",
                   "--max-time",
                   "20",
                   "--cacert",
                   "nimbus.pem",
                   "--request",
                   method,
                   "--write-out",
                   "%{stderr}%{http_code}",
                   fmt::format("https://{}:6627/api/v1/{}", hosts.address(host), path)};
  Result result =
      Program(box,
              joined(joined(curl, options),
                     has_own_token ? Words{} : Words{"--oauth2-bearer", config(cluster::Role::client).token}),
              {.wrapper = hosts.on(0)})
          .wait();
  result.status = std::stoi(result.err);
  return result;
}

Data Testbed::view(const std::string& path) const {
  for (const auto& [host, daemon] : nimbuses_) {
    if (const Result result = http("GET", path, {"--connect-timeout", "1"}, host); result.status == 200)
      return parse_json(result.out);
  }
  std::this_thread::sleep_for(50ms);  // Callers poll.
  return Data::map({});
}

Data Testbed::listed() const {
  const Result result = command({"list", "--json"});
  const Data all = parse_json(result.status == 0 ? result.out : "[]");
  return all.items().empty() ? Data() : Data(all.items().front());
}

void Testbed::await_listed(const std::string& key, const Data& value) const {
  ASSERT_TRUE(eventually([&] {
    const Data job = listed();
    if (!job.is_null() && job[key] == value) return true;
    std::this_thread::sleep_for(50ms);
    return false;
  })) << key
      << " in " << command({"list", "--json"}).out;
}

void Testbed::await_log(const std::string& text) const {
  ASSERT_TRUE(eventually([&] {
    std::this_thread::sleep_for(50ms);
    return logs().find(text) != std::string::npos;
  })) << text;
}

int Testbed::host_of(std::size_t worker) const {
  const Data job = view();
  const std::string address(job["workers"].items()[worker]["host"].text());
  return std::stoi(address.substr(address.rfind('.') + 1)) - 1;
}

cluster::Config Testbed::config(cluster::Role role) const {
  constexpr std::array files{"keys/nimbus.yaml", "keys/supervisor.yaml", "keys/client.yaml"};
  return read_config(box / files.at(static_cast<std::size_t>(role)), role);
}

std::unique_ptr<cluster::ZooKeeperStore> Testbed::connect(const cluster::Config& config) {
  auto store = std::make_unique<cluster::ZooKeeperStore>(config);
  EXPECT_TRUE(eventually([&] {
    try {
      store->renew();
      return true;
    } catch (const Unreachable&) {
      return false;
    }
  }));
  return store;
}

void Testbed::start_feeding() {
  feeder_ = std::jthread(
      [this, verses = lines_of(run_shell(box, "bible -f gen1:1-gen5:32").out)](const std::stop_token& stop) {
        for (std::size_t verse = 0; !stop.stop_requested(); std::this_thread::sleep_for(20ms))
          box.append("shared/text", verses[verse++ % verses.size()] + '\n');
      });
}

void Testbed::await_progress() const {
  const auto size = [&] {
    return fs::exists(box / "shared/counts") ? fs::file_size(box / "shared/counts") : 0;
  };
  // One checkpoint may have been under way, and be published by two tasks.
  for (int growths = 0; growths < 3; ++growths)
    ASSERT_TRUE(eventually([&, before = size()] { return size() > before; }));
}

void Testbed::expect_exact_totals() {
  feeder_ = {};
  box.append("shared/text", "END\n");
  ASSERT_TRUE(eventually([&] {
    std::this_thread::sleep_for(20ms);
    return box.read("shared/counts").find(R"("END")") != std::string::npos;
  }));
  expect({"kill", "job", "-w", "0"});
  std::map<std::string, std::int64_t> totals;
  for (const Data& line : parse_json_lines(box.read("shared/counts"))) {
    ASSERT_LT(std::exchange(totals[std::string(line["word"].text())], line["count"].integer()),
              line["count"].integer())
        << line["word"].text();
  }
  EXPECT_EQ(totals, word_totals(box, "shared/text"));
}

}  // namespace gale::test
