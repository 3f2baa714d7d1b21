#include "model.hpp"

#include <gale/kit/json.hpp>
#include <map>

namespace gale::test {
namespace {

struct Group {
  std::int64_t start = 0;
  std::int64_t end = 0;
  Table rows;
};

std::string flow_list(const Words& names) { return kit::to_json(Data::list_of(names)); }

std::map<std::string, Table> by_key(const Table& rows, const Words& key) {
  std::map<std::string, Table> tables;
  for (const Data& row : rows) {
    std::string text;
    for (const std::string& field : key) text += kit::to_json(row[field]) + ",";
    tables[text].push_back(row);
  }
  return tables;
}

/// For two texts or two numbers, either of which may be null.
bool is_below(Value a, Value b) {
  if (a.is_null() || b.is_null()) return !b.is_null();
  return a.is(GALE_STRING) ? a.text() < b.text() : a.real() < b.real();
}

Data figure_of(const Figure& figure, const Table& rows) {
  if (figure.field.empty()) return rows.size();
  std::vector<Value> values;
  for (const Data& row : rows) {
    if (const Value value = row[figure.field]; !value.is_null()) values.push_back(value);
  }
  if (figure.function == "count") return values.size();
  if (values.empty()) return {};
  if (figure.function == "first") return values.front();
  if (figure.function == "last") return values.back();
  if (figure.function == "min") return std::ranges::min(values, is_below);
  if (figure.function == "max") return std::ranges::max(values, is_below);
  double sum = 0;
  for (const Value& value : values) sum += value.real();
  if (figure.function == "avg") return sum / static_cast<double>(values.size());
  return values.front().is(GALE_INT) ? Data(static_cast<std::int64_t>(sum)) : Data(sum);
}

std::vector<Group> groups_by_time(const Windowing& windowing, const Table& rows) {
  std::map<std::int64_t, Table> by_start;
  for (const Data& row : rows) {
    const std::int64_t time = row[windowing.time].integer();
    const std::int64_t slide = windowing.slide;
    for (std::int64_t start = (time / slide) * slide; start + windowing.size + slide > time; start -= slide) {
      if (start <= time && time < start + windowing.size) by_start[start].push_back(row);
    }
  }
  std::vector<Group> groups;
  groups.reserve(by_start.size());
  for (auto& [start, within] : by_start) groups.push_back({start, start + windowing.size, std::move(within)});
  return groups;
}

std::vector<Group> groups_by_gap(const Windowing& windowing, const Table& rows) {
  std::vector<Group> groups;
  for (const Data& row : rows) {
    const std::int64_t time = row[windowing.time].integer();
    if (groups.empty() || time >= groups.back().end) groups.push_back({.start = time});
    groups.back().end = time + windowing.size;
    groups.back().rows.push_back(row);
  }
  return groups;
}

std::vector<Group> groups_by_count(const Windowing& windowing, const Table& rows) {
  std::vector<Group> groups;
  for (std::int64_t due = windowing.slide; due - windowing.slide < std::ssize(rows); due += windowing.slide) {
    const std::int64_t start = std::max<std::int64_t>(0, due - windowing.size);
    const std::int64_t end = std::min(due, std::ssize(rows));
    groups.push_back({start, end, {rows.begin() + start, rows.begin() + end}});
  }
  return groups;
}

void add_fields(Data::Pairs& fields, const Data& row, const std::string& prefix, const Words& except) {
  for (std::size_t i = 0; i < row.items().size(); i += 2) {
    const std::string name(row.items()[i].text());
    if (std::ranges::count(except, name) == 0) fields.emplace_back(prefix + name, row.items()[i + 1]);
  }
}

Table best_of(const Windowing& windowing, const Table& results) {
  const std::string by = windowing.figures.front().name();
  Table best;
  for (auto& [end, rivals] : by_key(results, {"window_end"})) {
    for (const std::string& field : Words(windowing.key.rbegin(), windowing.key.rend()))
      std::ranges::stable_sort(rivals, is_below, [&](const Data& row) { return row[field]; });
    std::ranges::stable_sort(rivals, [&](const Data& a, const Data& b) { return is_below(b[by], a[by]); });
    for (std::size_t i = 0; i < std::min(windowing.top, rivals.size()); ++i) {
      Data::Pairs fields;
      add_fields(fields, rivals[i], "", {});
      fields.emplace_back("rank", i + 1);
      best.push_back(Data::map(fields));
    }
  }
  return best;
}

}  // namespace

std::string Windowing::options() const {
  const std::string unit = kind == Kind::count ? "" : "ms";
  std::string text = (kind == Kind::session ? "gap: " : "size: ") + std::to_string(size) + unit;
  if (kind != Kind::session) text += ", slide: " + std::to_string(slide) + unit;
  if (!time.empty()) text += ", time: " + time;
  if (top > 0) text += ", top: {n: " + std::to_string(top) + ", by: " + figures.front().name() + "}";
  text += ", key: " + flow_list(key) + ", aggregate: {";
  for (const Figure& figure : figures)
    text += figure.name() + ": " + figure.function + "(" + figure.field + "), ";
  return text + "}";
}

Table Windowing::of(Table rows) const {
  if (!time.empty()) std::ranges::stable_sort(rows, {}, [&](const Data& row) { return row[time].integer(); });
  const auto groups_of = kind == Kind::time      ? groups_by_time
                         : kind == Kind::session ? groups_by_gap
                                                 : groups_by_count;
  Table results;
  for (const auto& [text, own] : by_key(rows, key)) {
    for (const Group& group : groups_of(*this, own)) {
      Data::Pairs fields{{"window_start", group.start}, {"window_end", group.end}};
      for (const std::string& field : key) fields.emplace_back(field, own.front()[field]);
      for (const Figure& figure : figures) fields.emplace_back(figure.name(), figure_of(figure, group.rows));
      results.push_back(Data::map(std::move(fields)));
    }
  }
  return top > 0 ? best_of(*this, results) : results;
}

std::string Joining::options() const {
  return "time: t, key: " + flow_list(key) + ", within: " + std::to_string(within) + "ms";
}

Joining::Outcome Joining::of(const Table& left, const Table& right) const {
  const auto each_with_partners = [&](const Table& rows, const Table& others, const auto& visit) {
    std::multimap<std::int64_t, Data> by_time;
    for (const Data& other : others) by_time.emplace(other["t"].integer(), other);
    for (const Data& row : rows) {
      const std::int64_t time = row["t"].integer();
      Table partners;
      for (auto at = by_time.lower_bound(time - within); at != by_time.upper_bound(time + within); ++at) {
        const auto agrees = [&](const std::string& f) {
          return !row[f].is_null() && row[f] == at->second[f];
        };
        if (std::ranges::all_of(key, agrees)) partners.push_back(at->second);
      }
      visit(row, partners);
    }
  };
  Outcome outcome;
  each_with_partners(left, right, [&](const Data& row, const Table& partners) {
    if (partners.empty()) outcome.unmatched_left.push_back(row);
    for (const Data& partner : partners) {
      Data::Pairs fields;
      for (const std::string& field : key) fields.emplace_back(field, row[field]);
      add_fields(fields, row, "left_", key);
      add_fields(fields, partner, "right_", key);
      outcome.pairs.push_back(Data::map(std::move(fields)));
    }
  });
  each_with_partners(right, left, [&](const Data& row, const Table& partners) {
    if (partners.empty()) outcome.unmatched_right.push_back(row);
  });
  return outcome;
}

}  // namespace gale::test
