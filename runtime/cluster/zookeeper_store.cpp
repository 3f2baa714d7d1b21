#include "cluster/zookeeper_store.hpp"

#define THREADED
#include <absl/strings/str_join.h>
#include <zookeeper/zookeeper.h>

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "cluster/keys.hpp"

namespace gale::cluster {
namespace {

using coordination::Lifetime;
using coordination::Record;

/// ZooKeeper drops the connection at a request of about a megabyte.
constexpr std::size_t largest_record = 900 << 10U;
/// The nodes below the root that supervisors may write in.
constexpr std::array shared_nodes{"/supervisors", "/topologies"};

std::string parent_of(const std::string& node) { return node.substr(0, node.rfind('/')); }

}  // namespace

/// Nimbus has both logins.
class ZooKeeperStore::Acl {
 public:
  Acl(const ZooKeeperStore& store, const std::string& node)
      : supervisor_(zookeeper_identity_of(store.supervisor_login_)),
        nimbus_(zookeeper_identity_of(store.nimbus_login_)) {
    const bool is_shared =
        store.nimbus_login_.empty() || std::ranges::any_of(shared_nodes, [&](const char* shared) {
          return node.starts_with(store.root_ + shared);
        });
    entries_ = {
        {{is_shared ? ZOO_PERM_ALL & ~ZOO_PERM_ADMIN : ZOO_PERM_READ, {scheme_.data(), supervisor_.data()}},
         {ZOO_PERM_ALL, {scheme_.data(), nimbus_.data()}}}};
    list_ = {is_shared ? 1 : 2, entries_.data()};
  }
  Acl(const Acl&) = delete;
  Acl& operator=(const Acl&) = delete;

  [[nodiscard]] const ACL_vector* get() const { return &list_; }

 private:
  std::string scheme_ = "digest";
  std::string supervisor_;
  std::string nimbus_;
  std::array<ACL, 2> entries_{};
  ACL_vector list_{};
};

ZooKeeperStore::ZooKeeperStore(const Config& config)
    : servers_(absl::StrJoin(config.zookeeper, ",")),
      root_(config.zookeeper_root),
      nimbus_login_(config.master_key.empty() ? "" : nimbus_login_of(config.master_key)),
      supervisor_login_(supervisor_login_of(config.supervisor_key)),
      buffer_(std::size_t{1} << 20U, '\0') {}

ZooKeeperStore::~ZooKeeperStore() {
  if (handle_ != nullptr) zookeeper_close(handle_);
}

void ZooKeeperStore::renew() {
  static_cast<void>(doorbell_.answer());
  if (handle_ != nullptr && is_unrecoverable(handle_) != ZOK) {
    zookeeper_close(std::exchange(handle_, nullptr));
    nodes_.clear();
    children_.clear();
  }
  if (handle_ == nullptr) {
    zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
    handle_ = zookeeper_init2(servers_.c_str(), on_event, session / 1ms, nullptr, this, 0,
                              [](const char* /*line*/) {});
    if (handle_ == nullptr) throw Unreachable("cannot find the address of ZooKeeper, {}", servers_);
    is_logged_in_ = false;
  }
  // The client refuses a login between two attempts to connect. One that it has taken goes before any
  // request.
  const auto log_in = [this](const std::string& login) {
    return login.empty() || zoo_add_auth(handle_, "digest", login.data(), static_cast<int>(login.size()),
                                         nullptr, nullptr) == ZOK;
  };
  if (!is_logged_in_ && zoo_state(handle_) == ZOO_CONNECTED_STATE)
    is_logged_in_ = log_in(supervisor_login_) && log_in(nimbus_login_);
  check_connection();
}

void ZooKeeperStore::on_event(zhandle_t* /*handle*/, int type, int /*state*/, const char* path, void* self) {
  auto& store = *static_cast<ZooKeeperStore*>(self);
  {
    const std::scoped_lock lock(store.mutex_);
    if (type != ZOO_SESSION_EVENT && type != ZOO_CHILD_EVENT) store.nodes_.erase(path);
    if (type != ZOO_SESSION_EVENT && type != ZOO_CHANGED_EVENT) store.children_.erase(path);
  }
  ++store.changes_;
  store.doorbell_.ring();
}

void ZooKeeperStore::check_connection() const {
  if (handle_ == nullptr || !is_logged_in_ || zoo_state(handle_) != ZOO_CONNECTED_STATE)
    throw Unreachable("cannot reach ZooKeeper at {}", servers_);
}

void ZooKeeperStore::fail(int code, const std::string& node) const {
  if (code == ZNOAUTH) {
    throw UsageError(
        "ZooKeeper keeps {} for a cluster with other keys; use that cluster's files, or another "
        "'zookeeper_root'",
        node);
  }
  throw Unreachable("ZooKeeper at {}: {}: {}", servers_, node, zerror(code));
}

template <class T, class Read>
T ZooKeeperStore::cached(Cache<T>& cache, const std::string& node, Read read) const {
  check_connection();
  {
    const std::scoped_lock lock(mutex_);
    if (const std::optional<T>& known = cache[node]) return *known;
  }
  T value = read();
  const std::scoped_lock lock(mutex_);
  if (const auto entry = cache.find(node); entry != cache.end()) entry->second = value;
  return value;
}

ZooKeeperStore::Node ZooKeeperStore::read(const std::string& node) const {
  return cached(nodes_, node, [&]() -> Node {
    while (true) {
      Stat stat{};
      int size = static_cast<int>(buffer_.size());
      int code = zoo_get(handle_, node.c_str(), 1, buffer_.data(), &size, &stat);
      if (code == ZOK) {
        const bool is_foreign =
            stat.ephemeralOwner != 0 && stat.ephemeralOwner != zoo_client_id(handle_)->client_id;
        return {
            Record{buffer_.substr(0, std::max(size, 0)), static_cast<std::uint64_t>(stat.mzxid), is_foreign},
            stat.version};
      }
      // Only this call leaves a watch on a node that is not there.
      if (code == ZNONODE) code = zoo_exists(handle_, node.c_str(), 1, &stat);
      if (code == ZNONODE) return {};
      if (code != ZOK) fail(code, node);
    }
  });
}

std::optional<Record> ZooKeeperStore::get(const std::string& path) const {
  return read(root_ + '/' + path).record;
}

std::vector<std::string> ZooKeeperStore::list(const std::string& path) const {
  const std::string node = root_ + '/' + path;
  return cached(children_, node, [&]() -> std::vector<std::string> {
    while (true) {
      String_vector found{};
      int code = zoo_get_children(handle_, node.c_str(), 1, &found);
      if (code == ZOK) {
        std::vector<std::string> names(found.data, found.data + found.count);
        deallocate_String_vector(&found);
        std::ranges::sort(names);
        return names;
      }
      if (code == ZNONODE) code = zoo_exists(handle_, node.c_str(), 1, nullptr);
      if (code == ZNONODE) return {};
      if (code != ZOK) fail(code, node);
    }
  });
}

int ZooKeeperStore::create(const std::string& node, const std::string& text, Lifetime lifetime) {
  const auto attempt = [&] {
    return zoo_create(handle_, node.c_str(), text.data(), static_cast<int>(text.size()),
                      Acl(*this, node).get(),
                      lifetime == Lifetime::ephemeral ? ZOO_EPHEMERAL : ZOO_PERSISTENT, nullptr, 0);
  };
  int code = attempt();
  if (code == ZNONODE) {
    code = create(parent_of(node), "", Lifetime::durable);
    if (code == ZOK || code == ZNODEEXISTS) code = attempt();
  }
  forget(node);
  return code;
}

int ZooKeeperStore::take_over(const std::string& node, int version, const std::string& text) {
  const Acl acl(*this, node);
  std::array<zoo_op_t, 2> steps{};
  std::array<zoo_op_result_t, 2> results{};
  zoo_delete_op_init(steps.data(), node.c_str(), version);
  zoo_create_op_init(&steps[1], node.c_str(), text.data(), static_cast<int>(text.size()), acl.get(),
                     ZOO_EPHEMERAL, buffer_.data(), static_cast<int>(buffer_.size()));
  return zoo_multi(handle_, steps.size(), steps.data(), results.data());
}

void ZooKeeperStore::lay_out() {
  check_connection();
  for (const char* const shared : shared_nodes) {
    const int code = create(root_ + shared, "", Lifetime::durable);
    if (code != ZOK && code != ZNODEEXISTS) fail(code, root_);
  }
}

bool ZooKeeperStore::compare_and_set(const std::string& path, std::uint64_t version, const std::string& text,
                                     Lifetime lifetime) {
  const std::string node = root_ + '/' + path;
  if (text.size() > largest_record)
    throw Error("{} would be too large for ZooKeeper, at {} bytes", node, text.size());
  const Node known = read(node);
  if (known.record.value_or(Record{}).version != version) return false;
  const int code = !known.record              ? create(node, text, lifetime)
                   : known.record->is_foreign ? take_over(node, known.version, text)
                                              : zoo_set(handle_, node.c_str(), text.data(),
                                                        static_cast<int>(text.size()), known.version);
  forget(node);
  if (code != ZOK && code != ZBADVERSION && code != ZNODEEXISTS && code != ZNONODE) fail(code, node);
  return code == ZOK;
}

void ZooKeeperStore::remove(const std::string& path) {
  check_connection();
  const std::string node = root_ + '/' + path;
  const int code = zoo_delete(handle_, node.c_str(), -1);
  forget(node);
  if (code != ZOK && code != ZNONODE) fail(code, node);
}

// The watch may fire a moment after the write has returned.
void ZooKeeperStore::forget(const std::string& node) {
  const std::scoped_lock lock(mutex_);
  nodes_.erase(node);
  children_.erase(parent_of(node));
  ++changes_;
}

}  // namespace gale::cluster
