#include <iconv.h>
#include <strings.h>

#include <cerrno>
#include <cstring>

#include "decoders.hpp"

namespace gale::file {
namespace {

using Conversion = std::unique_ptr<void, decltype(&iconv_close)>;

Conversion open_conversion(const std::string& encoding) {
  iconv_t conversion = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(conversion) == -1) {
    throw std::invalid_argument("unknown encoding '" + encoding + "'; `iconv -l` lists the known ones");
  }
  return {conversion, iconv_close};
}

/// The size of a code unit, which is how far to go on after an invalid one.
std::size_t unit_of(const std::string& encoding) {
  const auto has = [&](const char* part) { return strcasestr(encoding.c_str(), part) != nullptr; };
  if (has("UTF-32") || has("UTF32") || has("UCS-4")) return 4;
  return has("UTF-16") || has("UTF16") || has("UCS-2") ? 2 : 1;
}

class Transcoder final : public Decoder {
 public:
  Transcoder(Bytes& source, const std::string& encoding)
      : Decoder(source), conversion_(open_conversion(encoding)), unit_(unit_of(encoding)) {}

 private:
  std::size_t decode(std::span<char> room) override {
    while (true) {
      if (const std::size_t count = wants_entrance() ? convert_line(room) : 0; count > 0) return count;
      if (const std::size_t count = convert_into(room, 0); count > 0) return count;
      if (refill()) continue;
      if (!source_ended()) return 0;
      end();
      if (input().empty()) return flush_into(room);
      room.front() = invalid;  // the last character is cut short
      return 1;
    }
  }

  void restore(std::string_view /*state*/) override {
    iconv(conversion_.get(), nullptr, nullptr, nullptr, nullptr);
  }

  /// Encodings that shift between character sets are back in the first at the end of a line.
  std::size_t convert_line(std::span<char> room) {
    const std::size_t newline = std::ranges::find(input(), '\n') - input().begin();
    const std::size_t rest = input().size() - std::min(input().size(), ((newline / unit_) + 1) * unit_);
    const std::size_t count = convert_into(room, rest);
    if (count > 0 && room[count - 1] == '\n' && input().size() == rest) note_entrance(count, {});
    return count;
  }

  /// Leaves the last `rest` bytes of the input alone.
  std::size_t convert_into(std::span<char> room, std::size_t rest) {
    char* out = room.data();
    std::size_t free = room.size();
    while (free > 0 && input().size() > rest) {
      char* in = input().data();
      std::size_t left = input().size() - rest;
      const bool failed = iconv(conversion_.get(), &in, &left, &out, &free) == static_cast<std::size_t>(-1);
      use(input().size() - rest - left);
      if (!failed || errno != EILSEQ || free == 0) break;
      use(std::min(unit_, left));
      *out++ = invalid;
      --free;
    }
    return room.size() - free;
  }

  /// Some encodings keep a letter back in case an accent follows.
  std::size_t flush_into(std::span<char> room) {
    char* out = room.data();
    std::size_t free = room.size();
    iconv(conversion_.get(), nullptr, nullptr, &out, &free);
    return room.size() - free;
  }

  static constexpr char invalid = '\xFF';
  Conversion conversion_;
  std::size_t unit_;
};

}  // namespace

std::unique_ptr<Decoder> to_utf8(Bytes& encoded, const std::string& encoding) {
  return std::make_unique<Transcoder>(encoded, encoding);
}

void check_encoding(const std::string& encoding) { open_conversion(encoding); }

bool names_utf8(const std::string& encoding) {
  return strcasecmp(encoding.c_str(), "UTF-8") == 0 || strcasecmp(encoding.c_str(), "UTF8") == 0;
}

}  // namespace gale::file
