// Cuts a child's output into messages: JSON objects, each followed by a line that says `end`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gale::shell {

inline constexpr std::string_view end_of_message = "\nend\n";
/// Leaves room for JSON's escapes in a tuple of the largest size.
inline constexpr std::size_t max_message_bytes = std::size_t{64} << 20U;

class Frames {
 public:
  void append(std::string_view bytes);
  /// The next whole message, valid until `append`. Throws Reject as soon as the output cannot be
  /// one, saying what the child did.
  std::optional<std::string_view> next();

 private:
  std::string buffer_;
  std::size_t start_ = 0;     ///< Of the first message not yet returned.
  std::size_t searched_ = 0;  ///< No terminator begins within this many bytes of `start_`.
};

/// At most `size` bytes from the start of UTF-8 text, in whole characters.
std::string_view head_of(std::string_view text, std::size_t size);
/// The same from its end, less trailing white space.
std::string_view tail_of(std::string_view text, std::size_t size);

}  // namespace gale::shell
