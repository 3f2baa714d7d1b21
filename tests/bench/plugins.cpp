// The benchmark's own components, on the public SDK. Each spout measures for `seconds` after a
// `warmup`, and emits its figures on the stream `result`.
#include <algorithm>
#include <fstream>
#include <gale/plugin.hpp>
#include <iterator>
#include <sstream>

#include "checkpoints.hpp"
#include "own_count.hpp"

namespace {

using gale::Duration;
using gale::Next;
using gale::Time;

/// The measured part of a run, which starts at the first call.
class Period {
 public:
  static void describe(gale::Description& d) {
    d.required<Duration>("warmup", "How long to run before measuring.");
    d.required<Duration>("seconds", "How long to measure.");
  }
  explicit Period(const gale::Context& c)
      : warmup_(c.option<Duration>("warmup")), length_(c.option<Duration>("seconds")) {}

  bool has_begun(Time now) { return now >= start(now) + warmup_; }
  bool is_over(Time now) { return now >= start(now) + warmup_ + length_; }

 private:
  Time start(Time now) { return start_ = std::min(start_, now); }

  Duration warmup_;
  Duration length_;
  Time start_ = Time::max();
};

/// Emits a text's lines over and over, as fast as they are taken.
class Corpus : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"line"}).stream("result", {"per_second", "words"}).position("line");
    d.required<std::string>("path", "The text.");
    Period::describe(d);
  }
  explicit Corpus(const gale::Context& c) : task_(c.task()), period_(c), result_(c.stream("result")) {
    std::ifstream file(c.option<std::string>("path"));
    for (std::string line; std::getline(file, line);) {
      std::istringstream words(line);
      lines_.push_back({line, std::distance(std::istream_iterator<std::string>(words), {})});
    }
    if (lines_.empty()) throw std::invalid_argument("the text cannot be read, or is empty");
    for (const gale::Data& saved : gale::saved_positions(c)) at_ = saved.integer() % lines_.size();
  }

  [[nodiscard]] gale::Data position() const { return at_; }

  Next next(gale::SpoutOutput& out) {
    if (at_ % 1024 == 0) {
      const Time now = task_.now();
      if (period_.is_over(now)) {
        const std::chrono::duration<double> measured = now - begun_at_;
        out.to(result_).emit(static_cast<double>(words_ - words_before_) / measured.count(), words_);
        return Next::finished;
      }
      if (!period_.has_begun(now) || words_ == 0) {
        begun_at_ = now;
        words_before_ = words_;
      }
    }
    out.with_id(at_).emit(lines_[at_].text);
    words_ += lines_[at_].words;
    if (++at_ == lines_.size()) at_ = 0;
    return Next::more;
  }

 private:
  struct Line {
    std::string text;
    std::int64_t words;
  };

  gale::Task task_;
  Period period_;
  gale::Stream result_;
  std::vector<Line> lines_;
  std::size_t at_ = 0;
  std::int64_t words_ = 0;
  std::int64_t words_before_ = 0;
  Time begun_at_;
};

/// Emits an int64 and 100 bytes at a steady rate, and times each from just before its emit to its ack.
class Paced : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.output({"number", "payload"}).stream("result", {"per_second", "p50_us", "p99_us"});
    d.required<std::int64_t>("rate", "Tuples per second.").at_least(1);
    Period::describe(d);
  }
  explicit Paced(const gale::Context& c)
      : task_(c.task()),
        period_(c),
        result_(c.stream("result")),
        gap_(Duration(std::chrono::seconds(1)) / c.option<std::int64_t>("rate")),
        seconds_(c.option<Duration>("seconds")) {}

  Next next(gale::SpoutOutput& out) {
    const Time now = task_.now();
    if (period_.is_over(now)) return acked_ < sent_ ? Next::waiting : report(out);
    if (sent_ == 0) due_ = now;
    if (now < due_) {
      task_.wake_at(due_);
      return Next::waiting;
    }
    due_ += gap_;
    out.with_id(period_.has_begun(now) ? now.time_since_epoch().count() : 0).emit(sent_++, payload_);
    return Next::more;
  }

  void ack(gale::Id sent_at) {
    ++acked_;
    if (sent_at != 0) latencies_.emplace_back(task_.now() - Time(Duration(sent_at)));
  }

 private:
  Next report(gale::SpoutOutput& out) {
    std::ranges::sort(latencies_);
    const std::size_t count = latencies_.size();
    out.to(result_).emit(static_cast<double>(count) / seconds_.count(), latencies_.at(count / 2).count(),
                         latencies_.at(count * 99 / 100).count());
    return Next::finished;
  }

  gale::Task task_;
  Period period_;
  gale::Stream result_;
  Duration gap_;
  std::chrono::duration<double> seconds_;
  std::string payload_ = std::string(100, 'x');
  Time due_;
  std::int64_t sent_ = 0;
  std::int64_t acked_ = 0;
  std::vector<std::chrono::duration<double, std::micro>> latencies_;
};

class Identity : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.output({"number", "payload"}); }
  static void execute(const gale::Tuple& in, gale::Output& out) { out.emit_values(in.values()); }
};

class Drop : public gale::Bolt {
 public:
  static void describe(gale::Description& d) { d.idempotent(); }
  static void execute(const gale::Tuple& /*in*/, gale::Output& /*out*/) {}
};

}  // namespace

GALE_PLUGIN(gale::spout<Corpus>("corpus"), gale::spout<Paced>("paced"), gale::bolt<Identity>("identity"),
            gale::bolt<Drop>("drop"), gale::bolt<bench::OwnCount>("own_count"),
            gale::spout<bench::Keys>("keys"), gale::bolt<bench::Slow>("slow"))
