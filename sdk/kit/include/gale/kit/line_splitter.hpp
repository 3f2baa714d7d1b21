// Cuts a stream of bytes into lines without copying them, in bounded memory. It does no I/O: read
// into `room`, call `filled`, and take lines with `next`. One thread. A line's text is valid until
// the next call to `room`.
#pragma once

#include <gale/abi.h>

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace gale::kit {

inline constexpr std::size_t max_record_bytes = GALE_MAX_TUPLE_BYTES;

enum class Flaw : std::uint8_t { none, not_utf8, too_large, bad_quotes };

/// One line, or the several lines of a CSV row.
struct Record {
  std::string_view text;     ///< Without its line ending. Of one that is too large, a leading part.
  std::string_view ending;   ///< Empty at the end of the input.
  std::uint64_t offset = 0;  ///< Of its first byte. Reading can start again here.
  std::uint64_t line = 0;    ///< From 1, unless lines were jumped over.
  Flaw flaw = Flaw::none;
};

/// Why a record with this flaw cannot be read.
const char* cause_of(Flaw flaw);
/// As much of a long text as a dead letter keeps, cut between characters.
std::string_view leading_part(std::string_view text, std::size_t limit = 1024);

class LineSplitter {
 public:
  enum class Flow : std::uint8_t { flowing, paused, ended };

  /// Lines end in LF or CRLF, or in a lone CR if the first MiB has those and no LF. With `bare_cr`,
  /// a lone CR before the first LF is enough.
  explicit LineSplitter(bool bare_cr = false) : ending_unknown_(bare_cr) {}

  std::span<char> room();
  void filled(std::size_t count);
  /// No more bytes come for the moment.
  void pause() { flow_ = Flow::paused; }
  /// No more bytes come, so the last line needs no ending.
  void end() { flow_ = Flow::ended; }
  [[nodiscard]] Flow flow() const { return flow_; }
  /// Ends the stream short. Returns the unfinished line, which `next` will not give out.
  Record break_off();
  /// The bytes that `next` has not given out.
  [[nodiscard]] std::string_view rest() const { return {buffer_.data() + begin_, end_ - begin_}; }

  /// False if there is no whole line.
  bool next(Record& line) {
    const void* found =
        scanned_ < end_ ? std::memchr(buffer_.data() + scanned_, terminator_, end_ - scanned_) : nullptr;
    if (found == nullptr) [[unlikely]]
      return next_unterminated(line);
    const std::size_t stop = static_cast<const char*>(found) - buffer_.data();
    take(line, stop, stop + 1);
    return true;
  }

  /// The bytes to come start at `offset`, which may be within a line: the first ending is sought.
  void jump_to(std::uint64_t offset);
  /// The bytes to come start with the line of this number, which is not the first.
  void restart_at(std::uint64_t offset, std::uint64_t line);
  /// That of `rest`.
  [[nodiscard]] std::uint64_t offset() const { return base_ + begin_; }
  [[nodiscard]] char terminator() const { return terminator_; }

  /// Keeps the bytes from `line`, the last one given out, until `release` or `rewind`.
  void hold(const Record& line);
  /// The text from the held line to the end of `last`.
  [[nodiscard]] std::string_view held_through(const Record& last) const;
  void release() { held_ = nothing; }
  /// Gives out the held line and those after it again.
  void rewind();

 private:
  static constexpr std::size_t nothing = -1;

  void take(Record& line, std::size_t stop, std::size_t after) {
    if (stop > begin_ && buffer_[stop - 1] == '\r') --stop;
    line = {{buffer_.data() + begin_, stop - begin_},
            {buffer_.data() + stop, after - stop},
            base_ + begin_,
            ++line_};
    begin_ = scanned_ = after;
    if (line.offset < suspect_until_ || line.text.size() > max_record_bytes) [[unlikely]]
      inspect(line);
  }
  static void inspect(Record& line);
  bool next_unterminated(Record& line);
  void learn_ending(std::size_t fresh);
  bool adopt_cr();
  void skip_to_ending();
  void validate(std::size_t fresh);

  std::vector<char> buffer_;
  // Indexes into the buffer.
  std::size_t begin_ = 0;    // the next line
  std::size_t scanned_ = 0;  // no line ends between `begin_` and here
  std::size_t end_ = 0;
  std::size_t held_ = nothing;
  // Offsets in the stream.
  std::uint64_t base_ = 0;  // of the buffer
  std::uint64_t validated_ = 0;
  std::uint64_t suspect_until_ = 1;  // lines before it are inspected singly; the first may have a BOM

  std::uint64_t line_ = 0;
  std::uint64_t held_line_ = 0;
  char terminator_ = '\n';
  bool ending_unknown_;
  bool skipping_ = false;
  Flow flow_ = Flow::flowing;
};

}  // namespace gale::kit
