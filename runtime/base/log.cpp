#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "base/secrets.hpp"

namespace gale::log {
namespace {

constexpr const char* pattern = "%Y-%m-%d %H:%M:%S.%e %-7l %v";

spdlog::level::level_enum severity_of(gale_level level) {
  static constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                     spdlog::level::err};
  return levels.at(std::min<std::size_t>(level, GALE_ERROR));
}

spdlog::logger make_logger() {
  spdlog::logger logger("gale", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  // On a terminal, a line first wipes the progress line that it lands on.
  const std::string wipe = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
  logger.set_pattern(wipe + pattern);
  logger.set_level(secure_getenv("GALE_DEBUG") != nullptr ? spdlog::level::debug : spdlog::level::info);
  return logger;
}

/// Tuples' text reaches the log, and must neither steer a terminal nor pose as a line of its own.
std::string printable(std::string_view text) {
  std::string shown;
  for (const char c : text) {
    if (c == '\n') {
      shown += "\n    ";
    } else if ((static_cast<unsigned char>(c) < ' ' && c != '\t') || c == '\x7f') {
      shown += fmt::format("\\x{:02x}", c);
    } else {
      shown += c;
    }
  }
  return shown;
}

}  // namespace

void write(gale_level level, std::string_view text) {
  static spdlog::logger logger = make_logger();
  const auto severity = severity_of(level);
  if (logger.should_log(severity)) logger.log(severity, spdlog::string_view_t(printable(mask_secrets(text))));
}

std::string line(gale_level level, std::string_view text) {
  const std::string shown = printable(mask_secrets(text));
  spdlog::memory_buf_t whole;
  spdlog::pattern_formatter(pattern).format({"gale", severity_of(level), shown}, whole);
  return {whole.data(), whole.size()};
}

}  // namespace gale::log
