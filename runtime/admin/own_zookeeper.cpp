#include "admin/own_zookeeper.hpp"

#include "base/error.hpp"
#include "cluster/daemon.hpp"
#include "os/random.hpp"

namespace gale::admin {

Names prepare_zookeeper(const os::Path& folder, const cluster::Address& address) {
  constexpr const char* jar = "/usr/share/java/zookeeper.jar";
  if (!std::filesystem::exists(jar))
    throw UsageError("ZooKeeper is not installed, as {} is missing; run: apt-get install zookeeper", jar);
  os::make_private_directory(folder);
  os::write_file(
      folder / "zoo.cfg",
      fmt::format("dataDir=data\nclientPortAddress={}\nclientPort={}\ntickTime=2000\nmaxClientCnxns=0\n"
                  "admin.enableServer=false\nautopurge.purgeInterval=1\npreAllocSize=1024\n",
                  address.host, address.port));
  return {"/usr/bin/env",
          "--chdir",
          folder,
          "java",
          "-XX:+UseSerialGC",
          "-XX:TieredStopAtLevel=1",
          "-XX:-UsePerfData",
          "-Dzookeeper.jmx.log4j.disable=true",
          "-cp",
          std::string(jar) + ":/usr/share/java/slf4j-simple.jar",
          "org.apache.zookeeper.server.ZooKeeperServerMain",
          "zoo.cfg"};
}

std::uint32_t free_port() {
  while (true) {
    const auto port = static_cast<std::uint32_t>(10'000 + os::random_bits() % 22'000);
    try {
      cluster::try_listening("127.0.0.1", port);
      return port;
    } catch (const std::system_error& error) {
      if (error.code() != std::errc::address_in_use) throw;
    }
  }
}

}  // namespace gale::admin
