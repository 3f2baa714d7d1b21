// `gale init`: writes a new cluster's three files.
#include <absl/strings/str_split.h>

#include "admin/commands.hpp"
#include "admin/founding.hpp"
#include "api/exchange.hpp"
#include "cluster/keys.hpp"
#include "control/assignment.hpp"
#include "topology/spelling.hpp"

namespace gale::admin {
namespace {

using cluster::Role;

Names addresses(const cli::Arguments& arguments, const std::string& flag, std::uint32_t default_port) {
  if (!arguments.has(flag)) throw UsageError("--{} is missing; see 'gale init --help'", flag);
  Names all;
  for (const std::string& list : arguments.values(flag)) {
    for (const std::string& item : Names(absl::StrSplit(list, ','))) {
      const auto address = cluster::Address::parse(item, default_port);
      if (!address)
        throw UsageError("--{} takes HOST or HOST:PORT, not {}", flag,
                         topology::presentable(topology::quote(item)));
      all.push_back(address->text());
    }
  }
  return all;
}

int init(const cli::Arguments& arguments) {
  cluster::Config config{.nimbus = addresses(arguments, "nimbus", cluster::nimbus_port),
                         .zookeeper = addresses(arguments, "zookeeper", cluster::zookeeper_port),
                         .data_dir = "/var/lib/gale",
                         .storage = arguments.value("storage").value_or("nimbus"),
                         .s3_endpoint = arguments.value("s3-endpoint").value_or("")};
  config.listen = "0.0.0.0" + config.nimbus.front().substr(config.nimbus.front().find(':'));
  if (!cluster::is_storage(config.storage))
    throw UsageError("--storage takes an absolute path, or s3://BUCKET/PREFIX");
  if (config.nimbus.size() > 1 && config.storage == "nimbus")
    throw UsageError("several Nimbuses need a --storage that they share: a folder, or s3://BUCKET/PREFIX");
  const auto slots =
      api::whole_number(arguments.value("slots").value_or("4"), "--slots", control::Links::port_step);
  if (slots == 0) throw UsageError("--slots must be at least 1");
  for (std::uint32_t slot = 0; slot < slots; ++slot) config.slots.push_back(6700 + slot);
  make_keys(config);

  const os::Path folder = arguments.operands.at(0);
  const std::array files{std::pair{folder / "nimbus.yaml", Role::nimbus},
                         std::pair{folder / "supervisor.yaml", Role::supervisor},
                         std::pair{folder / "client.yaml", Role::client}};
  for (const auto& [file, role] : files) {
    if (std::filesystem::exists(file))
      throw UsageError("{} exists, and its keys would be lost; name another folder", file.string());
  }
  os::make_private_directory(folder);
  for (const auto& [file, role] : files) write_config(file, config, role);
  fmt::print(R"(Wrote {0}, {1} and {2}. They hold keys: give each only to those that need it.

  On each Nimbus host:      gale nimbus nimbus.yaml
  On each supervisor host:  gale supervisor supervisor.yaml
  Wherever you submit:      export GALE_CLUSTER={3}
)",
             files[0].first.string(), files[1].first.filename().string(), files[2].first.filename().string(),
             std::filesystem::absolute(files[2].first).string());
  return 0;
}

}  // namespace

void make_keys(cluster::Config& config) {
  Names hosts;
  for (const std::string& address : config.nimbus) hosts.push_back(address.substr(0, address.find(':')));
  hosts.insert(hosts.end(), {"localhost", "127.0.0.1"});
  auto [certificate, private_key] = cluster::new_certificate(hosts);
  config.certificate = std::move(certificate);
  config.private_key = std::move(private_key);
  config.token = cluster::new_key();
  config.master_key = cluster::new_key();
}

void write_config(const os::Path& file, const cluster::Config& config, Role role) {
  os::write_file_durably(file, {config_text(config, role)});
}

void define_init(cli::Command& command) {
  command.operands = {"DIR"};
  command.details =
      R"(Writes nimbus.yaml, supervisor.yaml and client.yaml into the folder, each with only the keys that its
reader needs. Hosts are as the other machines reach them; several may be joined by commas.

Example:
  gale init prod --zookeeper alpha --nimbus alpha)";
  command.flags = {
      {"zookeeper", "HOST[:PORT]", "A ZooKeeper server.", true},
      {"nimbus", "HOST[:PORT]", "A Nimbus.", true},
      {"storage", "URL", "A folder that all hosts share, or s3://BUCKET/PREFIX. Default: the disk of Nimbus"},
      {"s3-endpoint", "URL", "Of an S3 service other than Amazon's."},
      {"slots", "NUMBER", "Workers on each supervisor. Default: 4"}};
  command.run = init;
}

}  // namespace gale::admin
