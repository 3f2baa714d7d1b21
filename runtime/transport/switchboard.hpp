// Routes one process's frames, and notices when a link to another process loses any.
//
// A link is the PUSH/PULL pair between two processes, or one topic of a publisher. Its frames are
// numbered, and a heartbeat follows them each second, so a frame that is dropped, repeated or cut
// off shows within a second, and a dead link within a few. Nothing is resent: the director raises the
// incarnation instead.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "topology/layout.hpp"
#include "transport/outlet.hpp"
#include "wire/frame.hpp"

namespace gale::transport {

/// What carries the frames. Any thread. A frame that cannot be carried is dropped.
class Carrier {
 public:
  virtual ~Carrier() = default;
  /// To an executor of this process or, in an acker, to the acker.
  virtual void deliver(std::uint32_t executor, wire::Frame frame) = 0;
  virtual void push(std::uint32_t node, wire::Frame frame) = 0;
  virtual void publish(wire::Frame frame) = 0;
};

struct Link {
  std::uint32_t from = 0;
  std::uint32_t to = 0;
  std::uint32_t topic = 0;  ///< As in wire::Header.
};

/// The links that start or end at a node.
std::vector<Link> links_of(const topology::Layout& layout, std::uint32_t node);

/// Sending is for any thread; all else is for one.
class Switchboard final : public Outlet {
 public:
  static constexpr std::uint32_t silent_beats = 5;

  Switchboard(const topology::Layout& layout, std::uint32_t node, Carrier& carrier);

  void send(wire::Buffer frame) override;
  void send_to_acker(std::uint32_t acker, wire::Buffer frame) override;

  /// Starts all links afresh.
  void reset(std::uint32_t incarnation);
  /// Takes a frame from another process.
  void arrive(const wire::Frame& frame);
  /// Once a second, while all processes are connected. Silence is counted in these calls, so that a
  /// machine that was suspended does not blame its links.
  void beat();
  /// How a link broke in this incarnation, or empty. From then on nothing more arrives.
  [[nodiscard]] const std::string& fault() const { return fault_; }

 private:
  using Key =
      std::pair<std::uint32_t, std::uint32_t>;  ///< The other node (0 when publishing), and the topic.
  struct Sender {
    std::mutex mutex;
    std::uint32_t incarnation = 0;
    std::uint32_t sequence = 0;
  };
  struct Receiver {
    std::uint32_t sequence = 0;
    std::uint32_t silence = 0;
  };

  void transmit(Key link, wire::Buffer frame);
  void blame(std::uint32_t node, std::string_view what);

  const topology::Layout& layout_;
  std::uint32_t node_;
  Carrier& carrier_;
  std::map<Key, Sender> senders_;
  std::map<Key, Receiver> receivers_;
  std::uint32_t incarnation_ = 0;
  std::string fault_;
};

}  // namespace gale::transport
