// The common and combined log formats, as nginx and Apache write them:
//   address ident user [time] "request" status bytes "referer" "agent" anything else
#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>

#include <charconv>
#include <gale/kit/utf8.hpp>

#include "parser.hpp"
#include "selection.hpp"

namespace gale::parse {
namespace {

class LogScanner {
 public:
  explicit LogScanner(std::string_view line) : line_(line) {}

  /// The text before `mark`, which is passed too.
  std::string_view until(std::string_view mark, const char* what) {
    const std::size_t end = line_.find(mark, start_ = at_);
    if (end == std::string_view::npos || end == at_) expected(what);
    at_ = end + mark.size();
    return line_.substr(start_, end - start_);
  }
  [[nodiscard]] bool is_at_quote() const { return at_ < line_.size() && line_[at_] == '"'; }
  std::string_view quoted(const char* what) {
    start_ = at_;
    if (!is_at_quote()) expected(what);
    for (std::size_t end = at_; (end = line_.find('"', end + 1)) != std::string_view::npos;) {
      const bool is_escaped = (end - line_.find_last_not_of('\\', end - 1)) % 2 == 0;
      if (!is_escaped && ends_part(end + 1)) return line_.substr(start_ + 1, end - start_ - 1);
    }
    expected(what);
  }
  /// `dash` is what a lone - stands for.
  Value number(Value dash, const char* what) {
    start_ = at_;
    if (line_.substr(at_).starts_with('-') && ends_part(at_ + 1)) return dash;
    std::int64_t found = 0;
    const auto [end, error] = std::from_chars(line_.begin() + at_, line_.end(), found);
    if (error != std::errc{} || found < 0 || !ends_part(end - line_.begin())) expected(what);
    return found;
  }
  /// About the part that was last begun.
  [[noreturn]] void expected(const std::string& what) const {
    throw Reject(place_in(line_, start_) + ": not an access log line: expected " + what);
  }

 private:
  /// If it does, the next part is begun.
  bool ends_part(std::size_t end) {
    if (end < line_.size() && line_[end] != ' ' && line_[end] != '\t') return false;
    at_ = std::min(end + 1, line_.size());
    return true;
  }

  std::string_view line_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;
};

/// Reading a date is slow and a log has few, so only the time of day is read from each line.
class LogTimes {
 public:
  explicit LogTimes(const std::string& format) : parser_(format) {}

  std::int64_t parse(std::string_view text) {
    constexpr std::string_view usual = "10/Oct/2000:13:55:36 -0700";
    if (parser_.has_format() || text.size() != usual.size() || text[2] != '/') return parser_.parse(text);
    const int hour = two_digits_after(text, 11);
    const int minute = two_digits_after(text, 14);
    const int second = two_digits_after(text, 17);
    if (hour > 23 || minute > 59 || second > 59) return parser_.parse(text);
    const std::int64_t since_midnight = (((hour * 60) + minute) * 60 + second) * 1000;
    if (text.substr(0, 11) != date_ || text.substr(20) != zone_) {
      midnight_ = parser_.parse(text) - since_midnight;
      date_ = text.substr(0, 11);
      zone_ = text.substr(20);
    }
    return midnight_ + since_midnight;
  }

 private:
  static int two_digits_after(std::string_view text, std::size_t colon) {
    const char tens = text[colon + 1];
    const char ones = text[colon + 2];
    const bool fits = text[colon] == ':' && absl::ascii_isdigit(tens) && absl::ascii_isdigit(ones);
    return fits ? ((tens - '0') * 10) + (ones - '0') : 99;
  }

  kit::TimeParser parser_;
  std::string date_;
  std::string zone_;
  std::int64_t midnight_ = 0;
};

/// Escapes that stand for no UTF-8 text stay as they were logged.
void unescape(Value& value, std::string& room) {
  if (!value.is(GALE_STRING) || value.text().find('\\') == std::string_view::npos) return;
  room.clear();
  for (std::string_view rest = value.text(); !rest.empty();) {
    // Abseil's \x would take all the hexadecimal digits that follow, not two.
    const std::size_t size = rest.front() != '\\' ? 1 : rest.starts_with("\\x") ? 4 : 2;
    std::string byte(rest.substr(0, size));
    if (size > 1 && !absl::CUnescape(std::string(byte), &byte)) return;
    room += byte;
    rest.remove_prefix(std::min(size, rest.size()));
  }
  if (kit::is_utf8(room)) value = room;
}

class NginxParser final : public Parser {
 public:
  explicit NginxParser(const kit::RecordFormat& format)
      : selection_(
            without_time_type(format),
            {"remote_addr", "user", "time", "method", "path", "query", "status", "bytes", "referer", "agent"},
            "`format: nginx`"),
        times_(format.time_format) {}

  [[nodiscard]] Names fields() const override { return selection_.fields(); }

  Values parse(std::string_view text) override {
    LogScanner line(text);
    parts_[address] = line.until(" ", "an address");
    const bool has_ident = line.until(" ", "a -") != "-";
    const std::string_view name = line.until(" [", "a user or -, and a time in brackets");
    if (has_ident && name.starts_with("- ")) line.expected("just one word before '- user ['");
    parts_[user] = unless_absent(name == R"("")" ? "" : name);
    const std::string_view when = line.until("] ", "a time in brackets, and a request");
    try {
      parts_[time] = times_.parse(when);
    } catch (const Reject&) {
      line.expected("a valid time, such as 10/Oct/2000:13:55:36 -0700, or as `time_format` says");
    }
    split_request(line.quoted("a request in quotes"));
    parts_[status] = line.number(nullptr, "a status");
    parts_[bytes] = line.number(0, "a number of bytes");
    parts_[referer] = line.is_at_quote() ? unless_absent(line.quoted("a referer in quotes")) : Value();
    parts_[agent] = line.is_at_quote() ? unless_absent(line.quoted("an agent in quotes")) : Value();
    if (text.find('\\') != std::string_view::npos) {
      for (std::size_t i = 0; i < part_count; ++i) unescape(parts_[i], unescaped_[i]);
    }
    return selection_.pick([&](std::size_t position) { return parts_[position]; });
  }

 private:
  enum Part : std::uint8_t {
    address,
    user,
    time,
    method,
    path,
    query,
    status,
    bytes,
    referer,
    agent,
    part_count
  };

  /// The time has been read by then, and must not meet `time_format` again.
  static kit::RecordFormat without_time_type(kit::RecordFormat format) {
    for (kit::FieldSpec& field : format.fields) {
      if (field.name == "time" && field.type == kit::FieldType::time) field.type = kit::FieldType::any;
    }
    return format;
  }
  static Value unless_absent(std::string_view text) { return text.empty() || text == "-" ? Value() : text; }

  /// The server logs whatever a client sent, such as a TLS handshake. That request still has its status.
  void split_request(std::string_view request) {
    parts_[method] = parts_[path] = parts_[query] = {};
    const auto is_of_method = [](char c) { return absl::ascii_isupper(c) || c == '-' || c == '_'; };
    const std::size_t space = std::ranges::find_if_not(request, is_of_method) - request.begin();
    if (space == 0 || !request.substr(space).starts_with(' ')) return;
    std::string_view target = request.substr(space + 1);
    const std::size_t last = target.rfind(' ') + 1;
    if (target.substr(last).starts_with("HTTP/")) target = target.substr(0, last);
    while (target.starts_with(' ')) target.remove_prefix(1);
    while (target.ends_with(' ')) target.remove_suffix(1);
    if (target.empty()) return;
    const std::size_t mark = target.find('?');
    parts_[method] = request.substr(0, space);
    parts_[path] = target.substr(0, mark);
    if (mark != std::string_view::npos) parts_[query] = target.substr(mark + 1);
  }

  Selection selection_;
  LogTimes times_;
  std::array<Value, part_count> parts_;
  std::array<std::string, part_count> unescaped_;
};

}  // namespace

std::unique_ptr<Parser> nginx_parser(const kit::RecordFormat& format) {
  return std::make_unique<NginxParser>(format);
}

}  // namespace gale::parse
