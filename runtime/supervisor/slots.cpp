#include "supervisor/slots.hpp"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "cluster/daemon.hpp"
#include "control/assignment.hpp"

namespace gale::supervisor {
namespace {

/// A name in Linux's abstract namespace, which each network namespace has its own of, as it has its ports.
os::Descriptor claim(const std::string& address, std::uint32_t port) {
  sockaddr_un name{.sun_family = AF_UNIX};
  fmt::format("gale-slot-{}:{}", address, port).copy(&name.sun_path[1], sizeof name.sun_path - 1);
  os::Descriptor socket(os::check(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket"));
  if (::bind(socket.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0)
    throw UsageError("another supervisor has the slot {}:{}; give this one others, with -c slots=PORT,PORT",
                     address, port);
  return socket;
}

}  // namespace

Slots::Slots(std::string address, const std::vector<std::uint32_t>& ports) : address_(std::move(address)) {
  for (const std::uint32_t port : ports) slots_[port].claim = claim(address_, port);
}

void Slots::check(std::uint32_t port) const {
  for (std::uint32_t step = 0; step < 3; ++step)
    cluster::try_listening(address_, port + (step * control::Links::port_step));
}

void Slots::withdraw(std::uint32_t port, Time now) {
  Slot& slot = slots_.at(port);
  constexpr std::uint32_t doublings_to_8s = 13;
  slot.back_at = now + backoff(doublings_to_8s + ++slot.withdrawals, 10min);
}

Time Slots::review(Time now) {
  Time next = never;
  for (auto& [port, slot] : slots_) {
    try {
      if (now >= slot.back_at) {
        check(port);
        slot.back_at = never;
        log::info("offering the slot {} again", port);
      }
    } catch (const std::system_error&) {
      slot.back_at = now + 1s;
    }
    next = std::min(next, slot.back_at);
  }
  return next;
}

std::vector<std::uint32_t> Slots::offered() const {
  std::vector<std::uint32_t> ports;
  for (const auto& [port, slot] : slots_) {
    if (slot.back_at == never) ports.push_back(port);
  }
  return ports;
}

}  // namespace gale::supervisor
