// The values of a bolt's key fields, as keyed state and timers hand them out.
#pragma once

#include <cstdint>
#include <functional>
#include <gale/detail/deep_copy.hpp>
#include <gale/detail/short_text.hpp>
#include <gale/value.hpp>
#include <utility>

namespace gale {
namespace detail {

/// A key in 16 bytes. One short string or one integer lies within them; any other is viewed.
class KeyView {
 public:
  [[gnu::always_inline]] explicit KeyView(Values values) {
    if (values.size() == 1 && values[0].is(GALE_STRING) && values[0].size <= ShortText::longest) [[likely]] {
      const auto words = ShortText(values[0].text()).words();
      low_ = words[0];
      high_ = words[1];
    } else if (values.size() == 1 && values[0].is(GALE_INT)) {
      low_ = values[0].as.integer;
      high_ = integer_tag << 56U;
    } else {
      low_ = std::bit_cast<std::uintptr_t>(values.data());
      high_ = (viewed_tag << 56U) | (std::uint64_t{values.size()} << 32U) | (hash_all(values) >> 32U);
    }
  }

  [[nodiscard]] std::size_t size() const { return is_viewed() ? (high_ >> 32U) & 0xffffffU : 1; }
  /// Valid while this key is.
  [[nodiscard]] Value operator[](std::size_t field) const {
    if (is_viewed()) return viewed()[field];
    if (tag() == integer_tag) return static_cast<std::int64_t>(low_);
    return std::string_view(reinterpret_cast<const char*>(this), tag());
  }

  /// It differs from process to process, so that no input can be made to collide.
  [[nodiscard]] std::uint32_t hash() const {
    return static_cast<std::uint32_t>((fold(is_viewed() ? 0 : low_, high_) * golden) >> 32U);
  }

  [[nodiscard]] std::uint32_t hash_with(std::int64_t slot) const {
    return static_cast<std::uint32_t>((fold(slot, fold(is_viewed() ? 0 : low_, high_)) * golden) >> 32U);
  }

  [[nodiscard]] bool is_viewed() const { return tag() == viewed_tag; }
  /// Fetches the start of what it views, if anything, into the cache.
  void prefetch() const {
    if (!is_viewed()) return;
    for (const std::uintptr_t line : {0U, 64U, 128U})
      __builtin_prefetch(std::bit_cast<const char*>(low_ + line));
  }

  friend bool operator==(const KeyView& a, const KeyView& b) {
    if (((a.low_ ^ b.low_) | (a.high_ ^ b.high_)) == 0) [[likely]]
      return true;
    return a.high_ == b.high_ && a.is_viewed() && same(a.viewed(), b.viewed());
  }

 protected:
  KeyView() = default;
  [[nodiscard]] Values viewed() const { return {std::bit_cast<const Value*>(low_), size()}; }
  void view(const Value* values) { low_ = std::bit_cast<std::uintptr_t>(values); }
  void forget() { low_ = high_ = 0; }

 private:
  // The last byte: a short string's size, or one of these.
  static constexpr std::uint64_t integer_tag = 16;
  static constexpr std::uint64_t viewed_tag = 17;
  static constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;

  [[nodiscard]] std::uint64_t tag() const { return high_ >> 56U; }

  static std::uint64_t fold(std::uint64_t a, std::uint64_t b) {
    __extension__ using Wide = unsigned __int128;
    const auto seed = std::bit_cast<std::uintptr_t>(&golden);
    const Wide product = Wide{a ^ seed ^ golden} * (b ^ seed ^ 0xbf58476d1ce4e5b9);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
  }

  [[gnu::noinline]] static std::uint64_t hash_all(Values values) {
    std::uint64_t hash = 0;
    for (const Value& value : values) {
      std::uint64_t bits = value.is_null() ? 0 : value.as.integer;
      if (value.is(GALE_FLOAT)) bits = std::bit_cast<std::uint64_t>(value.as.real + 0.0);  // -0.0 equals 0.0
      if (has_bytes(value)) bits = std::hash<std::string_view>()(value.bytes());
      if (value.type >= GALE_LIST) bits = hash_all(value.items());
      hash = fold(bits, hash + value.type) * golden;
    }
    return hash;
  }

  [[gnu::noinline]] static bool same(Values a, Values b) { return std::ranges::equal(a, b); }

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace detail

/// It owns its values, so a copy may be kept: `key[0]`, `key.size()`.
class Key : public detail::KeyView {
 public:
  Key() = default;
  explicit Key(const KeyView& key) : KeyView(key) {
    if (!is_viewed()) return;
    const std::size_t size = viewed().size_bytes();
    char* const place = static_cast<char*>(::operator new(size + detail::room_behind(viewed())));
    char* room = place + size;
    view(detail::copy_deeply(viewed(), place, room));
  }
  /// Any values will do: it is the smallest copy of a row.
  explicit Key(Values values) : Key(KeyView(values)) {}
  Key(const Key& other) : Key(static_cast<const KeyView&>(other)) {}
  Key(Key&& other) noexcept : KeyView(other) { other.forget(); }
  Key& operator=(Key other) noexcept {
    std::swap<KeyView>(*this, other);
    return *this;
  }
  ~Key() {
    if (is_viewed()) ::operator delete(const_cast<Value*>(viewed().data()));
  }

  /// Adds its values to a row, where they are valid while this key is.
  void append_to(std::vector<Value>& row) const {
    for (std::size_t field = 0; field < size(); ++field) row.push_back((*this)[field]);
  }
};

}  // namespace gale
