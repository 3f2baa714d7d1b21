// What the text of a scalar means, by YAML 1.2's core schema: 010 is ten, and `no` is text.
#pragma once

#include <cstdint>
#include <gale/data.hpp>
#include <gale/description.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace gale::topology {

/// A scalar without quotes. Nothing if it is a number that is too large or not finite.
std::optional<Data> parse_plain(std::string_view text);

/// "200ms", "1h30m", "7d". Nothing if it lacks a unit, is negative or is too long.
std::optional<Duration> parse_duration(std::string_view text);
std::string format_duration(Duration duration);

}  // namespace gale::topology
