#include "transport/socket.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <zmq.hpp>
#include <zmq_addon.hpp>

#include "base/error.hpp"
#include "os/random.hpp"

namespace gale::transport {
namespace {

constexpr std::size_t key_bytes = 32;
constexpr std::size_t z85_key_bytes = 40;
/// ZMQ_ZAP_ENFORCE_DOMAIN, whose name is a draft: with no handler, nobody gets in.
constexpr int zap_enforce_domain = 93;
/// Far above any frame of ours. A stranger's first frame may claim any size.
constexpr std::int64_t largest_frame = std::int64_t{128} << 20U;

template <class Call>
auto uninterrupted(Call call) {
  while (true) {
    try {
      return call();
    } catch (const zmq::error_t& error) {
      if (error.num() != EINTR) throw;
    }
  }
}

/// Answers one request of ZeroMQ's authentication protocol (RFC 27).
void answer_knock(zmq::socket_t& door, const std::string& public_key) {
  std::vector<zmq::message_t> request;
  uninterrupted([&] { return zmq::recv_multipart(door, std::back_inserter(request)); });
  const bool admitted = request.size() == 7 && request[6].size() == key_bytes &&
                        curve_key_of(request[6].to_string_view()) == public_key;
  const std::array<zmq::const_buffer, 6> reply{zmq::str_buffer("1.0"),
                                               zmq::buffer(request.at(1).data(), request.at(1).size()),
                                               zmq::buffer(admitted ? "200" : "400", 3)};
  uninterrupted([&] { return zmq::send_multipart(door, reply); });
}

}  // namespace

Network::Network(std::string secret_key)
    : context_(std::make_unique<zmq::context_t>(1, 65'535)), secret_key_(std::move(secret_key)) {
  if (secret_key_.empty()) return;
  public_key_.resize(z85_key_bytes);
  if (secret_key_.size() != z85_key_bytes || zmq_curve_public(public_key_.data(), secret_key_.c_str()) != 0)
    throw Error("the key for links between hosts is malformed");
  start_doorkeeper();
}

Network::~Network() { context_->shutdown(); }

void Network::start_doorkeeper() {
  zmq::socket_t door(*context_, zmq::socket_type::rep);
  door.set(zmq::sockopt::linger, 0);
  door.bind("inproc://zeromq.zap.01");
  doorkeeper_ = std::jthread([this, door = std::move(door)]() mutable {
    try {
      while (true) answer_knock(door, public_key_);
    } catch (const zmq::error_t& error) {
      if (error.num() != ETERM) throw;
    }
  });
}

std::string curve_key_of(std::string_view bytes) {
  std::string key(z85_key_bytes, '\0');
  zmq_z85_encode(key.data(), reinterpret_cast<const std::uint8_t*>(bytes.substr(0, key_bytes).data()),
                 key_bytes);
  return key;
}

std::string fresh_ipc_address() { return fmt::format("ipc://@gale-{:016x}", os::random_bits()); }

Socket::Socket(Network& network, Type type) : network_(network), type_(type) { reopen(); }
Socket::~Socket() = default;

void Socket::reopen() {
  static constexpr std::array types{zmq::socket_type::push, zmq::socket_type::pull, zmq::socket_type::xpub,
                                    zmq::socket_type::sub};
  const std::scoped_lock lock(mutex_);
  socket_ = std::make_unique<zmq::socket_t>(*network_.context_, types.at(static_cast<std::size_t>(type_)));
  socket_->set(zmq::sockopt::linger, 0);
  socket_->set(zmq::sockopt::sndhwm, 0);
  socket_->set(zmq::sockopt::rcvhwm, 0);
  socket_->set(zmq::sockopt::reconnect_ivl, -1);
  socket_->set(zmq::sockopt::backlog, 4096);
  if (type_ == Type::publish) socket_->set(zmq::sockopt::xpub_verbose, true);
  descriptor_ = socket_->get(zmq::sockopt::fd);
}

// Each bind and connect takes a copy of the options.
void Socket::choose_security(const std::string& address, bool as_server) {
  if (network_.secret_key_.empty()) return;
  socket_->set(zmq::sockopt::curve_server, false);
  if (!address.starts_with("tcp:")) return;
  socket_->set(zmq::sockopt::curve_secretkey, network_.secret_key_);
  if (!as_server) {
    socket_->set(zmq::sockopt::curve_publickey, network_.public_key_);
    socket_->set(zmq::sockopt::curve_serverkey, network_.public_key_);
    return;
  }
  socket_->set(zmq::sockopt::curve_server, true);
  socket_->set(zmq::sockopt::zap_domain, "gale");
  const int on = 1;
  if (zmq_setsockopt(socket_->handle(), zap_enforce_domain, &on, sizeof on) != 0) throw zmq::error_t();
  socket_->set(zmq::sockopt::maxmsgsize, largest_frame);
  socket_->set(zmq::sockopt::handshake_ivl, 10'000);
  socket_->set(zmq::sockopt::tcp_keepalive, 1);
}

std::string Socket::bind(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  const uid_t user = ::geteuid();
  if (zmq_setsockopt(socket_->handle(), ZMQ_IPC_FILTER_UID, &user, sizeof user) != 0) throw zmq::error_t();
  choose_security(address, true);
  try {
    uninterrupted([&] { socket_->bind(address); });
  } catch (const zmq::error_t& error) {
    throw Error("cannot listen on {}: {}", address, error.what());
  }
  return socket_->get(zmq::sockopt::last_endpoint);
}

void Socket::connect(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  choose_security(address, false);
  uninterrupted([&] { socket_->connect(address); });
}

void Socket::subscribe(std::string_view prefix) {
  const std::scoped_lock lock(mutex_);
  socket_->set(zmq::sockopt::subscribe, prefix);
}

void Socket::send(wire::Frame frame) {
  using Owner = std::shared_ptr<const void>;
  zmq::message_t message(
      const_cast<char*>(frame.bytes.data()), frame.bytes.size(),
      [](void* /*bytes*/, void* owner) { delete static_cast<Owner*>(owner); },
      new Owner(std::move(frame.owner)));
  const std::scoped_lock lock(mutex_);
  uninterrupted([&] { return socket_->send(message, zmq::send_flags::dontwait); });
}

void Socket::send_text(std::string_view text) {
  wire::Buffer copy;
  copy.append(text);
  send(std::move(copy).release());
}

std::optional<wire::Frame> Socket::receive() {
  zmq::message_t message;
  const std::scoped_lock lock(mutex_);
  if (!uninterrupted([&] { return socket_->recv(message, zmq::recv_flags::dontwait); })) return std::nullopt;
  const auto owner = std::make_shared<zmq::message_t>(std::move(message));
  return wire::Frame{owner, owner->to_string_view()};
}

}  // namespace gale::transport
