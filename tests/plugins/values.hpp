// Values that are hard to carry, and a way to see exactly what arrived. Tests include this too.
#pragma once

#include <gale/plugin.hpp>
#include <limits>

namespace gale::probes {

/// Each type, on both sides of each size at which msgpack changes its encoding.
inline std::vector<Data> samples() {
  using Real = std::numeric_limits<double>;
  std::vector<Data> all{nullptr, true, false, 0, INT64_MIN, INT64_MAX, "naïve 風 🌬", std::string("a\0b", 3)};
  for (const double real : {2.0, 0.0, -0.0, -1.0, 0.1, 1e18, Real::max(), Real::denorm_min(),
                            Real::infinity(), -Real::infinity(), Real::quiet_NaN()}) {
    all.emplace_back(real);
  }
  for (const int bits : {5, 7, 8, 15, 16, 31, 32}) {
    const std::int64_t power = std::int64_t{1} << bits;
    all.insert(all.end(), {power - 1, power, -power, -power - 1});
  }
  for (const std::size_t size : {0, 1, 15, 16, 31, 32, 255, 256, 65535, 65536}) {
    all.insert(all.end(),
               {std::string(size, 's'), Value::binary(std::string(size, '\xff')),
                Data::list(std::vector<Data>(size, 1.0)), Data::map(Data::Pairs(size, {1, true}))});
  }
  all.push_back(Data::map({{"z", Data::list({2.0, Value::binary("2"), "2", 2})}, {nullptr, Data::map({})}}));
  return all;
}

/// The type and a digest of the exact bits. It shares no code with the engine's encoding.
inline std::string spelled(const Value& value) {
  std::string content;
  if (value.is(GALE_STRING) || value.is(GALE_BYTES)) {
    content = value.bytes();
  } else if (value.is(GALE_LIST) || value.is(GALE_MAP)) {
    for (const Value& item : value.items()) content += spelled(item) + ',';
  } else if (!value.is_null()) {
    content = std::to_string(value.as.integer);
  }
  if (content.size() > 40 || value.is(GALE_BYTES))
    content = '#' + std::to_string(std::hash<std::string>()(content));
  return std::string(value.type_name()) + '(' + content + ')';
}

/// The value that Make emits for a number.
inline Data made(std::string_view what, std::int64_t number) {
  static const std::vector<Data> all = samples();
  if (what == "sample") return all.at(number);
  if (what == "text") return std::string(number, 't');
  Data nested = 1;
  for (std::int64_t depth = 0; depth < number; ++depth) nested = Data::list({nested});
  return nested;
}

/// Turns a number into that sample, a text of that size, or lists nested that deep.
class Make : public Bolt {
 public:
  static void describe(Description& d) {
    d.output({"value"});
    d.required<std::string>("what", "What to make.").choices({"sample", "text", "nest"});
  }
  explicit Make(const Context& c) : what_(c.option<std::string>("what")) {}

  void execute(const Tuple& in, Output& out) const { out.emit(made(what_, in.values().front().integer())); }

 private:
  std::string what_;
};

/// Emits the spelling of all of a tuple's values, with a space after each.
class Spell : public Bolt {
 public:
  static void describe(Description& d) { d.output({"spelling"}); }

  static void execute(const Tuple& in, Output& out) {
    std::string text;
    for (const Value& value : in.values()) text += spelled(value) + ' ';
    out.emit(text);
  }
};

}  // namespace gale::probes
