// Reads one open file or stream, and emits its records. One thread. It never blocks.
#pragma once

#include <gale/kit/record_reader.hpp>
#include <gale/spout.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "places.hpp"
#include "raw_bytes.hpp"
#include "share.hpp"

namespace gale::file {

/// What the readers of one task share. It outlives them.
struct Reading {
  kit::RecordFormat format;
  std::string encoding = "UTF-8";
  bool metadata = false;
  Places places;
};

class FileReader {
 public:
  enum class Kind : std::uint8_t { file, followed_file, stream };
  enum class Fill : std::uint8_t { progress, dry, ended };

  FileReader(Reading& reading, std::string name, Descriptor file, Kind kind, Share share = {});
  FileReader(const FileReader&) = delete;
  FileReader& operator=(const FileReader&) = delete;
  ~FileReader() { reading_.places.close(slot_); }

  /// Deals with one record that has been read. False if there is none: then call `fill`.
  bool emit_next(SpoutOutput& out);
  /// Reads one block.
  Fill fill();

  // For followed files.
  void stop_following() { file_bytes_->stop_following(); }
  [[nodiscard]] bool was_rewritten() const { return file_bytes_->was_rewritten(); }
  [[nodiscard]] bool within_line() const { return !lines_.rest().empty(); }
  [[nodiscard]] const Descriptor& descriptor() const { return file_; }

 private:
  /// The unfinished line at which a damaged file stopped.
  struct Damage {
    kit::Record record;
    std::string cause;
  };

  bool take(kit::Record& record);
  bool claim(std::uint64_t offset);
  void emit(SpoutOutput& out, const kit::Record& record);
  void discard(SpoutOutput& out, const kit::Record& record, std::string_view cause);
  Id id_of(const kit::Record& record);
  bool choose_decoders();
  Fill read_block();
  void decode_with(std::unique_ptr<Bytes> decoder);
  /// Decoded text cannot be entered in the middle, so one task reads all of it.
  [[nodiscard]] bool left_to_another_task() const { return layers_.size() > 1 && share_.rank != 0; }

  Reading& reading_;
  std::string name_;
  Data shown_name_;
  Places::Slot slot_;
  Descriptor file_;
  FileBytes* file_bytes_ = nullptr;             // the first layer, unless this is a stream
  std::vector<std::unique_ptr<Bytes>> layers_;  // each reads the one before
  enum class Stage : std::uint8_t { compression, encoding, text } stage_ = Stage::compression;
  kit::LineSplitter lines_;
  std::unique_ptr<kit::RecordReader> records_;
  Share share_;
  std::uint64_t own_until_ = 0;
  bool jumped_ = false;
  std::optional<Damage> damage_;
  std::vector<Value> with_metadata_;
};

}  // namespace gale::file
