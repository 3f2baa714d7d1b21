// How the C++ types of managed state are named, turned into values for a checkpoint, and read back.
#pragma once

#include <deque>
#include <gale/data.hpp>
#include <gale/key.hpp>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <vector>

namespace gale::detail {

/// Holds the items of the lists that one entry is viewed as.
class Arena {
 public:
  std::span<Value> take(std::size_t count) {
    if (used_ == lists_.size()) lists_.emplace_back();
    lists_[used_].resize(count);
    return lists_[used_++];
  }
  void reset() { used_ = 0; }

 private:
  std::deque<std::vector<Value>> lists_;
  std::size_t used_ = 0;
};

/// A type's `name` is stored with its state, so that a change of type is noticed.
template <class T>
struct Codec {
  static_assert(sizeof(T) == 0,
                "a state is a bool, number, std::string or gale::Data; a standard container, optional, pair "
                "or tuple of states; or a struct with `auto fields() { return std::tie(...); }`");
};

template <class T>
  requires std::is_arithmetic_v<T>
struct Codec<T> {
  static std::string name() {
    if constexpr (std::same_as<T, bool>) return "bool";
    return (std::floating_point<T> ? "float"
            : std::is_signed_v<T>  ? "int"
                                   : "uint") +
           std::to_string(8 * sizeof(T));
  }
  static Value view(T value, Arena& /*arena*/) {
    if constexpr (std::integral<T> && !std::same_as<T, bool>)
      return static_cast<std::int64_t>(value);
    else
      return value;
  }
  static T read(const Value& value) {
    if constexpr (std::same_as<T, bool>)
      return value.boolean();
    else if constexpr (std::integral<T>)
      return static_cast<T>(value.integer());
    else
      return static_cast<T>(value.real());
  }
};

template <>
struct Codec<std::string> {
  static std::string name() { return "string"; }
  static Value view(const std::string& text, Arena& /*arena*/) { return text; }
  static std::string read(const Value& value) { return std::string(value.bytes()); }
};

template <>
struct Codec<Data> {
  static std::string name() { return "any"; }
  static Value view(const Data& data, Arena& /*arena*/) { return data; }
  static Data read(const Value& value) { return value; }
};

template <>
struct Codec<Key> {
  static std::string name() { return "row"; }
  static Value view(const Key& row, Arena& arena) {
    const std::span<Value> items = arena.take(row.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = row[i];
    return Value::list(items);
  }
  static Key read(const Value& value) { return Key(value.items()); }
};

/// A list of its parts.
template <class T, class... Parts>
struct TupleCodec {
  static std::string name() {
    std::string all;
    ((all += (all.empty() ? "" : ", ") + Codec<std::remove_cvref_t<Parts>>::name()), ...);
    return "(" + all + ")";
  }
  static Value view(const T& tuple, Arena& arena) {
    const std::span<Value> items = arena.take(sizeof...(Parts));
    auto item = items.begin();
    std::apply(
        [&](const auto&... part) { ((*item++ = Codec<std::remove_cvref_t<Parts>>::view(part, arena)), ...); },
        tuple);
    return Value::list(items);
  }
  static auto read(const Value& value) {
    if (value.items().size() != sizeof...(Parts)) throw Reject("expected " + name());
    auto item = value.items().begin();
    using Read = std::tuple<std::remove_cvref_t<Parts>...>;
    return Read{Codec<std::remove_cvref_t<Parts>>::read(*item++)...};
  }
};

template <class... Parts>
struct Codec<std::tuple<Parts...>> : TupleCodec<std::tuple<Parts...>, Parts...> {};

template <class A, class B>
struct Codec<std::pair<A, B>> : TupleCodec<std::pair<A, B>, A, B> {
  static std::pair<A, B> read(const Value& value) {
    return std::make_from_tuple<std::pair<A, B>>(TupleCodec<std::pair<A, B>, A, B>::read(value));
  }
};

template <class T>
  requires requires(T& record) { record.fields(); }
struct Codec<T> {
  using Fields = Codec<decltype(std::declval<T&>().fields())>;
  static std::string name() { return Fields::name(); }
  static Value view(const T& record, Arena& arena) {
    return Fields::view(const_cast<T&>(record).fields(), arena);
  }
  static T read(const Value& value) {
    T record{};
    record.fields() = Fields::read(value);
    return record;
  }
};

/// A list of none or one, so that it is told from a null Data.
template <class T>
struct Codec<std::optional<T>> {
  static std::string name() { return "optional " + Codec<T>::name(); }
  static Value view(const std::optional<T>& maybe, Arena& arena) {
    const std::span<Value> items = arena.take(maybe ? 1 : 0);
    if (maybe) items[0] = Codec<T>::view(*maybe, arena);
    return Value::list(items);
  }
  static std::optional<T> read(const Value& value) {
    return value.items().empty() ? std::nullopt : std::optional(Codec<T>::read(value.items()[0]));
  }
};

template <class T>
concept Container = !std::same_as<T, std::string> && std::ranges::sized_range<T> &&
                    requires(T& all, typename T::value_type item) { all.insert(all.end(), std::move(item)); };

/// A list of its items; a map's are pairs.
template <Container T>
struct Codec<T> {
  using Item = Codec<typename T::value_type>;
  static std::string name() {
    constexpr bool is_map = requires { typename T::mapped_type; };
    constexpr bool is_set = requires { typename T::key_type; };
    return (is_map ? "map of " : is_set ? "set of " : "list of ") + Item::name();
  }
  static Value view(const T& all, Arena& arena) {
    const std::span<Value> items = arena.take(all.size());
    auto next = items.begin();
    for (const auto& item : all) *next++ = Item::view(item, arena);
    return Value::list(items);
  }
  static T read(const Value& value) {
    T all;
    for (const Value& item : value.items()) all.insert(all.end(), Item::read(item));
    return all;
  }
};

}  // namespace gale::detail
