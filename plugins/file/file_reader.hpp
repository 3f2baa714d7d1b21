// Reads one open file or stream, and emits its records. One thread. It never blocks.
//
// A resumed reader starts at the top too, which tells it the encoding, the line ending and a CSV header.
// From the first record it seeks to its mark, or skips records up to there if decoded text has no entrance.
#pragma once

#include <gale/kit/record_reader.hpp>
#include <gale/spout.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "bookmark.hpp"
#include "places.hpp"
#include "text_bytes.hpp"

namespace gale::file {

using kit::Share;

/// What the readers of one task share. It outlives them.
struct Reading {
  kit::RecordFormat format;
  std::string encoding = "UTF-8";
  bool metadata = false;
  Places places;
};

class FileReader {
 public:
  enum class Fill : std::uint8_t { progress, dry, ended };

  FileReader(Reading& reading, std::string name, std::unique_ptr<RawBytes> bytes, Share share = {},
             Progress earlier = {});
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  ~FileReader() { reading_.places.close(slot_); }

  /// Deals with one record that has been read. False if there is none: then call `fill`.
  bool emit_next(SpoutOutput& out);
  /// Reads one block.
  Fill fill();

  /// Covers all that was emitted or discarded, here or earlier.
  [[nodiscard]] Progress progress();
  /// Of the text, once it has been read to its end.
  [[nodiscard]] std::uint64_t length() const { return length_; }
  /// The raw bytes that a reader which resumes from `progress` will not ask for: from, to.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> needless() const;

  [[nodiscard]] const TextBytes& bytes() const { return bytes_; }
  /// Not counting those that wait in the buffer, where that can be told.
  [[nodiscard]] std::uint64_t raw_bytes_taken() const {
    return bytes_.is_plain() ? lines_.offset() : bytes_.raw().offset();
  }
  [[nodiscard]] bool within_line() const { return !lines_.rest().empty(); }

 private:
  /// The unfinished line at which a damaged file stopped.
  struct Damage {
    kit::Record record;
    std::string cause;
  };

  bool take(kit::Record& record);
  bool claim(const kit::Record& record);
  bool leave_head(const kit::Record& record);
  void reach(const kit::Record& record) {
    last_ = {record.offset, record.text.size(), jumped_ ? 0 : record.line};
  }
  void emit(SpoutOutput& out, const kit::Record& record);
  void discard(SpoutOutput& out, const kit::Record& record, std::string_view cause) const;
  Fill read_block();
  void cut_off(const char* cause);
  /// Decoded text cannot be entered just anywhere, so one task reads all of it.
  [[nodiscard]] bool left_to_another_task() const { return bytes_.is_decoded() && dealt_.rank != 0; }
  [[nodiscard]] Share share() const {
    return bytes_.is_decoded() ? Share{0, 1, dealt_.stripe_bytes} : dealt_;
  }

  Reading& reading_;
  std::string name_;
  Data shown_name_;
  Places::Slot slot_;
  TextBytes bytes_;
  kit::LineSplitter lines_;
  std::unique_ptr<kit::RecordReader> records_;
  Share dealt_;
  Progress earlier_;
  std::optional<std::uint64_t> head_bytes_;  // those that were read to get the first record
  std::optional<Mark> last_;
  std::uint64_t unread_from_ = 0;  // this task has nothing to emit before it
  std::uint64_t own_until_ = 0;    // and all from there to here
  std::uint64_t length_ = Progress::unknown;
  bool jumped_ = false;
  bool new_stretch_ = false;
  std::optional<Damage> damage_;
  std::vector<Value> with_metadata_;
};

}  // namespace gale::file
