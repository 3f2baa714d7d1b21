#include "routing/ack_batcher.hpp"

#include <algorithm>
#include <map>

namespace gale::routing {

void AckBatcher::fail(wire::Root root, std::string_view cause) {
  wire::Header header = header_;
  header.kind = wire::Kind::failure;
  wire::Buffer frame = wire::start_frame(header);
  frame.put(root);
  frame.append(cause);
  outlet_.send_to_acker(layout_.acker_of(wire::task_of(root)), std::move(frame));
}

void AckBatcher::flush() {
  std::map<std::uint32_t, wire::Buffer> frames;
  const auto frame_for = [&](std::uint32_t task) -> wire::Buffer& {
    wire::Buffer& frame = frames[layout_.acker_of(task)];
    if (frame.size() == 0) frame = wire::start_frame(header_);
    return frame;
  };
  for (const wire::AckRange& range : ranges_) frame_for(wire::task_of(range.first_root)).put(range);
  for (auto first = acks_.begin(); first != acks_.end();) {
    const std::uint32_t task = wire::task_of(first->root);
    const auto last = std::find_if(first, acks_.end(),
                                   [&](const wire::Ack& ack) { return wire::task_of(ack.root) != task; });
    frame_for(task).put_all<wire::Ack>({first, last});
    first = last;
  }
  for (auto& [acker, frame] : frames) outlet_.send_to_acker(acker, std::move(frame));
  acks_.clear();
  ranges_.clear();
}

}  // namespace gale::routing
