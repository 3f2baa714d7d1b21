// The plugin's side of gale_tray: an emit that is a few stores, inlined with the types of its values.
#pragma once

#include <gale/detail/short_text.hpp>
#include <gale/value.hpp>

namespace gale::detail {

/// One row on its way into a tray that has a place for it. It counts only once it is finished.
class TrayRow {
 public:
  TrayRow(gale_tray& tray, std::size_t width)
      : tray_(tray), row_(tray.rows), next_(tray.values + (row_ * width)), bytes_(tray.bytes) {}

  /// False if the value cannot go there.
  [[gnu::always_inline]] bool put(const Value& value) {
    gale_value copy{value.type, value.size, value.as};
    if (copy.type >= GALE_STRING) {
      if (copy.type >= GALE_LIST) [[unlikely]]
        return false;
      if (copy.size <= 16 && may_read_past({copy.as.bytes, copy.size})) [[likely]] {
        std::memcpy(bytes_, unbounded(copy.as.bytes), 16);
      } else if (static_cast<std::ptrdiff_t>(copy.size) > tray_.bytes_end - bytes_) {
        return false;
      } else if (copy.size > 0) {
        std::memcpy(bytes_, copy.as.bytes, copy.size);
      }
      copy.as.bytes = std::exchange(bytes_, bytes_ + copy.size);
    }
    *next_++ = copy;
    return true;
  }

  [[gnu::always_inline]] void finish(std::uint64_t tag) {
    tray_.tags[row_] = tag;
    tray_.bytes = bytes_;
    __atomic_store_n(&tray_.rows, row_ + 1, __ATOMIC_RELAXED);
  }

  /// Finishes it too, unless one cannot go there.
  [[gnu::always_inline]] bool put_all(Values values, std::uint64_t tag) {
    const Value* next = values.data();
    while (next != values.data() + values.size()) {
      if (!put(*next++)) return false;
    }
    finish(tag);
    return true;
  }

 private:
  gale_tray& tray_;
  std::uint32_t row_;
  gale_value* next_;
  char* bytes_;
};

}  // namespace gale::detail
