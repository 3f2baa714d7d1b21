#include <zlib.h>

#include <cstring>
#include <optional>

#include "decoders.hpp"

namespace gale::file {
namespace {

/// An entrance lies between two deflate blocks. Its state is this, and then the last 32 KiB of output.
struct BlockStart {
  std::uint32_t crc;
  std::uint16_t bit_count;  // of the last byte that was used, which belong to the next block
  std::uint16_t bits;
};

class Gunzip final : public Decoder {
 public:
  explicit Gunzip(Bytes& source) : Decoder(source) {
    if (inflateInit2(&stream_, gzip_format) != Z_OK) throw std::bad_alloc();
  }
  ~Gunzip() override { inflateEnd(&stream_); }

 private:
  static constexpr int gzip_format = MAX_WBITS + 16;
  static constexpr int bare_format = -MAX_WBITS;

  std::size_t decode(std::span<char> room) override {
    while (true) {
      if (trailer_) {
        check_trailer(*trailer_);
      } else if (const std::size_t count = inflate_into(room); count > 0) {
        return count;
      }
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
    const int result = inflate(&stream_, wants_entrance() ? Z_BLOCK : Z_NO_FLUSH);
    if (result == Z_MEM_ERROR) throw std::bad_alloc();
    const std::size_t used = input().size() - stream_.avail_in;
    const std::size_t count = room.size() - stream_.avail_out;
    if (used > 0) last_used_ = input()[used - 1];
    use(used);
    if (crc_) crc_ = crc32_z(*crc_, reinterpret_cast<Bytef*>(room.data()), count);

    constexpr unsigned in_last_block = 64;
    constexpr unsigned between_blocks = 128;
    if (result == Z_STREAM_END) {
      if (crc_) trailer_.emplace();
      within_member_ = crc_.has_value();
      inflateReset2(&stream_, gzip_format);
    } else if (result == Z_OK && wants_entrance() &&
               (stream_.data_type & (in_last_block | between_blocks)) == between_blocks) {
      note_entrance(count, state());
    }
    return count;
  }

  std::string state() {
    const auto bit_count = static_cast<std::uint16_t>(stream_.data_type & 7U);
    const BlockStart start{static_cast<std::uint32_t>(crc_.value_or(stream_.adler)), bit_count,
                           static_cast<std::uint16_t>(last_used_ >> (8U - bit_count))};
    std::string bytes(sizeof start + (1U << MAX_WBITS), '\0');
    std::memcpy(bytes.data(), &start, sizeof start);
    uInt window = 0;
    inflateGetDictionary(&stream_, reinterpret_cast<Bytef*>(&bytes[sizeof start]), &window);
    bytes.resize(sizeof start + window);
    return bytes;
  }

  void restore(std::string_view state) override {
    BlockStart start{};
    state.remove_prefix(state.copy(reinterpret_cast<char*>(&start), sizeof start));
    inflateReset2(&stream_, bare_format);
    inflatePrime(&stream_, start.bit_count, start.bits);
    inflateSetDictionary(&stream_, reinterpret_cast<const Bytef*>(state.data()),
                         static_cast<uInt>(state.size()));
    crc_ = start.crc;
    within_member_ = true;
  }

  void check_trailer(std::string& trailer) {
    constexpr std::size_t trailer_bytes = 8;
    const std::size_t count = std::min(trailer_bytes - trailer.size(), input().size());
    trailer.append(input().data(), count);
    use(count);
    if (trailer.size() < trailer_bytes) return;
    uLong stated = 0;
    for (int i = 3; i >= 0; --i) stated = (stated << 8U) | static_cast<unsigned char>(trailer[i]);
    if (stated != crc_) throw Damaged("the gzip data is damaged (incorrect data check)");
    trailer_.reset();
    crc_.reset();
    within_member_ = false;
  }

  z_stream stream_{};
  bool within_member_ = false;
  unsigned char last_used_ = 0;
  // Of a member that was entered in the middle, which zlib does not check.
  std::optional<uLong> crc_;
  std::optional<std::string> trailer_;
};

}  // namespace

std::unique_ptr<Decoder> gunzip(Bytes& compressed) { return std::make_unique<Gunzip>(compressed); }

}  // namespace gale::file
