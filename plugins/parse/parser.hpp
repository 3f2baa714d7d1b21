// Turns one text into the values of its fields. One thread. A parser learns nothing from the texts
// it has seen, so the result is the same whichever task gets a text, and after any crash.
#pragma once

#include <gale/kit/record_format.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace gale::parse {

class Parser {
 public:
  Parser() = default;
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  virtual ~Parser() = default;

  [[nodiscard]] virtual Names fields() const = 0;
  /// None if the text is no record, as a header is not. The views are valid until the next call, and
  /// no longer than `text`. Throws Reject, with the cause and its place in the text.
  virtual Values parse(std::string_view text) = 0;
};

// Each of these throws if the options do not fit its format.

std::unique_ptr<Parser> json_parser(const kit::RecordFormat& format);
std::unique_ptr<Parser> csv_parser(const kit::RecordFormat& format, std::optional<char> separator,
                                   bool has_header);
std::unique_ptr<Parser> regex_parser(const kit::RecordFormat& format, const std::string& pattern);
std::unique_ptr<Parser> nginx_parser(const kit::RecordFormat& format);

/// "at character 7, near '...'", for a byte offset.
std::string place_in(std::string_view text, std::size_t offset);

}  // namespace gale::parse
