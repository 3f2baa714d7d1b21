#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <array>
#include <charconv>
#include <chrono>
#include <gale/errors.hpp>
#include <gale/kit/times.hpp>
#include <vector>

namespace gale::kit {
namespace {

struct KnownFormat {
  std::string format;
  std::string month_first;  // another reading of the same text, if there is one
};

const std::vector<KnownFormat>& known_formats() {
  static const std::vector<KnownFormat> formats = [] {
    std::vector<KnownFormat> all{
        {"%d/%b/%E4Y:%H:%M:%E*S %Ez"},  // access logs
        {"%a %b %d %H:%M:%E*S %E4Y"},   // ctime
        {"%E4Y%m%d%ET%H%M%E*S%Ez"},     // ISO 8601 without separators
        {"%E4Y%m%d%ET%H%M%E*S"},
    };
    const std::vector<KnownFormat> dates{
        {"%E4Y-%m-%d"}, {"%E4Y/%m/%d"},     {"%d.%m.%E4Y"},  {"%d %b %E4Y"},
        {"%d-%b-%E4Y"}, {"%a, %d %b %E4Y"}, {"%b %d, %E4Y"}, {"%d/%m/%E4Y", "%m/%d/%E4Y"}};
    for (const KnownFormat& date : dates) {
      for (const char* time :
           {"", "%ET%H:%M:%E*S", "%ET%H:%M", " %H:%M:%E*S", " %H:%M", " %I:%M:%S %p", " %I:%M %p"}) {
        for (const char* zone : {"", " %Ez", " UTC", " GMT"}) {
          const std::string tail = std::string(time) + zone;
          all.push_back({date.format + tail, date.month_first.empty() ? "" : date.month_first + tail});
          if (*time == '\0') break;
        }
      }
    }
    return all;
  }();
  return formats;
}

std::optional<std::int64_t> parse_as(const std::string& format, std::string_view text) {
  absl::Time time;
  if (format.empty() || !absl::ParseTime(format, {text.data(), text.size()}, &time, nullptr)) return {};
  if (time == absl::InfiniteFuture() || time == absl::InfinitePast()) return {};
  return absl::ToUnixMillis(time);
}

/// The usual 2024-01-31T12:00:00.123Z, some twenty times faster than ParseTime reads it.
std::optional<std::int64_t> parse_utc(std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  const std::string_view shape = std::string_view("0000-00-00T00:00:00.000").substr(0, text.size());
  if (text.size() != 19 && text.size() != 23) return {};
  std::array<int, 7> parts{};
  std::size_t part = 0;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == '0' && text[i] >= '0' && text[i] <= '9') {
      parts[part] = (parts[part] * 10) + (text[i] - '0');
    } else if (text[i] == shape[i] || (shape[i] == 'T' && text[i] == ' ')) {
      ++part;
    } else {
      return {};
    }
  }
  const auto [year, month, day, hour, minute, second, millisecond] = parts;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok() || hour > 23 || minute > 59 || second > 59) return {};
  const std::int64_t days = std::chrono::sys_days(date).time_since_epoch().count();
  return (((((days * 24) + hour) * 60 + minute) * 60 + second) * 1000) + millisecond;
}

}  // namespace

// Abseil's %Y takes any number of digits, and its %S no fraction.
TimeParser::TimeParser(std::string_view format)
    : format_(absl::StrReplaceAll(
          {format.data(), format.size()},
          {{"%%", "%%"}, {"%Y", "%E4Y"}, {"%S.%f", "%E*S"}, {"%f", "%E*f"}, {"%z", "%Ez"}})) {}

std::int64_t TimeParser::parse(std::string_view text) {
  if (has_format()) {
    if (const auto time = parse_as(format_, text)) return *time;
    throw Reject("does not match `time_format`");
  }
  if (const auto time = parse_utc(text)) return *time;
  std::int64_t milliseconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), milliseconds);
  if (end == text.end() && error == std::errc{}) return milliseconds;

  // ISO 8601 and many loggers put a comma before the fraction.
  constexpr std::size_t fraction = 19;
  constexpr std::size_t longest = 64;
  std::string pointed(text.substr(0, longest));
  if (pointed.size() > fraction && pointed[fraction] == ',') pointed[fraction] = '.';
  if (const auto time = text.size() <= longest ? parse_known(pointed) : std::nullopt) return *time;
  throw Reject("is not a time in a known format: name its format in `time_format`");
}

std::optional<std::int64_t> TimeParser::parse_known(std::string_view text) {
  const std::vector<KnownFormat>& formats = known_formats();
  for (std::size_t tried = 0; tried < formats.size(); ++tried) {
    const std::size_t index = (last_known_ + tried) % formats.size();
    const auto time = parse_as(formats[index].format, text);
    const auto other = parse_as(formats[index].month_first, text);
    if (!time && !other) continue;
    last_known_ = index;
    if (time && other && time != other) {
      throw Reject("is ambiguous: set `time_format` to say whether the day (%d/%m/%Y) or the month is first");
    }
    return time ? time : other;
  }
  return {};
}

}  // namespace gale::kit
