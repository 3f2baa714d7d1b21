// What a plugin declares about itself. Validation and `gale plugins` derive from it.
#pragma once

#include <chrono>
#include <gale/data.hpp>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace gale {

using Duration = std::chrono::nanoseconds;
using Names = std::vector<std::string>;

inline constexpr Duration default_lateness = std::chrono::seconds(5);
inline constexpr Duration default_idle = std::chrono::minutes(1);

/// An option that is either a duration or a count.
struct Extent {
  std::int64_t amount = 0;  ///< Nanoseconds, unless it is a count.
  bool is_count = false;
};

class Context;
template <class T>
class KeyedDeclaration;
template <class T>
class TaskDeclaration;

namespace detail {

class Store;

/// One state of a shape, whatever its type.
class Declaration {
 public:
  explicit Declaration(std::string name) : name_(std::move(name)) {}
  Declaration(const Declaration&) = delete;
  Declaration& operator=(const Declaration&) = delete;
  virtual ~Declaration() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] virtual Data to_data() const = 0;
  /// `index` is its place among the shape's states.
  [[nodiscard]] virtual std::unique_ptr<Store> open(const Context& context, std::uint32_t index) const = 0;

 private:
  std::string name_;
};

}  // namespace detail

/// What a component reads, emits and keeps. `describe` sets it, and `plan` may add to it.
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

  /// What it emits has this field of its input unchanged. If that is a later bolt's time field, the inputs
  /// that it drops still move that bolt's watermark.
  Shape& passes(std::string field) {
    passes_.push_back(std::move(field));
    return *this;
  }
  /// All input must reach one task, so every subscription is `global`.
  Shape& needs_one_task() {
    needs_one_task_ = true;
    return *this;
  }

  /// Managed state for each key, for each slot of each key, and for each task. See state.hpp.
  template <class T>
  KeyedDeclaration<T>& state(std::string name);
  template <class T>
  KeyedDeclaration<T>& slotted_state(std::string name);
  template <class T>
  TaskDeclaration<T>& task_state(std::string name);
  /// See timers.hpp.
  Shape& timers();
  /// See event_time.hpp. `fields` has the one time field, or one for each input. An input is late only if
  /// it is more than `lateness` behind the latest of its file or partition. One of those that is caught up
  /// and has been silent for `idle` no longer holds the watermark back.
  Shape& event_time(const Names& fields, Duration lateness = default_lateness, Duration idle = default_idle);
  /// The same, with the wall clock as each input's time and as the watermark.
  Shape& arrival_time();
  /// See position.hpp. The name stands for its format.
  TaskDeclaration<Data>& position(std::string name);

  /// Acked inputs live on in this bolt's own memory, where no checkpoint can save them, so a recovery
  /// must start the whole topology over. It is assumed of a bolt that has `finish` and no managed state.
  Shape& accumulates(bool does = true) {
    accumulates_ = does;
    return *this;
  }
  /// This bolt publishes its output with each checkpoint. See staging.hpp.
  Shape& commits() {
    commits_ = true;
    return *this;
  }
  /// Executing an input again changes nothing outside the topology.
  Shape& idempotent() {
    idempotent_ = true;
    return *this;
  }
  /// What this bolt does outside the topology may repeat after a crash. It is assumed of a bolt that
  /// has no stream, unless it commits or is idempotent.
  Shape& cannot_commit(std::string why) {
    cannot_commit_ = std::move(why);
    return *this;
  }
  /// This spout cannot read again what it read before its worker died. If it has a position, that
  /// holds only in a run that takes no checkpoints.
  Shape& cannot_rewind(std::string why) {
    cannot_rewind_ = std::move(why);
    return *this;
  }

  [[nodiscard]] Data to_data() const {
    std::vector<Data> declared;
    declared.reserve(states_.size());
    for (const auto& state : states_) declared.push_back(state->to_data());
    return Data::map({{"inputs", Data::list_of(inputs_)},
                      {"streams", Data::map(streams_)},
                      {"key", Data::list_of(key_)},
                      {"passes", Data::list_of(passes_)},
                      {"needs_one_task", needs_one_task_},
                      {"time", time_},
                      {"states", Data::list(std::move(declared))},
                      {"accumulates", accumulates_.value_or(concludes_ && states_.empty() && !commits_)},
                      {"commits", commits_},
                      {"idempotent", idempotent_},
                      {"cannot_commit", cannot_commit_},
                      {"cannot_rewind", cannot_rewind_}});
  }

  // For the rest of the SDK:
  void note_finish() { concludes_ = true; }
  [[nodiscard]] bool is_committing() const { return commits_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const detail::Declaration>>& states() const {
    return states_;
  }

 private:
  /// One of the same name is replaced, so that `plan` can refine what `describe` said.
  template <class Declared>
  Declared& declare_state(const std::shared_ptr<Declared>& declared) {
    std::erase_if(states_, [&](const auto& state) { return state->name() == declared->name(); });
    states_.push_back(declared);
    return *declared;
  }

  Names inputs_;
  Data::Pairs streams_;
  Names key_;
  Names passes_;
  bool needs_one_task_ = false;
  Data time_;
  std::vector<std::shared_ptr<const detail::Declaration>> states_;
  std::optional<bool> accumulates_;
  bool concludes_ = false;
  bool commits_ = false;
  bool idempotent_ = false;
  std::string cannot_commit_;
  std::string cannot_rewind_;
};

namespace detail {

/// How a C++ type is named in a description, stored in a value, and read back.
template <class T>
struct OptionType {
  static_assert(std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Data>,
                "an option is a std::string, bool, integer, double, gale::Duration, gale::Extent, "
                "gale::Names or gale::Data");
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
struct OptionType<Extent> {
  static constexpr const char* name = "extent";
  static Data store(Extent value) {
    return Data::map({{value.is_count ? "count" : "duration", value.amount}});
  }
  static Extent read(Value value) {
    const bool is_count = !value["count"].is_null();
    return {value[is_count ? "count" : "duration"].integer(), is_count};
  }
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
