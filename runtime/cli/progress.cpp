#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "cli/output.hpp"
#include "cli/summary.hpp"
#include "topology/spelling.hpp"

namespace gale::cli {
namespace {

std::string abbreviated(double count) {
  if (count < 1e4) return fmt::format("{:.0f}", count);
  if (count < 1e6) return fmt::format("{:.1f}k", count / 1e3);
  return count < 1e9 ? fmt::format("{:.2f}M", count / 1e6) : fmt::format("{:.2f}G", count / 1e9);
}

bool prints_to_the_terminal(const topology::Plan& plan) {
  return ::isatty(STDOUT_FILENO) != 0 &&
         std::ranges::any_of(plan.components, [](const topology::ComponentPlan& component) {
           const Value path = component.plugin.options["path"];
           return !component.spout && (path == "-" || path == "/dev/stdout");
         });
}

}  // namespace

// Reports come each second from a little after the start, so the line is drawn between them.
ProgressLine::ProgressLine(const topology::Plan& plan, Time start)
    : plan_(plan),
      start_(start),
      due_(::isatty(STDERR_FILENO) != 0 ? start + 1250ms : never),
      drawn_at_(start + 250ms),
      among_data_(prints_to_the_terminal(plan)) {}

ProgressLine::~ProgressLine() {
  if (due_ != never) fmt::print(stderr, "\r\033[K");
}

Time ProgressLine::update(const crew::Tally& tally, bool stopping, Time now) {
  if (now < due_) return due_;
  const crew::Tally::Figures figures = tally.figures();
  const Totals totals = totals_of(plan_, figures.components);
  const std::chrono::duration<double> interval = now - std::exchange(drawn_at_, now);
  const std::uint64_t newly_acked = totals.acked - std::exchange(acked_, totals.acked);

  std::string line = fmt::format("{} {} {}s: {} acked, {}/s", plan_.name, stopping ? "stopping" : "running",
                                 (now - start_) / 1s, abbreviated(static_cast<double>(totals.acked)),
                                 abbreviated(static_cast<double>(newly_acked) / interval.count()));
  if (const std::string outage = tally.outage(); !outage.empty()) {
    line += ", " + topology::presentable(outage);
  } else if (!figures.latency.empty()) {
    const std::chrono::duration<double, std::milli> median = metrics::quantile(figures.latency, 0.5);
    line += fmt::format(", {:.2f} ms to ack", median.count());
  }
  if (totals.failures > 0) line += ", " + counted(totals.failures, "failure");
  if (totals.dead_letters > 0) line += ", " + counted(totals.dead_letters, "dead letter");
  if (among_data_) {
    fmt::print(stderr, "{}\n", line);
  } else {
    // Wrapping is off while it is drawn, so that it stays one line that the next can replace.
    fmt::print(stderr, "\r\033[K\033[?7l{}\033[?7h\r", line);
  }
  due_ += 1s * ((among_data_ ? 5 : 1) + (now - due_) / 1s);
  return due_;
}

}  // namespace gale::cli
