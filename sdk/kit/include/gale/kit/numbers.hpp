// Numbers as people write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5. Any thread.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gale::kit {

/// What is known of the decimal mark. It decides only what could be read both ways.
enum class Decimal : std::uint8_t {
  point,
  comma,
  likely_point,  ///< 1.234 is a fraction, and 1,234 is refused where it could be one.
  unknown,       ///< Both are refused.
};

/// These throw Reject, with the cause, on anything but one number that fits.
std::int64_t parse_integer(std::string_view text, Decimal decimal);
double parse_real(std::string_view text, Decimal decimal);

/// The decimal mark that this number can only have been written with.
std::optional<Decimal> decimal_shown_by(std::string_view text);

}  // namespace gale::kit
