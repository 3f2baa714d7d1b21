// ZeroMQ sockets as Gale uses them: they never block, drop at a high-water mark, linger or reconnect.
// Credit bounds what they queue, and a new incarnation replaces a connection that broke.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#include "wire/buffer.hpp"

namespace zmq {
class context_t;  // NOLINT(readability-identifier-naming)
class socket_t;   // NOLINT(readability-identifier-naming)
}  // namespace zmq

namespace gale::transport {

/// One per process. It must outlive its sockets.
class Network {
 public:
  /// With a CURVE secret key, all `tcp` connections are encrypted, and only peers with that key get in.
  explicit Network(std::string secret_key = "");
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network();

 private:
  friend class Socket;

  void start_doorkeeper();

  std::unique_ptr<zmq::context_t> context_;
  std::string secret_key_;
  std::string public_key_;
  std::jthread doorkeeper_;
};

/// A secret key in Z85, from 32 bytes that nobody can guess.
std::string curve_key_of(std::string_view bytes);

/// A new `ipc` address in Linux's abstract namespace, where a socket leaves no file behind.
std::string fresh_ipc_address();

/// Any thread may use it, but only one that alone uses it may wait on its descriptor.
class Socket {
 public:
  enum class Type : std::uint8_t { push, pull, publish, subscribe };

  Socket(Network& network, Type type);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  /// Returns the address to connect to. An `ipc` address admits only this user's processes.
  std::string bind(const std::string& address);
  void connect(const std::string& address);
  void subscribe(std::string_view prefix);
  /// Drops its connections, and all that is queued.
  void reopen();

  /// Hands the bytes over without a copy. They are dropped if the peer is gone.
  void send(wire::Frame frame);
  void send_text(std::string_view text);
  /// A publisher receives each subscription, as the byte 1 and the prefix.
  std::optional<wire::Frame> receive();

  /// Becomes readable when something may have arrived since `receive` last gave nothing.
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  void choose_security(const std::string& address, bool as_server);

  Network& network_;
  Type type_;
  std::mutex mutex_;
  std::unique_ptr<zmq::socket_t> socket_;
  int descriptor_ = -1;
};

}  // namespace gale::transport
