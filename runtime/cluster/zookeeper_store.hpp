// The store of a cluster. What has been read is kept until ZooKeeper says that it has changed, so reading
// again costs no request. One thread at a time.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "cluster/config.hpp"
#include "coordination/store.hpp"
#include "os/wait.hpp"

struct _zhandle;  // NOLINT(readability-identifier-naming)

namespace gale::cluster {

class ZooKeeperStore final : public coordination::Store {
 public:
  /// A member that ZooKeeper has not heard from for this long loses its ephemeral records.
  static constexpr Duration session = 8s;

  /// With the logins that the configuration has keys for.
  explicit ZooKeeperStore(const Config& config);
  ZooKeeperStore(const ZooKeeperStore&) = delete;
  ZooKeeperStore& operator=(const ZooKeeperStore&) = delete;
  ~ZooKeeperStore() override;

  /// Begins a session if there is none, or it has expired; no other call does. So whatever the caller
  /// concludes from an ephemeral record after this call holds for every write that succeeds before the next.
  /// Throws Unreachable while it is not connected.
  void renew();
  /// Readable when `changes` has risen since `renew`.
  [[nodiscard]] int descriptor() const { return doorbell_.descriptor(); }
  /// Makes the nodes that only Nimbus may, with their ACLs.
  void lay_out();

  [[nodiscard]] std::optional<coordination::Record> get(const std::string& path) const override;
  [[nodiscard]] std::vector<std::string> list(const std::string& path) const override;
  bool compare_and_set(const std::string& path, std::uint64_t version, const std::string& text,
                       coordination::Lifetime lifetime) override;
  void remove(const std::string& path) override;
  [[nodiscard]] std::uint64_t changes() const override { return changes_; }

 private:
  struct Node {
    std::optional<coordination::Record> record;
    int version = -1;  ///< ZooKeeper's own, which starts over when a node is made anew.
  };
  /// An entry is empty while it is being read, so that a change meanwhile can remove it.
  template <class T>
  using Cache = std::map<std::string, std::optional<T>>;
  class Acl;

  static void on_event(_zhandle* handle, int type, int state, const char* path, void* self);
  template <class T, class Read>
  T cached(Cache<T>& cache, const std::string& node, Read read) const;
  [[nodiscard]] Node read(const std::string& node) const;
  int create(const std::string& node, const std::string& text, coordination::Lifetime lifetime);
  int take_over(const std::string& node, int version, const std::string& text);
  void forget(const std::string& node);
  void check_connection() const;
  [[noreturn]] void fail(int code, const std::string& node) const;

  std::string servers_;
  std::string root_;
  std::string nimbus_login_;  ///< Empty for a supervisor.
  std::string supervisor_login_;
  _zhandle* handle_ = nullptr;
  bool is_logged_in_ = false;
  os::Doorbell doorbell_;
  std::atomic<std::uint64_t> changes_ = 0;
  mutable std::string buffer_;
  mutable std::mutex mutex_;  ///< For the caches, which the client library's thread empties.
  mutable Cache<Node> nodes_;
  mutable Cache<std::vector<std::string>> children_;
};

}  // namespace gale::cluster
