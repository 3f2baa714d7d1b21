// Dates and times in text, as epoch milliseconds. One thread per parser.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gale::kit {

/// A time that names no zone is UTC.
class TimeParser {
 public:
  /// `format` is in strptime's notation. If it is empty, the parser reads ISO 8601, the dates of
  /// common log files and spreadsheets, and epoch milliseconds.
  explicit TimeParser(std::string_view format);

  /// Throws Reject, with the cause.
  std::int64_t parse(std::string_view text);
  [[nodiscard]] bool has_format() const { return !format_.empty(); }

 private:
  std::optional<std::int64_t> parse_known(std::string_view text);

  std::string format_;
  std::size_t last_known_ = 0;  // tried first, since a source keeps to one format
};

}  // namespace gale::kit
