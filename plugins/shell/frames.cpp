#include "frames.hpp"

#include <algorithm>
#include <gale/errors.hpp>

namespace gale::shell {
namespace {

constexpr std::string_view white_space = " \t\r\n";

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

void Frames::append(std::string_view bytes) {
  buffer_.erase(0, start_);
  start_ = 0;
  buffer_ += bytes;
}

std::optional<std::string_view> Frames::next() {
  start_ = std::min(buffer_.find_first_not_of(white_space, start_), buffer_.size());
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.empty()) return std::nullopt;
  if (rest.front() != '{') {
    throw Reject("printed \"" + std::string(head_of(rest.substr(0, rest.find('\n')), 200)) +
                 "\" on standard output, which is for messages only");
  }
  const std::size_t size = rest.find(end_of_message, searched_);
  if (std::min(size, rest.size()) > max_message_bytes) {
    throw Reject("sent a message of more than " + std::to_string(max_message_bytes >> 20U) + " MiB");
  }
  if (size == std::string_view::npos) {
    searched_ = rest.size() - std::min(rest.size(), end_of_message.size());
    return std::nullopt;
  }
  start_ += size + end_of_message.size();
  searched_ = 0;
  return rest.substr(0, size);
}

std::string_view head_of(std::string_view text, std::size_t size) {
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  return text.substr(0, size);
}

std::string_view tail_of(std::string_view text, std::size_t size) {
  text = text.substr(0, text.find_last_not_of(white_space) + 1);
  std::size_t start = text.size() - std::min(size, text.size());
  while (start < text.size() && continues_character(text[start])) ++start;
  return text.substr(start);
}

}  // namespace gale::shell
