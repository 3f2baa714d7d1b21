// A source of bytes that never blocks: a file, a pipe, or a decoder over one of those. One thread.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

namespace gale::file {

class Bytes {
 public:
  Bytes() = default;
  Bytes(const Bytes&) = delete;
  Bytes& operator=(const Bytes&) = delete;
  virtual ~Bytes() = default;

  /// Returns 0 if there is nothing for now, or if the source has `ended`.
  std::size_t read(std::span<char> room) {
    if (ahead_.empty()) return ended_ ? 0 : produce(room);
    const std::size_t count = ahead_.copy(room.data(), room.size());
    ahead_.erase(0, count);
    return count;
  }
  [[nodiscard]] bool ended() const { return ended_ && ahead_.empty(); }

  enum class Match : char { yes, no, too_early };

  /// Looks at the bytes to come, of which `mark` has at most four, without taking them.
  Match starts_with(std::string_view mark) {
    while (ahead_.size() < mark.size() && mark.starts_with(ahead_) && !ended_) {
      std::array<char, 8> room{};
      const std::size_t count = produce(room);
      if (count == 0 && !ended_) return Match::too_early;
      ahead_.append(room.data(), count);
    }
    return ahead_.starts_with(mark) ? Match::yes : Match::no;
  }

 protected:
  /// Like `read`, and calls `end` at the end. `room` has at least 8 bytes.
  virtual std::size_t produce(std::span<char> room) = 0;
  void end() { ended_ = true; }
  void start_over() {
    ahead_.clear();
    ended_ = false;
  }

 private:
  std::string ahead_;
  bool ended_ = false;
};

}  // namespace gale::file
