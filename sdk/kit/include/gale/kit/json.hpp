// Values to JSON text and back.
#pragma once

#include <gale/value.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace gale::kit {

/// Appends `value` as compact JSON on one line. A whole double keeps its point (2.0), so types
/// survive. What JSON lacks is spelled as text: bytes in base64; "NaN", "Infinity" and "-Infinity";
/// a map key that is no string as its own JSON. Throws Reject on a string that is not UTF-8.
void append_json(std::string& out, Value value);

/// For showing a value to people: like append_json, but a string that is not UTF-8 counts as bytes.
std::string to_json(Value value);

/// Parses one document at a time, reusing its memory.
class JsonReader {
 public:
  JsonReader();
  JsonReader(const JsonReader&) = delete;
  JsonReader& operator=(const JsonReader&) = delete;
  ~JsonReader();

  /// The view is valid until the next call. Throws Reject, with the cause, on anything but one
  /// JSON value within Gale's limits.
  Value parse(std::string_view text);
  /// Sets `row` to the values that a JSON object has for `names`, or null. The names must be the same in each
  /// call, and it is quickest when objects have their keys in one order. Throws like `parse`, and for any
  /// other kind of value.
  void pick(std::string_view text, std::span<const std::string> names, std::span<Value> row);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace gale::kit
