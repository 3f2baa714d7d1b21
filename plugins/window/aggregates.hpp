// What a window keeps of its tuples, and the figures that come of it.
#pragma once

#include <gale/context.hpp>
#include <gale/tuple.hpp>
#include <tuple>
#include <vector>

namespace gale::window {

struct Aggregate {
  enum class Kind : std::uint8_t { count, count_of, sum, avg, min, max, first, last };

  std::string name;
  Kind kind = Kind::count;
  std::string field;  ///< Empty for `count`.
  std::string text;   ///< "sum(bytes)"

  /// Reads `text`, in any letter case and spacing.
  static Aggregate parse(const std::string& name, const std::string& given);
};

/// Ints add up exactly. Floats keep their rounding error, so that the order of adding hardly ever shows.
struct Sum {
  std::int64_t values = 0;
  std::uint64_t low = 0;  ///< With `high`, the ints' total in 128 bits.
  std::int64_t high = 0;
  double floats = 0;
  double error = 0;
  bool has_floats = false;

  auto fields() { return std::tie(values, low, high, floats, error, has_floats); }
};

/// The value that a min, max, first or last has chosen so far.
struct Pick {
  Data value;
  Millis time = 0;

  auto fields() { return std::tie(value, time); }
};

/// Of some tuples of one key: a pane, from which windows are put together, or a window.
struct Summary {
  std::int64_t count = 0;
  std::vector<Sum> sums;
  std::vector<Pick> picks;

  auto fields() { return std::tie(count, sums, picks); }
};

/// As kit::compare, but text that spells a number, as from untyped CSV, counts as that number.
std::weak_ordering compare_amounts(const Value& a, const Value& b);

class Aggregates {
 public:
  Aggregates(const Context& context, const std::vector<Aggregate>& wanted);

  /// The input's values that `add` needs, valid until the next call. Throws Reject for one that cannot be
  /// added up.
  Values arguments_of(const Tuple& in) {
    for (std::size_t i = 0; i < fields_.size(); ++i) arguments_[i] = in[fields_[i]];
    for (const Column& column : sums_) {
      const Value& value = arguments_[column.argument];
      if (!value.is(GALE_INT) && !value.is(GALE_FLOAT) && !value.is_null() &&
          column.aggregate.kind != Aggregate::Kind::count_of) [[unlikely]]
        refuse(column, value);
    }
    return arguments_;
  }
  /// Nulls are passed over.
  void add(Summary& summary, Values arguments, Millis time) const {
    ++summary.count;
    if (!arguments.empty()) add_arguments(summary, arguments, time);
  }
  /// Of equal times, those of `later` count as later.
  void merge(Summary& summary, const Summary& later) const;
  /// Appends a value for each aggregate, valid while the summary is.
  void append_results(const Summary& summary, std::vector<Value>& row) const;

 private:
  struct Column {
    Aggregate aggregate;
    std::size_t argument = 0;
    std::size_t cell = 0;  ///< Among the sums or the picks.
  };

  [[noreturn, gnu::noinline]] static void refuse(const Column& column, const Value& value);
  [[gnu::noinline]] void add_arguments(Summary& summary, Values arguments, Millis time) const;

  std::vector<Column> columns_;
  std::vector<Column> sums_;
  std::vector<Column> picks_;
  std::vector<Field> fields_;
  std::vector<Value> arguments_;
};

}  // namespace gale::window
