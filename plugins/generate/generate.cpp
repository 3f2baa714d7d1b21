// `generate`: given values or a sequence of integers, at full speed or at a steady rate.
#include <algorithm>
#include <cmath>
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

  explicit Generate(const gale::Context& c) : series_(c), next_(c.task_index()), stride_(c.task_count()) {
    if (c.has("rate") && std::isfinite(c.option<double>("rate")))
      pace_.emplace(c.task(), c.option<double>("rate"));
  }

  gale::Next next(gale::SpoutOutput& out) {
    if (next_ >= series_.count) return gale::Next::finished;
    if (pace_ && !pace_->is_due(next_)) return gale::Next::waiting;
    if (series_.rows.empty()) {
      out.with_id(next_).emit(static_cast<std::int64_t>(series_.start + next_));
    } else {
      const std::size_t row = next_ % series_.values.size;
      out.with_id(next_).emit_values(gale::Values(series_.rows).subspan(row * series_.width, series_.width));
    }
    next_ += stride_;
    return gale::Next::more;
  }

  static gale::Data source(gale::Id id) { return gale::Data::map({{"offset", id}}); }

 private:
  Series series_;
  std::uint64_t next_;  // counted over all tasks
  std::uint64_t stride_;
  std::optional<Pace> pace_;
};

}  // namespace

GALE_PLUGIN(gale::spout<Generate>("generate"))
