#include <simdjson.h>

#include <gale/kit/json.hpp>
#include <vector>

namespace gale::kit {
namespace {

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
  Value view(element json, std::uint32_t depth) {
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

  Value view_list(simdjson::dom::array array, std::uint32_t depth) {
    const std::span<Value> room = claim(array.size(), depth);
    auto next = room.begin();
    for (const element item : array) *next++ = view(item, depth);
    return Value::list(room);
  }

  Value view_map(simdjson::dom::object object, std::uint32_t depth) {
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

  simdjson::dom::parser parser;
  std::vector<Value> items;
};

JsonReader::JsonReader() : state_(std::make_unique<State>()) {}
JsonReader::~JsonReader() = default;

Value JsonReader::parse(std::string_view text) {
  if (text.empty()) refuse(simdjson::EMPTY);
  element root;
  if (const auto error = state_->parser.parse(text.data(), text.size()).get(root)) refuse(error);
  state_->items.clear();
  // An item takes at least two characters, so the items never move under their views.
  state_->items.reserve(text.size() / 2);
  return state_->view(root, 0);
}

}  // namespace gale::kit
