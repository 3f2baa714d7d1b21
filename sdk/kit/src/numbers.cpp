#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>
#include <charconv>
#include <gale/errors.hpp>
#include <gale/kit/numbers.hpp>
#include <string>

namespace gale::kit {
namespace {

constexpr std::string_view digits = "0123456789";

template <class Number>
std::optional<Number> parse_plain(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (end != text.end() || error == std::errc::invalid_argument) return {};
  if (error != std::errc{}) throw Reject("is out of range");
  return number;
}

/// True for 1,234 and 12,345,678, and for India's 12,34,567.
bool is_grouped(std::string_view whole, char mark) {
  std::size_t at = whole.find(mark);
  if (at == 0 || at > 3 || whole.front() == '0') return false;
  while (true) {
    const std::size_t next = whole.find(mark, at + 1);
    if (next == std::string_view::npos) return whole.size() - at == 4;
    if (next - at != 4 && (next - at != 3 || mark != ',')) return false;
    at = next;
  }
}

/// The number as from_chars takes it, if it can be read with this decimal mark.
std::optional<std::string> reading(std::string_view written, char decimal_mark) {
  const std::string spaced = absl::StrReplaceAll(
      {written.data(), written.size()},
      {{"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"'", " "}, {"\u2019", " "}, {"\u2212", "-"}});
  std::string_view text = spaced;
  std::string plain = text.starts_with('-') ? "-" : "";
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::string_view whole = text.substr(0, text.find_first_of(std::string{decimal_mark, 'e', 'E'}));
  std::string_view rest = text.substr(whole.size());
  if (const std::size_t at = whole.find_first_not_of(digits); at != std::string_view::npos) {
    const char mark = whole[at];
    const auto belongs = [&](char c) { return c == mark || absl::ascii_isdigit(c); };
    if (mark != ' ' && mark != ',' && mark != '.') return {};
    if (!std::ranges::all_of(whole, belongs) || !is_grouped(whole, mark)) return {};
  }
  std::ranges::copy_if(whole, std::back_inserter(plain), absl::ascii_isdigit);
  if (rest.starts_with(decimal_mark)) {
    plain += '.';
    rest.remove_prefix(1);
  }
  if (rest.find_first_not_of("0123456789eE+-") != std::string_view::npos) return {};
  return plain.append(rest);
}

/// Takes 12.0 and 1.2e3 too, without the rounding of a double.
std::optional<std::int64_t> parse_whole(std::string_view plain) {
  const std::size_t point = plain.find('.');
  if (plain.find_first_not_of('0', point + 1) == std::string_view::npos || point == std::string_view::npos) {
    if (const auto number = parse_plain<std::int64_t>(plain.substr(0, point))) return number;
  }
  if (plain.find_first_of("eE") == std::string_view::npos) return {};
  constexpr double exact_limit = 0x1p53;
  const std::optional<double> real = parse_plain<double>(plain);
  if (!real || *real >= exact_limit || *real <= -exact_limit) return {};
  const auto whole = static_cast<std::int64_t>(*real);
  return static_cast<double>(whole) == *real ? std::optional(whole) : std::nullopt;
}

[[noreturn]] void refuse_ambiguous() {
  throw Reject(R"(is ambiguous: set `decimal` to "." or "," to say which mark starts a fraction)");
}

}  // namespace

std::int64_t parse_integer(std::string_view text, Decimal decimal) {
  if (const auto number = parse_plain<std::int64_t>(text)) return *number;
  const auto by_point = reading(text, '.');
  const auto by_comma = reading(text, ',');
  const auto whole_by_point = by_point ? parse_whole(*by_point) : std::nullopt;
  const auto whole_by_comma = by_comma ? parse_whole(*by_comma) : std::nullopt;
  std::optional<std::int64_t> number = whole_by_point ? whole_by_point : whole_by_comma;
  if (by_point && by_comma && decimal != Decimal::unknown) {
    number = decimal == Decimal::comma ? whole_by_comma : whole_by_point;
  } else if (whole_by_point && whole_by_comma && whole_by_point != whole_by_comma) {
    refuse_ambiguous();
  }
  if (!number) throw Reject("is not an integer");
  return *number;
}

double parse_real(std::string_view text, Decimal decimal) {
  const bool point_may_group = (decimal == Decimal::comma || decimal == Decimal::unknown) &&
                               text.size() > 4 && text[text.size() - 4] == '.';
  if (const auto number = point_may_group ? std::nullopt : parse_plain<double>(text)) return *number;
  const auto by_point = reading(text, '.');
  const auto by_comma = reading(text, ',');
  const bool differ = by_point && by_comma && by_point != by_comma;
  if (differ && (decimal == Decimal::unknown ||
                 (decimal == Decimal::likely_point && text.find(',') != std::string_view::npos))) {
    refuse_ambiguous();
  }
  const auto& plain = !by_point || (differ && decimal == Decimal::comma) ? by_comma : by_point;
  const auto number = plain ? parse_plain<double>(*plain) : std::nullopt;
  if (!number) throw Reject("is not a number");
  return *number;
}

std::optional<Decimal> decimal_shown_by(std::string_view text) {
  const bool by_point = reading(text, '.').has_value();
  if (by_point == reading(text, ',').has_value()) return {};
  return by_point ? Decimal::point : Decimal::comma;
}

}  // namespace gale::kit
