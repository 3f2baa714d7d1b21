#include "topology/scalars.hpp"

#include <absl/strings/ascii.h>
#include <absl/time/time.h>

#include <algorithm>
#include <charconv>
#include <initializer_list>

namespace gale::topology {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> spellings) {
  return std::ranges::find(spellings, text) != spellings.end();
}

/// Whether all of `text` is spelt as a T. If it is, `number` gets it, unless it does not fit.
template <class T, class Format>
bool spelt_as(std::string_view text, Format format, std::optional<Data>& number) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, format);
  if (end != text.end() || error == std::errc::invalid_argument) return false;
  if (error == std::errc()) number = Data(value);
  return true;
}

}  // namespace

std::optional<Data> parse_plain(std::string_view text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Data();
  if (is_one_of(text, {"true", "True", "TRUE"})) return Data(true);
  if (is_one_of(text, {"false", "False", "FALSE"})) return Data(false);
  const std::string_view magnitude = text.substr(text.front() == '+' || text.front() == '-' ? 1 : 0);
  if (is_one_of(magnitude, {".inf", ".Inf", ".INF", ".nan", ".NaN", ".NAN"})) return std::nullopt;
  if (magnitude.empty() || (!absl::ascii_isdigit(magnitude.front()) && magnitude.front() != '.')) return text;

  std::optional<Data> number;
  if (text.starts_with("0x") || text.starts_with("0o")) {
    const std::string_view digits = text.substr(2);
    if (!digits.starts_with('-') && spelt_as<std::int64_t>(digits, text[1] == 'x' ? 16 : 8, number))
      return number;
    return text;
  }
  const std::string_view decimal = text.front() == '+' ? magnitude : text;
  if (spelt_as<std::int64_t>(decimal, 10, number)) return number;
  if (spelt_as<double>(decimal, std::chars_format::general, number)) return number;
  return text;
}

std::optional<Duration> parse_duration(std::string_view text) {
  // Abseil knows no days.
  const std::size_t day_mark = text.find('d');
  absl::Duration days_as_hours;
  if (day_mark != std::string_view::npos) {
    const std::string count(text.substr(0, day_mark));
    if (count.find_first_not_of("0123456789.") != std::string::npos) return std::nullopt;
    if (!absl::ParseDuration(count + "h", &days_as_hours)) return std::nullopt;
    text = day_mark + 1 == text.size() ? "0s" : text.substr(day_mark + 1);
  }
  absl::Duration rest;
  if (!absl::ParseDuration(std::string(text), &rest) || rest < absl::ZeroDuration()) return std::nullopt;
  const Duration total = absl::ToChronoNanoseconds(days_as_hours * 24 + rest);
  return total < Duration::max() ? std::optional(total) : std::nullopt;
}

std::string format_duration(Duration duration) {
  return duration == Duration::zero() ? "0s" : absl::FormatDuration(absl::FromChrono(duration));
}

}  // namespace gale::topology
