// Views of values. A view owns nothing: one taken from a tuple is valid until execute returns.
// To keep a value longer, copy it into a gale::Data.
#pragma once

#include <gale/abi.h>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <gale/errors.hpp>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gale {

class Value;
using Values = std::span<const Value>;

/// Null, bool, int64, double, string, bytes, list or map. Asking for the wrong type throws Reject.
class Value : public gale_value {
 public:
  Value() : gale_value{GALE_NULL, 0, {0}} {}
  Value(std::nullptr_t) : Value() {}
  Value(const gale_value& raw) : gale_value(raw) {}
  template <std::integral T>
  Value(T number) : gale_value{std::same_as<T, bool> ? GALE_BOOL : GALE_INT, 0, {signed_64(number)}} {}
  template <std::floating_point T>
  Value(T number) : gale_value{GALE_FLOAT, 0, {.real = static_cast<double>(number)}} {}
  Value(std::string_view text) : gale_value{GALE_STRING, size_32(text.size()), {.bytes = text.data()}} {}
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(const char* text) : Value(std::string_view(text)) {}

  static Value binary(std::string_view bytes) {
    return gale_value{GALE_BYTES, size_32(bytes.size()), {.bytes = bytes.data()}};
  }
  static Value list(Values items) {
    return gale_value{GALE_LIST, size_32(items.size()), {.items = items.data()}};
  }
  /// Takes key, value, key, value, ...
  static Value map(Values items) {
    return gale_value{GALE_MAP, size_32(items.size() / 2), {.items = items.data()}};
  }

  [[nodiscard]] bool is(gale_type wanted) const { return type == static_cast<std::uint32_t>(wanted); }
  [[nodiscard]] bool is_null() const { return is(GALE_NULL); }
  [[nodiscard]] const char* type_name() const { return name_of(type); }

  [[nodiscard]] bool boolean() const { return expect(GALE_BOOL).as.integer != 0; }
  [[nodiscard]] std::int64_t integer() const { return expect(GALE_INT).as.integer; }
  /// Also takes an integer.
  [[nodiscard]] double real() const {
    return is(GALE_INT) ? static_cast<double>(as.integer) : expect(GALE_FLOAT).as.real;
  }
  [[nodiscard]] std::string_view text() const { return {expect(GALE_STRING).as.bytes, size}; }
  /// Also takes a string.
  [[nodiscard]] std::string_view bytes() const {
    return {is(GALE_STRING) ? as.bytes : expect(GALE_BYTES).as.bytes, size};
  }
  /// A list's items, or a map's as key, value, key, value, ...
  [[nodiscard]] Values items() const {
    if (is(GALE_MAP)) return {static_cast<const Value*>(as.items), std::size_t{size} * 2};
    return {static_cast<const Value*>(expect(GALE_LIST).as.items), size};
  }
  /// A map's value under `key`; null if there is none, or if this is null.
  [[nodiscard]] Value operator[](std::string_view key) const {
    if (is_null()) return {};
    const Values pairs = expect(GALE_MAP).items();
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      if (pairs[i].is(GALE_STRING) && pairs[i].text() == key) return pairs[i + 1];
    }
    return {};
  }
  /// A list of strings, copied.
  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> all;
    for (const Value& item : expect(GALE_LIST).items()) all.emplace_back(item.text());
    return all;
  }

  /// Values are equal when type and content are; a map's order counts.
  friend bool operator==(const Value& a, const Value& b) {
    if (a.type != b.type) return false;
    switch (a.type) {
      case GALE_NULL: return true;
      case GALE_FLOAT: return a.as.real == b.as.real || a.as.integer == b.as.integer;  // or one NaN
      case GALE_STRING:
      case GALE_BYTES: return a.bytes() == b.bytes();
      case GALE_LIST:
      case GALE_MAP: return std::ranges::equal(a.items(), b.items());
      default: return a.as.integer == b.as.integer;
    }
  }

 private:
  template <std::integral T>
  static std::int64_t signed_64(T number) {
    if constexpr (std::is_unsigned_v<T> && sizeof(T) == sizeof(std::int64_t)) {
      if (!std::in_range<std::int64_t>(number)) throw Reject("an integer is too large for int64");
    }
    return static_cast<std::int64_t>(number);
  }
  /// Saturates, so that emit refuses an enormous value instead of cutting it short.
  static std::uint32_t size_32(std::size_t size) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(size, std::numeric_limits<std::uint32_t>::max()));
  }
  static const char* name_of(std::uint32_t type) {
    static constexpr std::array names{"null", "bool", "int", "float", "string", "bytes", "list", "map"};
    return type < names.size() ? names[type] : "unknown";
  }
  [[nodiscard]] const Value& expect(gale_type wanted) const {
    if (!is(wanted)) [[unlikely]]
      mismatch(wanted, type);
    return *this;
  }
  [[noreturn, gnu::cold, gnu::noinline]] static void mismatch(gale_type wanted, std::uint32_t found) {
    throw Reject(std::string("expected ") + name_of(wanted) + ", found " + name_of(found));
  }
};

static_assert(sizeof(Value) == sizeof(gale_value) && sizeof(Value) == 16);

}  // namespace gale
