// What a plugin declares about itself. Validation and `gale plugins` derive from it.
#pragma once

#include <chrono>
#include <gale/data.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace gale {

using Duration = std::chrono::nanoseconds;
using Names = std::vector<std::string>;

/// What a component reads and emits. `describe` sets it, and `plan` may add to it.
class Shape {
 public:
  /// Every input must have this field.
  Shape& input(std::string field) {
    inputs_.push_back(std::move(field));
    return *this;
  }
  /// Declares the default stream.
  Shape& output(const Names& fields) { return stream("default", fields); }
  Shape& stream(std::string name, const Names& fields) {
    std::erase_if(streams_, [&](const auto& stream) { return stream.first.text() == name; });
    streams_.emplace_back(name, Data::list_of(fields));
    return *this;
  }
  /// Tuples that agree on these fields must reach one task. The default grouping follows from it.
  Shape& key(Names fields) {
    key_ = std::move(fields);
    return *this;
  }
  /// Acked inputs live on in this bolt's memory, so a recovery must start the whole topology over.
  /// It is assumed of a bolt that defines `finish`.
  Shape& accumulates(bool does = true) {
    accumulates_ = does;
    return *this;
  }
  /// This spout cannot read again what it read before its worker died.
  Shape& cannot_rewind(std::string why) {
    cannot_rewind_ = std::move(why);
    return *this;
  }

  [[nodiscard]] Data to_data() const {
    return Data::map({{"inputs", Data::list_of(inputs_)},
                      {"streams", Data::map(streams_)},
                      {"key", Data::list_of(key_)},
                      {"accumulates", accumulates_},
                      {"cannot_rewind", cannot_rewind_}});
  }

 private:
  Names inputs_;
  Data::Pairs streams_;
  Names key_;
  bool accumulates_ = false;
  std::string cannot_rewind_;
};

namespace detail {

/// How a C++ type is named in a description, stored in a value, and read back.
template <class T>
struct OptionType {
  static_assert(
      std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Data>,
      "an option is a std::string, bool, integer, double, gale::Duration, gale::Names or gale::Data");
  static constexpr const char* name = std::is_same_v<T, bool>          ? "bool"
                                      : std::is_integral_v<T>          ? "int"
                                      : std::is_floating_point_v<T>    ? "float"
                                      : std::is_same_v<T, std::string> ? "string"
                                                                       : "any";
  static Data store(const T& value) { return value; }
  static T read(Value value) {
    if constexpr (std::is_same_v<T, bool>) {
      return value.boolean();
    } else if constexpr (std::is_integral_v<T>) {
      if (!std::in_range<T>(value.integer()))
        throw Reject(std::to_string(value.integer()) + " is out of range");
      return static_cast<T>(value.integer());
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real());
    } else if constexpr (std::is_same_v<T, std::string>) {
      return std::string(value.text());
    } else {
      return value;
    }
  }
};

template <>
struct OptionType<Duration> {
  static constexpr const char* name = "duration";
  static Data store(Duration value) { return value.count(); }
  static Duration read(Value value) { return Duration(value.integer()); }
};

template <>
struct OptionType<Names> {
  static constexpr const char* name = "strings";
  static Data store(const Names& value) { return Data::list_of(value); }
  static Names read(Value value) { return value.texts(); }
};

}  // namespace detail

/// One declared option. The reference is valid until the next option is declared.
class Option {
 public:
  explicit Option(Data::Pairs facts) : facts_(std::move(facts)) {}

  Option& choices(const Names& allowed) { return add("choices", Data::list_of(allowed)); }
  /// For numbers.
  Option& at_least(double minimum) { return add("minimum", minimum); }
  /// Masked wherever it would be shown.
  Option& secret() { return add("secret", true); }

  [[nodiscard]] Data to_data() const { return Data::map(facts_); }

 private:
  Option& add(const char* fact, Data value) {
    facts_.emplace_back(fact, std::move(value));
    return *this;
  }

  Data::Pairs facts_;
};

class Description : public Shape {
 public:
  Description& summary(std::string text) {
    summary_ = std::move(text);
    return *this;
  }

  template <class T>
  Option& option(const std::string& name, const T& fallback, const std::string& help) {
    return declare<T>(name, help, "default", detail::OptionType<T>::store(fallback));
  }
  template <class T>
  Option& required(const std::string& name, const std::string& help) {
    return declare<T>(name, help, "required", true);
  }
  /// An option with no default: ask Context::has before reading it.
  template <class T>
  Option& optional(const std::string& name, const std::string& help) {
    return declare<T>(name, help, "required", false);
  }

  [[nodiscard]] Data description() const {
    std::vector<Data> options;
    options.reserve(options_.size());
    for (const Option& option : options_) options.push_back(option.to_data());
    return Data::map(
        {{"summary", summary_}, {"options", Data::list(std::move(options))}, {"shape", to_data()}});
  }

 private:
  template <class T>
  Option& declare(const std::string& name, const std::string& help, const char* fact, const Data& value) {
    return options_.emplace_back(
        Data::Pairs{{"name", name}, {"type", detail::OptionType<T>::name}, {"help", help}, {fact, value}});
  }

  std::string summary_;
  std::vector<Option> options_;
};

}  // namespace gale
