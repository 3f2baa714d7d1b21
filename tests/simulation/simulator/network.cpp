#include "simulation/simulator/network.hpp"

namespace gale::sim {

void Network::carry(std::uint32_t from, std::uint32_t to, wire::Frame frame) {
  const wire::Header header = wire::header_of(frame.bytes);
  Connection& connection = connections_[{from, to, header.incarnation, header.topic != 0}];
  if (connection.cut) return;
  const Fault fault = fault_for(header).value_or(Fault{.harm = Harm::delay});
  connection.cut = fault.harm == Harm::cut;
  if (connection.cut || fault.harm == Harm::drop) return;
  if (fault.harm == Harm::truncate) {
    frame.bytes = frame.bytes.substr(0, scheduler_.random().below(frame.bytes.size()));
  }
  const auto arrive = [this, to, frame] {
    if (tap_) tap_(to, frame);
    receiver_(to, frame);
  };
  scheduler_.in_order(connection.line, arrive, fault.delay);
  if (fault.harm == Harm::repeat) scheduler_.at(connection.line, arrive);
}

std::optional<Fault> Network::fault_for(const wire::Header& header) {
  for (auto fault = faults_.begin(); fault != faults_.end(); ++fault) {
    const bool fits =
        fault->kind.value_or(header.kind) == header.kind && (!fault->published || header.topic != 0);
    if (!fits || fault->after-- > 0) continue;
    const Fault due = *fault;
    faults_.erase(fault);
    return due;
  }
  return std::nullopt;
}

}  // namespace gale::sim
