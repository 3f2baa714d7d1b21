// Finds the records in one source of text, and turns each into a tuple's values. One thread.
#pragma once

#include <gale/kit/line_splitter.hpp>
#include <gale/kit/record_format.hpp>
#include <memory>
#include <string_view>

namespace gale::kit {

class RecordReader {
 public:
  static std::unique_ptr<RecordReader> create(const RecordFormat& format);

  RecordReader() = default;
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  virtual ~RecordReader() = default;

  /// Takes the next record from `lines`; false if that needs more bytes. Throws Fatal if the whole
  /// source cannot be read, as when a CSV header lacks a field.
  virtual bool next(LineSplitter& lines, Record& record) { return lines.next(record); }

  /// The values of the record that `next` gave, if it has no flaw; none if it is blank. A record of
  /// lines or JSON may also come from anywhere else. The views are valid until the next call, and
  /// no longer than `text`. Throws Reject, with the cause.
  virtual Values parse(std::string_view text) = 0;
};

}  // namespace gale::kit
