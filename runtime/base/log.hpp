// The process's log, on standard error. Any thread. Secrets are masked and control characters escaped.
#pragma once

#include <fmt/core.h>
#include <gale/abi.h>

#include <string>
#include <string_view>
#include <utility>

namespace gale::log {

/// GALE_DEBUG lines appear only when the environment has GALE_DEBUG set.
void write(gale_level level, std::string_view text);

/// A line as `write` would give it, for a log that is kept elsewhere.
std::string line(gale_level level, std::string_view text);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(GALE_INFO, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warning(fmt::format_string<Args...> format, Args&&... args) {
  write(GALE_WARNING, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(GALE_ERROR, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace gale::log
