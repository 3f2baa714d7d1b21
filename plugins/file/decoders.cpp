#include "decoders.hpp"

#include <cstring>

namespace gale::file {

const Entrance* Decoder::entrance_before(std::uint64_t offset) const {
  const auto beyond = std::ranges::upper_bound(entrances_, offset, {}, &Entrance::output);
  return beyond == entrances_.begin() ? nullptr : &*std::prev(beyond);
}

void Decoder::note_entrance(std::size_t count, std::string state) {
  constexpr std::size_t kept = 4;
  if (entrances_.size() == kept) entrances_.pop_front();
  entrances_.push_back({used_, made_ + count, std::move(state)});
  next_entrance_ = made_ + count + entrance_spacing;
}

void Decoder::enter(const Entrance& entrance, std::uint64_t offset) {
  start_over();
  available_ = 0;
  used_ = entrance.input;
  made_ = entrance.output;
  wanted_from_ = offset;
  entrances_.clear();
  note_entrance(0, entrance.state);
  restore(entrance.state);
}

bool Decoder::refill() {
  std::memmove(buffer_.data(), input_, available_);
  input_ = buffer_.data();
  const std::size_t count = source_.read(std::span(buffer_).subspan(available_));
  available_ += count;
  return count > 0;
}

std::size_t Decoder::produce(std::span<char> room) {
  while (const std::size_t count = decode(room)) {
    made_ += count;
    if (made_ <= wanted_from_) continue;
    const std::size_t wanted = std::min<std::uint64_t>(count, made_ - wanted_from_);
    if (wanted < count) std::memmove(room.data(), &room[count - wanted], wanted);
    return wanted;
  }
  return 0;
}

}  // namespace gale::file
