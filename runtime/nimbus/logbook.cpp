#include "nimbus/logbook.hpp"

#include <absl/strings/str_split.h>
#include <absl/time/time.h>

#include <algorithm>

#include "cluster/log_file.hpp"
#include "control/place.hpp"

namespace gale::nimbus {
namespace {

struct Timed {
  absl::Time time;
  Logbook::Line line;
};

/// The last whole lines, up to `count`.
Names last_texts(const cluster::LogFile& file, std::size_t count) {
  const std::uint64_t end = file.size();
  const std::uint64_t kept = std::min(end, cluster::LogFile::kept_bytes);
  for (std::uint64_t bytes = std::min<std::uint64_t>(kept, 64 << 10U);; bytes = std::min(kept, 4 * bytes)) {
    Names texts = absl::StrSplit(file.read(end - bytes, bytes), '\n');
    if (texts.back().empty()) texts.pop_back();
    if (bytes < end && !texts.empty()) texts.erase(texts.begin());
    if (texts.size() < count && bytes < kept) continue;
    texts.erase(texts.begin(), texts.end() - static_cast<std::ptrdiff_t>(std::min(count, texts.size())));
    return texts;
  }
}

std::vector<Timed> last_lines(const os::Path& path, const std::string& host, std::size_t count) {
  constexpr std::size_t time_bytes = std::string_view("2000-01-01 00:00:00.000").size();
  const absl::TimeZone zone = absl::LocalTimeZone();
  Names texts = last_texts(cluster::LogFile(path), count);
  std::vector<Timed> lines(texts.size());
  std::optional<absl::Time> next;
  const auto written =
      absl::FromChrono(std::chrono::file_clock::to_sys(std::filesystem::last_write_time(path)));
  for (std::size_t i = texts.size(); i-- > 0;) {
    absl::Time stamped;
    if (absl::ParseTime("%Y-%m-%d %H:%M:%E*S", texts[i].substr(0, time_bytes), zone, &stamped, nullptr))
      next = std::min(next.value_or(stamped), stamped);
    else if (!next)
      next = written;
    lines[i] = {*next, {host, std::move(texts[i])}};
  }
  return lines;
}

}  // namespace

void Logbook::note(const std::string& topology, gale_level level, std::string_view text) const {
  log::write(level, fmt::format("{}: {}", topology, text));
  cluster::append_to_log(folder_ / control::plain_name(topology) / "own.nimbus", level, text);
}

std::uint64_t Logbook::copy(const std::string& topology, const std::string& source, std::uint64_t start,
                            std::uint64_t offset, std::string_view bytes) const {
  const cluster::LogFile file(folder_ / control::plain_name(topology) / control::plain_name(source));
  if (offset <= std::max(file.size(), start)) file.write(offset, bytes);
  file.trim();
  return file.size();
}

std::vector<Logbook::Line> Logbook::tail(const std::string& topology, std::size_t count) const {
  const os::Path folder = folder_ / control::plain_name(topology);
  std::vector<Timed> all;
  for (const std::string& source : os::names_in(folder)) {
    std::ranges::move(last_lines(folder / source, source.substr(source.find('.') + 1), count),
                      std::back_inserter(all));
    std::ranges::stable_sort(all, {}, &Timed::time);
    all.erase(all.begin(), all.end() - static_cast<std::ptrdiff_t>(std::min(count, all.size())));
  }
  std::vector<Line> lines;
  lines.reserve(all.size());
  for (Timed& timed : all) lines.push_back(std::move(timed.line));
  return lines;
}

}  // namespace gale::nimbus
