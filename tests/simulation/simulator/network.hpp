// The connections between simulated processes, and the harm that can come to their frames.
//
// Each keeps its frames in order, and each incarnation has new ones. Unlike a real socket, a
// connection outlives both its ends: a late frame reaches whichever process is the node by then.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "simulation/simulator/scheduler.hpp"
#include "wire/frame.hpp"

namespace gale::sim {

enum class Harm : std::uint8_t {
  delay,  ///< With all that is behind it.
  drop,
  repeat,
  truncate,
  cut,  ///< It is dropped, and so is all that follows on its connection.
};

/// Befalls one frame.
struct Fault {
  Harm harm = Harm::drop;
  std::optional<wire::Kind> kind;  ///< Any, if left out.
  bool published = false;          ///< Only a frame that goes by PUB/SUB.
  std::uint32_t after = 0;         ///< How many such frames pass first.
  Duration delay{0};
};

class Network {
 public:
  using Receiver = std::function<void(std::uint32_t node, const wire::Frame& frame)>;

  Network(Scheduler& scheduler, Receiver receiver) : scheduler_(scheduler), receiver_(std::move(receiver)) {}

  void carry(std::uint32_t from, std::uint32_t to, wire::Frame frame);

  void inject(const Fault& fault) { faults_.push_back(fault); }
  /// Those that have not found their frame.
  [[nodiscard]] std::size_t pending_faults() const { return faults_.size(); }

  /// The tap sees each frame just before its process does.
  void tap(Receiver tap) { tap_ = std::move(tap); }

 private:
  struct Connection {
    Time line;
    bool cut = false;
  };

  std::optional<Fault> fault_for(const wire::Header& header);

  Scheduler& scheduler_;
  Receiver receiver_;
  Receiver tap_;
  std::vector<Fault> faults_;
  /// By sender, receiver, incarnation and whether it is published.
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, bool>, Connection> connections_;
};

}  // namespace gale::sim
