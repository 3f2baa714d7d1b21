#include <simdjson.h>

#include <gale/detail/short_text.hpp>
#include <gale/kit/json.hpp>
#include <vector>

namespace gale::kit {
namespace {

using gale::detail::ShortText;
using simdjson::dom::element;
using simdjson::dom::element_type;

[[noreturn]] void refuse_depth() {
  throw Reject("the JSON is nested more than " + std::to_string(GALE_MAX_NESTING) + " deep");
}

[[noreturn]] void refuse(simdjson::error_code error) {
  if (error == simdjson::DEPTH_ERROR) refuse_depth();
  if (error == simdjson::NUMBER_ERROR) {
    throw Reject("not valid JSON: a number is malformed, or too large for int64 or a double");
  }
  throw Reject(std::string("not valid JSON: ") + simdjson::error_message(error));
}

}  // namespace

struct JsonReader::State {
  [[gnu::always_inline]] Value view(element json, std::uint32_t depth) {
    switch (json.type()) {
      case element_type::BOOL: return json.get_bool().value_unsafe();
      case element_type::INT64: return json.get_int64().value_unsafe();
      case element_type::UINT64: return json.get_uint64().value_unsafe();  // Value refuses it
      case element_type::DOUBLE: return json.get_double().value_unsafe();
      case element_type::STRING: return json.get_string().value_unsafe();
      case element_type::ARRAY: return view_list(json.get_array().value_unsafe(), depth + 1);
      case element_type::OBJECT: return view_map(json.get_object().value_unsafe(), depth + 1);
      default: return {};
    }
  }

  [[gnu::noinline]] Value view_list(simdjson::dom::array array, std::uint32_t depth) {
    const std::span<Value> room = claim(array.size(), depth);
    auto next = room.begin();
    for (const element item : array) *next++ = view(item, depth);
    return Value::list(room);
  }

  [[gnu::noinline]] Value view_map(simdjson::dom::object object, std::uint32_t depth) {
    const std::span<Value> room = claim(object.size() * 2, depth);
    auto next = room.begin();
    for (const auto [key, item] : object) {
      *next++ = key;
      *next++ = view(item, depth);
    }
    return Value::map(room);
  }

  std::span<Value> claim(std::size_t count, std::uint32_t depth) {
    constexpr std::size_t saturated = 0xFFFFFF;  // where simdjson stops counting
    if (depth > GALE_MAX_NESTING) refuse_depth();
    if (count >= saturated) throw Reject("a JSON array or object has too many items for a tuple");
    items.resize(items.size() + count);
    return std::span(items).last(count);
  }

  element read(std::string_view text) {
    if (text.empty()) refuse(simdjson::EMPTY);
    // simdjson reads a little past the end. Memory is mapped by pages, so within the last one that is safe.
    const bool is_padded =
        std::bit_cast<std::uintptr_t>(&text.back()) % 4096 < 4096 - simdjson::SIMDJSON_PADDING;
    element root;
    if (const auto error = parser.parse(text.data(), text.size(), !is_padded).get(root)) refuse(error);
    items.clear();
    // An item takes at least two characters, so the items never move under their views.
    items.reserve(text.size() / 2);
    return root;
  }

  /// The key's place among the names, or their count.
  std::size_t place_of(std::string_view key, std::size_t ordinal, std::span<const std::string> names) {
    if (ordinal == last_keys.size()) [[unlikely]]
      last_keys.push_back({ShortText(""), search("", names)});
    Known& last = last_keys[ordinal];
    if (key.size() > ShortText::longest || !(last.key == ShortText(key))) [[unlikely]] {
      if (key.size() > ShortText::longest) return search(key, names);
      last = {ShortText(key), search(key, names)};
    }
    return last.place;
  }

  static std::size_t search(std::string_view key, std::span<const std::string> names) {
    return std::ranges::find(names, key) - names.begin();
  }

  struct Known {
    ShortText key;
    std::size_t place;
  };

  std::vector<Known> last_keys;  // those of the last object
  simdjson::dom::parser parser;
  std::vector<Value> items;
};

JsonReader::JsonReader() : state_(std::make_unique<State>()) {}
JsonReader::~JsonReader() = default;

Value JsonReader::parse(std::string_view text) { return state_->view(state_->read(text), 0); }

void JsonReader::pick(std::string_view text, std::span<const std::string> names, std::span<Value> row) {
  const element root = state_->read(text);
  if (!root.is_object())
    throw Reject(std::string("expected a JSON object, found ") + state_->view(root, 0).type_name());
  std::ranges::fill(row, Value());
  std::size_t ordinal = 0;
  const simdjson::dom::object object = root.get_object().value_unsafe();
  for (const auto [key, item] : object) {
    const std::size_t place = state_->place_of(key, ordinal++, names);
    if (place < names.size()) row[place] = state_->view(item, 1);
  }
}

}  // namespace gale::kit
