#include "transport/socket.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <zmq.hpp>

#include "os/random.hpp"

namespace gale::transport {
namespace {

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

}  // namespace

Network::Network() : context_(std::make_unique<zmq::context_t>(1, 65'535)) {}
Network::~Network() = default;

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

std::string Socket::bind(const std::string& address) {
  const std::scoped_lock lock(mutex_);
  const uid_t user = ::geteuid();
  if (zmq_setsockopt(socket_->handle(), ZMQ_IPC_FILTER_UID, &user, sizeof user) != 0) throw zmq::error_t();
  uninterrupted([&] { socket_->bind(address); });
  return socket_->get(zmq::sockopt::last_endpoint);
}

void Socket::connect(const std::string& address) {
  const std::scoped_lock lock(mutex_);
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
