#include "decoders.hpp"

#include <iconv.h>
#include <strings.h>
#include <zlib.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <vector>

namespace gale::file {
namespace {

class Decoder : public Bytes {
 protected:
  explicit Decoder(Bytes& source) : source_(source), buffer_(std::size_t{64} << 10U) {}

  /// Reads more input, behind what is not used yet. False if there is none for now.
  bool refill() {
    std::memmove(buffer_.data(), input_, available_);
    input_ = buffer_.data();
    const std::size_t count = source_.read(std::span(buffer_).subspan(available_));
    available_ += count;
    return count > 0;
  }
  [[nodiscard]] bool source_ended() const { return source_.ended(); }
  [[nodiscard]] std::span<char> input() const { return {input_, available_}; }
  void use(std::size_t count) {
    input_ += count;
    available_ -= count;
  }

 private:
  Bytes& source_;
  std::vector<char> buffer_;
  char* input_ = buffer_.data();
  std::size_t available_ = 0;
};

class Gunzip final : public Decoder {
 public:
  explicit Gunzip(Bytes& source) : Decoder(source) {
    constexpr int gzip_wrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + gzip_wrapper) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() override { inflateEnd(&stream_); }

 private:
  std::size_t produce(std::span<char> room) override {
    while (true) {
      if (const std::size_t count = inflate_into(room); count > 0) return count;
      if (stream_.msg != nullptr)
        throw Damaged(std::string("the gzip data is damaged (") + stream_.msg + ")");
      if (!input().empty() || refill()) continue;
      if (!source_ended()) return 0;
      if (within_member_) throw Damaged("the gzip data is cut short");
      end();
      return 0;
    }
  }

  /// A file is one or more members, perhaps padded with zeros.
  std::size_t inflate_into(std::span<char> room) {
    while (!within_member_ && !input().empty() && input().front() == '\0') use(1);
    within_member_ = within_member_ || !input().empty();
    stream_.next_in = reinterpret_cast<Bytef*>(input().data());
    stream_.avail_in = static_cast<uInt>(input().size());
    stream_.next_out = reinterpret_cast<Bytef*>(room.data());
    stream_.avail_out = static_cast<uInt>(room.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    use(input().size() - stream_.avail_in);
    if (result == Z_STREAM_END) {
      within_member_ = false;
      inflateReset(&stream_);
    }
    return room.size() - stream_.avail_out;
  }

  z_stream stream_{};
  bool within_member_ = false;
};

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
  std::size_t produce(std::span<char> room) override {
    while (true) {
      if (const std::size_t count = convert_into(room); count > 0) return count;
      if (refill()) continue;
      if (!source_ended()) return 0;
      end();
      if (input().empty()) return flush_into(room);
      room.front() = invalid;  // the last character is cut short
      return 1;
    }
  }

  std::size_t convert_into(std::span<char> room) {
    char* out = room.data();
    std::size_t free = room.size();
    while (free > 0 && !input().empty()) {
      char* in = input().data();
      std::size_t left = input().size();
      const bool failed = iconv(conversion_.get(), &in, &left, &out, &free) == static_cast<std::size_t>(-1);
      use(input().size() - left);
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

std::unique_ptr<Bytes> gunzip(Bytes& compressed) { return std::make_unique<Gunzip>(compressed); }

std::unique_ptr<Bytes> to_utf8(Bytes& encoded, const std::string& encoding) {
  return std::make_unique<Transcoder>(encoded, encoding);
}

void check_encoding(const std::string& encoding) { open_conversion(encoding); }

bool names_utf8(const std::string& encoding) {
  return strcasecmp(encoding.c_str(), "UTF-8") == 0 || strcasecmp(encoding.c_str(), "UTF8") == 0;
}

}  // namespace gale::file
