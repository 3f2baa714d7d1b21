#include "cluster/daemon.hpp"

#include <arpa/inet.h>
#include <grp.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <pwd.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cluster/keys.hpp"

namespace gale::cluster {
namespace {

std::string text_of(const sockaddr* address) {
  std::array<char, INET_ADDRSTRLEN> text{};
  return ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(address)->sin_addr, text.data(),
                     text.size());
}

/// Connecting a UDP socket sends nothing, and chooses the route. Empty if there is none.
std::string own_address_towards(const std::string& host) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(zookeeper_port)};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const os::Descriptor socket(os::check(::socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket"));
  const bool is_routed = ::inet_pton(AF_INET, address_of(host).c_str(), &address.sin_addr) == 1 &&
                         ::connect(socket.get(), generic, size) == 0 &&
                         ::getsockname(socket.get(), generic, &size) == 0;
  return is_routed ? text_of(generic) : "";
}

std::string first_outward_address() {
  ifaddrs* first = nullptr;
  os::check(::getifaddrs(&first), "getifaddrs");
  const std::unique_ptr<ifaddrs, decltype(&::freeifaddrs)> all(first, ::freeifaddrs);
  for (const ifaddrs* one = first; one != nullptr; one = one->ifa_next) {
    if (one->ifa_addr != nullptr && one->ifa_addr->sa_family == AF_INET &&
        (one->ifa_flags & (IFF_UP | IFF_LOOPBACK)) == IFF_UP)
      return text_of(one->ifa_addr);
  }
  return "127.0.0.1";
}

// Debian has a machine's own name stand for a loopback address, which no other host could use.
std::string find_own_address(const Config& config) {
  Names servers = config.zookeeper;
  servers.insert(servers.end(), config.nimbus.begin(), config.nimbus.end());
  bool is_all_loopback = true;
  for (const std::string& server : servers) {
    const std::string host = Address::parse(server, 0)->host;
    std::string address = own_address_towards(host);
    if (!address.empty() && !address.starts_with("127.")) return address;
    is_all_loopback &= host == "localhost" || host.starts_with("127.");
  }
  return is_all_loopback ? "127.0.0.1" : first_outward_address();
}

}  // namespace

void give_up_root(const Config& config) {
  if (::geteuid() != 0) return;
  const passwd* const user = ::getpwnam(config.user.c_str());
  if (user == nullptr || user->pw_uid == 0) {
    throw UsageError(
        "a cluster does not run as root, and {}; start it as another user, set 'user', or make one: useradd "
        "--system gale",
        user == nullptr ? fmt::format("there is no user '{}' to become", config.user) : "'user' is root");
  }
  if (std::filesystem::create_directories(config.data_dir) || std::filesystem::is_empty(config.data_dir))
    os::check(::chown(config.data_dir.c_str(), user->pw_uid, user->pw_gid),
              "cannot hand over " + config.data_dir);
  ::setenv("HOME", user->pw_dir, 1);
  for (const char* const variable : {"USER", "LOGNAME"}) ::setenv(variable, user->pw_name, 1);
  const std::string what = "cannot become the user " + config.user;
  os::check(::initgroups(user->pw_name, user->pw_gid), what);
  os::check(::setgid(user->pw_gid), what);
  os::check(::setuid(user->pw_uid), what);
}

Residence::Residence(const Config& config) try {
  const os::Path folder = config.data_dir;
  os::make_private_directory(folder);
  std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
  std::optional<os::Descriptor> lock = os::try_lock(folder / "lock");
  if (!lock)
    throw UsageError("another daemon is running in {}; give this one its own, with -c data_dir=DIR",
                     config.data_dir);
  lock_ = std::move(*lock);
  if (!std::filesystem::exists(folder / "id")) os::write_file_durably(folder / "id", {new_id()});
  address_ = config.host.empty() ? find_own_address(config) : address_of(config.host);
  if (address_.empty()) throw UsageError("'host' is {}, which has no IPv4 address", config.host);
  // A copy of the directory, as in a cloned machine, is another member.
  member_ = {
      .id = sha256(os::read_file(folder / "id") + address_ + config.data_dir).substr(0, 16),
      .host = config.host.empty() ? address_ : config.host,
      .ports = config.listen.empty() ? config.slots : std::vector{Address::parse(config.listen, 0)->port},
      .started = SteadyClock().wall_time()};
} catch (const std::system_error& error) {
  throw UsageError("'data_dir': {}", error.what());
}

std::string address_of(const std::string& host) {
  const addrinfo hints{.ai_family = AF_INET};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return "";
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> all(found, ::freeaddrinfo);
  return text_of(found->ai_addr);
}

void try_listening(const std::string& address, std::uint32_t port) {
  sockaddr_in place{.sin_family = AF_INET, .sin_port = htons(static_cast<std::uint16_t>(port))};
  ::inet_pton(AF_INET, address.c_str(), &place.sin_addr);
  const os::Descriptor socket(os::check(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  const int reuses = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &reuses, sizeof reuses);
  os::check(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&place), sizeof place),
            fmt::format("cannot listen on {}:{}", address, port));
}

bool Outage::survive(const std::function<void()>& call) {
  try {
    call();
  } catch (const Unreachable& error) {
    const Time now = SteadyClock().now();
    since_ = std::min(since_, now);
    if (now - since_ >= 2s && !std::exchange(is_logged_, true))
      log::warning("{} waits: {}", what_, error.what());
    return false;
  }
  since_ = never;
  if (std::exchange(is_logged_, false)) log::info("{} goes on", what_);
  return true;
}

}  // namespace gale::cluster
