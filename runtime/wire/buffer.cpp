#include "wire/buffer.hpp"

#include <algorithm>
#include <new>

namespace gale::wire {

void Buffer::grow(std::size_t bytes) {
  const std::size_t used = size();
  const std::size_t wanted = std::max(used + bytes, 2 * capacity());
  auto* grown = static_cast<char*>(std::realloc(begin_, wanted));
  if (grown == nullptr) throw std::bad_alloc();
  begin_ = grown;
  end_ = grown + used;
  limit_ = grown + wanted;
}

Frame Buffer::release() && {
  const auto owner = std::make_shared<Buffer>(std::move(*this));
  return {owner, owner->view(), owner->annex_ != nullptr};
}

}  // namespace gale::wire
