#include "aggregates.hpp"

#include <absl/strings/ascii.h>

#include <gale/kit/order.hpp>
#include <stdexcept>

namespace gale::window {
namespace {

using Kind = Aggregate::Kind;
__extension__ using Wide = __int128;

bool is_sum(Kind kind) { return kind == Kind::count_of || kind == Kind::sum || kind == Kind::avg; }

Wide ints_of(const Sum& sum) { return (Wide{sum.high} << 64U) | sum.low; }

void add_ints(Sum& sum, Wide more) {
  more += ints_of(sum);
  sum.low = static_cast<std::uint64_t>(more);
  sum.high = static_cast<std::int64_t>(more >> 64U);
}

// Knuth's two-sum gives what the addition rounded away.
void add_float(Sum& sum, double more) {
  const double total = sum.floats + more;
  const double part = total - sum.floats;
  sum.error += (sum.floats - (total - part)) + (more - part);
  sum.floats = total;
  sum.has_floats = true;
}

long double total_of(const Sum& sum) {
  const double error = std::isfinite(sum.error) ? sum.error : 0;
  return static_cast<long double>(ints_of(sum)) + (sum.floats + error);
}

Value result_of(Kind kind, const Sum& sum) {
  if (kind == Kind::count_of) return sum.values;
  if (sum.values == 0) return {};
  if (kind == Kind::avg) return static_cast<double>(total_of(sum) / sum.values);
  const auto narrow = static_cast<std::int64_t>(sum.low);
  return !sum.has_floats && ints_of(sum) == narrow ? Value(narrow)
                                                   : Value(static_cast<double>(total_of(sum)));
}

bool replaces(Kind kind, const Pick& pick, const Value& value, Millis time) {
  if (value.is_null()) return false;
  if (pick.value.is_null()) return true;
  if (kind == Kind::first) return time < pick.time;
  if (kind == Kind::last) return time >= pick.time;
  const std::weak_ordering order = compare_amounts(value, pick.value);
  return kind == Kind::min ? order < 0 : order > 0;
}

}  // namespace

std::weak_ordering compare_amounts(const Value& a, const Value& b) {
  if (!a.is(GALE_STRING) && !b.is(GALE_STRING)) return kit::compare(a, b);
  const std::weak_ordering order = kit::compare(kit::number_in(a), kit::number_in(b));
  return order != 0 ? order : kit::compare(a, b);
}

Aggregate Aggregate::parse(const std::string& name, const std::string& given) {
  static constexpr std::array names{"count", "count", "sum", "avg", "min", "max", "first", "last"};
  const absl::string_view text = absl::StripAsciiWhitespace(given);
  const std::size_t open = std::min(text.find('('), text.size());
  const std::string function = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text.substr(0, open)));
  const bool has_brackets = open < text.size() && text.back() == ')';
  const std::string field(
      has_brackets ? absl::StripAsciiWhitespace(text.substr(open + 1, text.size() - open - 2)) : "");
  if (function == "count" && (open == text.size() || (has_brackets && (field.empty() || field == "*")))) {
    return {name, Kind::count, "", "count"};
  }
  const auto* const known = std::find(names.begin() + 1, names.end(), function);
  if (known == names.end() || field.empty()) {
    throw std::invalid_argument(
        "the aggregate '" + name + "' is '" + std::string(text) +
        "', but must be count, or count, sum, avg, min, max, first or last with a field in brackets");
  }
  return {name, static_cast<Kind>(known - names.begin()), field, function + "(" + field + ")"};
}

Aggregates::Aggregates(const Context& context, const std::vector<Aggregate>& wanted) {
  for (const Aggregate& aggregate : wanted) {
    std::vector<Column>& family = is_sum(aggregate.kind) ? sums_ : picks_;
    columns_.push_back({aggregate, fields_.size(), family.size()});
    if (aggregate.kind == Kind::count) continue;
    family.push_back(columns_.back());
    fields_.push_back(context.field(aggregate.field));
  }
  arguments_.resize(fields_.size());
}

void Aggregates::refuse(const Column& column, const Value& value) {
  throw Reject(column.aggregate.text + " needs a number, and found a " + value.type_name() + "; give '" +
               column.aggregate.field + "' the type int or float where it is read");
}

void Aggregates::add_arguments(Summary& summary, Values arguments, Millis time) const {
  if (summary.count == 1) {
    summary.sums.resize(sums_.size());
    summary.picks.resize(picks_.size());
  }
  for (const Column& column : sums_) {
    const Value& value = arguments[column.argument];
    Sum& sum = summary.sums[column.cell];
    if (value.is(GALE_INT)) add_ints(sum, value.as.integer);
    if (value.is(GALE_FLOAT)) add_float(sum, value.as.real);
    if (!value.is_null()) ++sum.values;
  }
  for (const Column& column : picks_) {
    const Value& value = arguments[column.argument];
    if (replaces(column.aggregate.kind, summary.picks[column.cell], value, time))
      summary.picks[column.cell] = {value, time};
  }
}

void Aggregates::merge(Summary& summary, const Summary& later) const {
  if (later.count == 0) return;
  if (summary.count == 0) {
    summary = later;
    return;
  }
  summary.count += later.count;
  for (std::size_t i = 0; i < sums_.size(); ++i) {
    Sum& sum = summary.sums[i];
    const Sum& more = later.sums[i];
    sum.values += more.values;
    add_ints(sum, ints_of(more));
    if (more.has_floats) add_float(sum, more.floats);
    sum.error += more.error;
  }
  for (std::size_t i = 0; i < picks_.size(); ++i) {
    const Pick& other = later.picks[i];
    if (replaces(picks_[i].aggregate.kind, summary.picks[i], other.value, other.time))
      summary.picks[i] = other;
  }
}

void Aggregates::append_results(const Summary& summary, std::vector<Value>& row) const {
  for (const Column& column : columns_) {
    const Kind kind = column.aggregate.kind;
    if (kind == Kind::count)
      row.emplace_back(summary.count);
    else
      row.push_back(is_sum(kind) ? result_of(kind, summary.sums[column.cell])
                                 : Value(summary.picks[column.cell].value));
  }
}

}  // namespace gale::window
