// `generate`: given values or a sequence of integers, at full speed or at a steady rate.
#include <algorithm>
#include <cmath>
#include <gale/kit/coverage.hpp>
#include <gale/kit/key_hash.hpp>
#include <gale/plugin.hpp>
#include <limits>
#include <optional>
#include <stdexcept>

namespace {

constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

/// Tuple number n, counted over all tasks, is due n / rate seconds after the start.
class Pace {
 public:
  Pace(gale::Task task, double rate) : task_(task), rate_(rate) {}

  /// If it is not, asks for a poll when it is.
  bool is_due(std::uint64_t number) {
    const auto position = static_cast<double>(number);
    if (position <= reached_) return true;
    const gale::Time now = task_.now();
    if (!start_) start_ = now;
    reached_ = (Seconds(now - *start_).count() * rate_) - forgone_;
    // Small delays are made up for, so that the rate holds. A stall is not, or a burst would follow.
    const double excess = std::max(0.0, reached_ - position - (most_made_up.count() * rate_));
    forgone_ += excess;
    reached_ -= excess;
    if (position <= reached_) return true;
    const Seconds wait = std::min(Seconds((position - reached_) / rate_), longest_wait);
    task_.wake_at(now + std::chrono::ceil<gale::Duration>(wait));
    return false;
  }

 private:
  using Seconds = std::chrono::duration<double>;
  static constexpr Seconds most_made_up{0.05};
  static constexpr Seconds longest_wait{3600};

  gale::Task task_;
  double rate_;
  std::optional<gale::Time> start_;
  double reached_ = -1;
  double forgone_ = 0;
};

/// The values of all rows, back to back.
std::vector<gale::Value> flatten(gale::Value values, std::size_t width) {
  if (!values.is(GALE_LIST)) throw std::invalid_argument("`values` must be a list");
  std::vector<gale::Value> flat;
  for (const gale::Value& item : values.items()) {
    if (width > 1 && (!item.is(GALE_LIST) || item.size != width)) {
      throw std::invalid_argument("item " + std::to_string((flat.size() / width) + 1) +
                                  " of `values` must be a list of " + std::to_string(width) +
                                  " values, one for each of `fields`");
    }
    const gale::Values row = width > 1 ? item.items() : gale::Values(&item, 1);
    flat.insert(flat.end(), row.begin(), row.end());
  }
  return flat;
}

/// What the options ask for. Throws if they do not fit together.
struct Series {
  explicit Series(const gale::Context& c)
      : values(c.option<gale::Data>("values")),
        width(c.option<gale::Names>("fields").size()),
        start(c.option<std::int64_t>("start")) {
    if (width == 0) throw std::invalid_argument("`fields` is empty");
    if (values.is_null() && width > 1) throw std::invalid_argument("several `fields` need `values`");
    if (!values.is_null() && start != 0)
      throw std::invalid_argument("`start` is for a sequence, not for `values`");
    if (!values.is_null()) rows = flatten(values, width);
    const std::uint64_t available =
        values.is_null() ? std::uint64_t{endless} - std::max<std::int64_t>(start, 0) + 1 : values.size;
    count = c.has("count") ? c.option<std::uint64_t>("count") : available;
    if (count > available && rows.empty()) {
      throw std::invalid_argument(values.is_null() ? "the sequence would pass the largest int64"
                                                   : "`values` is empty");
    }
  }

  /// Differs if the same number would give another tuple.
  [[nodiscard]] gale::Data meaning() const {
    if (values.is_null()) return gale::Data::map({{"start", start}});
    return gale::Data::map({{"values", static_cast<std::int64_t>(gale::kit::hash_values(rows) + width)}});
  }

  gale::Data values;
  std::size_t width;
  std::int64_t start;
  std::vector<gale::Value> rows;  // empty for a sequence
  std::uint64_t count = 0;
};

class Generate : public gale::Spout {
 public:
  static void describe(gale::Description& d) {
    d.summary("Emits given values, or a sequence of integers, for tests and trials.").output({"value"});
    d.position("numbers");
    d.optional<gale::Data>("values", "A list, of rows if `fields` names several. Default: a sequence.");
    d.option<gale::Names>("fields", {"value"}, "The names of the fields.");
    d.option<std::int64_t>("start", 0, "The first integer of the sequence.");
    d.optional<std::int64_t>("count", "Tuples over all tasks. Default: `values` once, or no end.")
        .at_least(0);
    d.optional<double>("rate", "Tuples a second over all tasks. Default: as fast as they are taken.");
  }
  static void plan(const gale::Context& c, gale::Shape& shape) {
    const Series checked(c);
    if (c.has("rate") && !std::isgreater(c.option<double>("rate"), 0.0)) {
      throw std::invalid_argument("`rate` must be above 0");
    }
    shape.output(c.option<gale::Names>("fields"));
  }

  explicit Generate(const gale::Context& c)
      : series_(c),
        meaning_(series_.meaning()),
        share_{c.task_index(), c.task_count(), 1},
        turn_(share_.rank) {
    for (const gale::Data& saved : gale::saved_positions(c)) {
      if (saved.is_null()) continue;
      if (saved["series"] != meaning_) {
        throw gale::Mismatch("`values` or `start` has changed since a part of the series was emitted");
      }
      earlier_.add(gale::kit::Coverage::from(saved["emitted"]));
    }
    earlier_reach_ = earlier_.reach();
    go_to(earlier_.next_unread(share_, 0));
    if (c.has("rate") && std::isfinite(c.option<double>("rate")))
      pace_.emplace(c.task(), c.option<double>("rate"));
  }

  gale::Next next(gale::SpoutOutput& out) {
    if (next_ >= series_.count) return gale::Next::finished;
    if (pace_ && !pace_->is_due(turn_)) return gale::Next::waiting;
    gale::Output tracked = out.with_id(id_);
    if (series_.rows.empty()) {
      tracked.emit(static_cast<std::int64_t>(series_.start + next_));
    } else {
      tracked.emit_values(gale::Values(series_.rows).subspan(row_ * series_.width, series_.width));
    }
    turn_ += share_.tasks;
    next_ += share_.tasks;
    ++id_;
    row_ += row_step_;
    if (row_ >= cycle_) row_ -= cycle_;
    if (next_ < earlier_reach_) go_to(earlier_.next_unread(share_, next_));
    return gale::Next::more;
  }

  [[nodiscard]] gale::Data source(gale::Id id) const {
    return gale::Data::map({{"offset", (id * share_.tasks) + share_.rank}});
  }

  [[nodiscard]] gale::Data position() const {
    if (earlier_reach_ == 0 && next_ == share_.rank) return {};
    const std::uint64_t until = std::min<std::uint64_t>(next_, endless);
    return gale::Data::map({{"series", meaning_}, {"emitted", earlier_.through(share_, until).to_data()}});
  }

 private:
  /// `next` keeps all three up by adding, since dividing would be most of its work.
  void go_to(std::uint64_t number) {
    next_ = number;
    id_ = number / share_.tasks;
    row_ = number % cycle_;
  }

  Series series_;
  gale::Data meaning_;
  gale::kit::Share share_;
  gale::kit::Coverage earlier_;  // what was emitted before this task was created
  std::uint64_t earlier_reach_ = 0;
  // Counted over all tasks.
  std::uint64_t next_ = 0;
  std::uint64_t turn_;  // since this task was created
  gale::Id id_ = 0;
  std::uint64_t row_ = 0;
  std::uint64_t cycle_ = std::max(series_.values.size, 1U);
  std::uint64_t row_step_ = share_.tasks % cycle_;
  std::optional<Pace> pace_;
};

}  // namespace

GALE_PLUGIN(gale::spout<Generate>("generate"))
