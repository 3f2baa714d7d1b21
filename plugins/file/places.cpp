#include "places.hpp"

#include <fcntl.h>

#include "descriptor.hpp"

namespace gale::file {

Places::Slot Places::open(Stretch stretch) {
  // Without checkpoints nothing is ever committed, and the oldest of a million is used again.
  if (free_ == 0 && stretches_.size() >> (64 - slot_shift) == 0) {
    stretches_.push_back(std::move(stretch));
    return stretches_.size() - 1;
  }
  if (closed_.empty()) throw Fatal("over a million files are open");
  const Slot slot = closed_.front();
  closed_.pop_front();
  free_ -= std::min<std::size_t>(free_, 1);
  taken_ -= std::min<std::size_t>(taken_, 1);
  found_id_ = 0;
  stretches_[slot] = std::move(stretch);
  return slot;
}

Data Places::source(Id id) {
  const Stretch& stretch = stretches_[id >> slot_shift];
  if (stretch.offset == 0) return Data::map({{"file", stretch.name}, {"line", id & line_mask}});
  return Data::map({{"file", stretch.name}, {"offset", offset_of(id)}});
}

std::uint64_t Places::offset_of(Id id) {
  const Stretch& stretch = stretches_[id >> slot_shift];
  if (const Id first = id_of(id >> slot_shift, stretch.line); found_id_ < first || found_id_ > id) {
    found_id_ = first;
    found_offset_ = stretch.offset;
  }
  const Descriptor file(::open(std::string(stretch.name.bytes()).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  for (std::uint64_t at = found_offset_; found_id_ < id;) {
    const std::string block = file.read_at(at, std::size_t{16} << 10U);
    if (block.empty()) break;
    for (std::size_t end = block.find(stretch.terminator); found_id_ < id && end != std::string::npos;
         end = block.find(stretch.terminator, end + 1)) {
      ++found_id_;
      found_offset_ = at + end + 1;
    }
    at += block.size();
  }
  return found_offset_;
}

}  // namespace gale::file
