#include <absl/strings/escaping.h>

#include <array>
#include <charconv>
#include <cmath>
#include <gale/kit/json.hpp>
#include <gale/kit/utf8.hpp>

#include "scan.hpp"

namespace gale::kit {
namespace {

constexpr auto needs_escape = [](auto byte) { return byte < ' ' || byte == '"' || byte == '\\'; };

class JsonWriter {
 public:
  JsonWriter(std::string& out, bool lenient) : out_(out), lenient_(lenient) {}

  void write(Value value) {
    switch (value.type) {
      case GALE_BOOL: out_ += value.boolean() ? "true" : "false"; break;
      case GALE_INT: write_digits(value.integer()); break;
      case GALE_FLOAT: write_real(value.real()); break;
      case GALE_STRING: write_string(value.text()); break;
      case GALE_BYTES: write_bytes(value.bytes()); break;
      case GALE_LIST: write_list(value.items()); break;
      case GALE_MAP: write_map(value.items()); break;
      default: out_ += "null";
    }
  }

 private:
  template <class Number>
  void write_digits(Number number) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
    out_.append(digits.data(), end - digits.data());
  }

  void write_real(double number) {
    if (std::isnan(number)) {
      out_ += "\"NaN\"";
    } else if (std::isinf(number)) {
      out_ += number > 0 ? "\"Infinity\"" : "\"-Infinity\"";
    } else {
      const std::size_t start = out_.size();
      write_digits(number);
      const auto makes_real = [](Sixteen byte) { return byte == '.' || byte == 'e'; };
      if (!has_byte(std::string_view(out_).substr(start), makes_real)) out_ += ".0";
    }
  }

  void write_string(std::string_view text) {
    if (!is_utf8(text)) {
      if (!lenient_) throw Reject("a string is not valid UTF-8");
      write_bytes(text);
      return;
    }
    out_ += '"';
    if (has_byte(text, needs_escape))
      write_escaped(text);
    else
      out_ += text;
    out_ += '"';
  }

  void write_escaped(std::string_view text) {
    std::size_t written = 0;
    for (std::size_t block = 0; block < text.size(); block += 16) {
      if (!has_byte(text.substr(block, 16), needs_escape)) continue;
      for (std::size_t i = block; i < std::min(block + 16, text.size()); ++i) {
        if (!needs_escape(static_cast<unsigned char>(text[i]))) continue;
        out_ += text.substr(written, i - written);
        write_escape(text[i]);
        written = i + 1;
      }
    }
    out_ += text.substr(written);
  }

  void write_escape(char byte) {
    constexpr std::string_view named = "\"\\\n\r\t";
    constexpr std::string_view names = "\"\\nrt";
    constexpr std::string_view hex = "0123456789abcdef";
    if (const std::size_t at = named.find(byte); at != std::string_view::npos) {
      out_ += {'\\', names[at]};
    } else {
      out_ += {'\\', 'u', '0', '0', hex[byte / 16], hex[byte % 16]};
    }
  }

  void write_bytes(std::string_view bytes) {
    out_ += '"';
    out_ += absl::Base64Escape({bytes.data(), bytes.size()});
    out_ += '"';
  }

  void write_list(Values items) {
    out_ += '[';
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (i > 0) out_ += ',';
      write(items[i]);
    }
    out_ += ']';
  }

  void write_map(Values items) {
    out_ += '{';
    for (std::size_t i = 0; i < items.size(); i += 2) {
      if (i > 0) out_ += ',';
      write_key(items[i]);
      out_ += ':';
      write(items[i + 1]);
    }
    out_ += '}';
  }

  void write_key(Value key) {
    const std::size_t start = out_.size();
    write(key);
    if (out_[start] == '"') return;
    const std::string spelled = out_.substr(start);
    // Each level of keys within keys doubles the escapes.
    if (spelled.size() > GALE_MAX_TUPLE_BYTES) throw Reject("a map's key is too large to spell in JSON");
    out_.resize(start);
    write_string(spelled);
  }

  std::string& out_;
  bool lenient_;
};

}  // namespace

void append_json(std::string& out, Value value) { JsonWriter(out, false).write(value); }

std::string to_json(Value value) {
  std::string out;
  JsonWriter(out, true).write(value);
  return out;
}

}  // namespace gale::kit
